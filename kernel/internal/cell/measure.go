package cell

import (
	"context"
	"time"
)

var measuring = []magic{
	{name: "time", argument: "CODE", help: "time one run; %%time for a whole cell", driver: timeOnce},
}

func timeOnce(_ context.Context, body func()) {
	start := time.Now()
	body()
	printf("Wall time: %v\n", time.Since(start))
}
