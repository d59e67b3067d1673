package measure

import (
	"context"
	"errors"
	"sync"
)

var interruptible sync.Map // of each running measurement's cancel function

// Interruptible returns a context that Interrupt cancels. It is for long
// measurements that a cell starts through a library, which takes no context.
func Interruptible() (ctx context.Context, release func()) {
	ctx, cancel := context.WithCancelCause(context.Background())
	interruptible.Store(ctx, cancel)
	return ctx, func() {
		interruptible.Delete(ctx)
		cancel(nil)
	}
}

// Interrupt stops the measurements that are running now.
func Interrupt() {
	for _, cancel := range interruptible.Range {
		cancel.(context.CancelCauseFunc)(errors.New("interrupted"))
	}
}
