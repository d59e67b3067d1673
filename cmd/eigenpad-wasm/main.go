//go:build js

// Command eigenpad-wasm is the kernel for a browser. The Web Worker in
// install/lite starts it, having put its port and cell count in the global
// object eigenpad.
package main

import (
	"context"
	"syscall/js"

	"github.com/eigenpad/eigenpad/kernel"
)

func main() {
	host := js.Global().Get("eigenpad")
	kernel.ServePort(context.Background(), host.Get("port"), host.Get("count").Int())
}
