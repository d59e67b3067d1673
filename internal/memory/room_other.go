//go:build !wasm

package memory

// Room reports whether size bytes can be had beside what is in use. An
// operating system lends more than it has, so the answer cannot be known.
func Room(int) bool { return true }
