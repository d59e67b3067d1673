//go:build js

package kernel

import (
	"context"
	"syscall/js"

	"github.com/eigenpad/eigenpad/kernel/internal/dispatch"
	"github.com/eigenpad/eigenpad/kernel/internal/webworker"
)

// ServePort is the kernel in a browser. It exchanges Jupyter's messages as JSON
// text over a MessagePort, until a client shuts it down or ctx ends. The other
// end posts a number for each message that it has dealt with. Cells are numbered
// from count+1, so that a kernel can succeed one that died.
func ServePort(ctx context.Context, port js.Value, count int) {
	webworker.Serve(ctx, port, dispatch.Config{Interpreter: newInterpreter(), Info: info(), Count: count})
}
