package display

import (
	"crypto/rand"
	"fmt"
	"sync"
	"time"

	"github.com/eigenpad/eigenpad/internal/frontend"
	"github.com/eigenpad/eigenpad/internal/typeset"
	"github.com/eigenpad/eigenpad/linalg"
)

// Output is a display that can be replaced in place, from any cell or goroutine.
type Output struct{ id string }

// Live shows v now, and returns the means to change it.
//
//	out := display.Live(A)
//	out.Update(A.MatMul(A))
func Live(v any) *Output {
	o := &Output{rand.Text()}
	check("Live", Display(o.bundle(v)))
	return o
}

func (o *Output) bundle(v any) Data {
	d := Auto(v)
	transient := MIMEMap{frontend.DisplayID: o.id}
	if layout, ok := d.Transient[frontend.LayoutKey]; ok {
		transient[frontend.LayoutKey] = layout
	}
	d.Transient = transient
	return d
}

// Update shows v in place of what was there.
func (o *Output) Update(v any) { check("Update", frontend.Current().Update(o.bundle(v))) }

// String stands for the output, which is shown elsewhere.
func (o *Output) String() string { return "live output" }

// ProgressBar counts steps. Any number of goroutines may advance it, as often as
// they like: it is redrawn at most ten times a second, and when it is full.
type ProgressBar struct {
	mu          sync.Mutex
	out         *Output
	label       string
	done, total int
	start, last time.Time
	pending     *time.Timer
}

// Progress shows an empty bar for a total of steps.
func Progress(label string, total int) *ProgressBar {
	if total < 0 {
		fail("Progress", linalg.ErrArgument, "the total is %d", total)
	}
	b := &ProgressBar{label: label, total: total, start: time.Now(), last: time.Now()}
	b.out = Live(b.bundle())
	return b
}

// Add counts n more steps as done.
func (b *ProgressBar) Add(n int) {
	const interval = 100 * time.Millisecond
	b.mu.Lock()
	defer b.mu.Unlock()
	b.done += n
	if filled := b.done >= b.total && b.done-n < b.total; filled || time.Since(b.last) >= interval {
		b.redraw()
	} else if b.pending == nil { // so that a loop that stops early leaves the true count
		b.pending = time.AfterFunc(interval, func() {
			b.mu.Lock()
			defer b.mu.Unlock()
			b.redraw()
		})
	}
}

func (b *ProgressBar) redraw() {
	if b.pending != nil {
		b.pending.Stop()
	}
	b.last, b.pending = time.Now(), nil
	_ = frontend.Current().Update(b.out.bundle(b.bundle())) // text always encodes
}

// String gives the label, the count and the time.
func (b *ProgressBar) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return named(b.label, b.count())
}

func (b *ProgressBar) count() string {
	spent := b.last.Sub(b.start).Seconds()
	text := fmt.Sprintf("%d/%d in %.1f s", b.done, b.total, spent)
	if b.done > 0 && b.done < b.total {
		text += fmt.Sprintf(", about %.0f s left", spent*float64(b.total-b.done)/float64(b.done))
	}
	return text
}

// bundle has no progress element, which nbconvert's sanitiser would show as text.
func (b *ProgressBar) bundle() Data {
	const track = `<span style="display:inline-block;width:260px;vertical-align:middle;border:1px solid #808080">` +
		`<span style="display:block;height:10px;width:%d%%;background-color:#0072b2"></span></span>`
	percent := 100
	if b.total > 0 {
		percent = max(0, min(100, int(100*float64(b.done)/float64(b.total))))
	}
	markup := fmt.Sprintf("<div>%s "+track+" %s</div>", typeset.HTML(b.label), percent, b.count())
	return MakeData3(MIMETypeHTML, named(b.label, b.count()), markup)
}
