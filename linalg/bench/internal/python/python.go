// Package python runs NumPy, CuPy or PyTorch in the user's own Python, so that a sweep can time
// them. Start reading at Open, and then at device.py, which is the other end.
package python

import "slices"

// Names lists the devices. Plain torch uses the card if it has one.
var Names = []string{"numpy", "cupy", "torch", "torch:cpu", "torch:cuda"}

// IsPeer reports whether a device's name is one of Names.
func IsPeer(name string) bool { return slices.Contains(Names, name) }
