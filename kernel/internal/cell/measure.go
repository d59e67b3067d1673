package cell

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/eigenpad/eigenpad/internal/frontend"
	"github.com/eigenpad/eigenpad/internal/measure"
	"github.com/eigenpad/eigenpad/internal/sheet"
	"github.com/eigenpad/eigenpad/kernel/internal/rt"
)

// check fails the cell whose driver calls it.
func check(err error) {
	if err != nil {
		panic(err)
	}
}

func timeOnce(_ context.Context, body func()) bool {
	check(measure.Settle())
	start := time.Now()
	body()
	check(measure.Sync())
	printf("Wall time: %s\n", measure.Seconds(time.Since(start).Seconds()))
	return true
}

func timeMany(ctx context.Context, body func()) bool {
	timing, err := measure.Time(ctx, body, measure.Options{})
	if ctx.Err() != nil {
		rt.Sleep(time.Minute) // until the interrupt reaches this thread
	}
	check(err)
	printf("%s\n", timing)
	return false
}

func profile(_ context.Context, body func()) bool {
	var interpreted sync.Map // of lines to print
	stopWatching := rt.Watch(func(function string, why error) {
		if function != "" {
			interpreted.Store(fmt.Sprintf("Interpreted: %s, because %v\n", function, why), true)
		}
	})
	recorder := measure.Start()
	defer func() {
		stopWatching()
		p := recorder.Stop()
		check(frontend.Current().Display(sheet.Report(p.Table()).Bundle(p.String())))
		var lines []string
		for line := range interpreted.Range {
			lines = append(lines, line.(string))
		}
		slices.Sort(lines)
		printf("%s", strings.Join(lines, ""))
	}()
	body()
	return true
}
