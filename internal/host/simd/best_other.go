//go:build !amd64 && !arm64 && !(js && compiler)

package simd

// Possible is false in the builds that have no kernels. Code that asks first is left out of those.
const Possible = false

func best() (string, *Kernels[float32], *Kernels[float64]) { return "", nil, nil }
