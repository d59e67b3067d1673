package simd

// Possible is false in the builds that have no kernels. Code that asks first is left out of those.
const Possible = true

func best() (string, *Kernels[float32], *Kernels[float64]) { return "NEON", &neonFloat32, &neonFloat64 }
