package simd

import "golang.org/x/sys/cpu"

// Possible is false in the builds that have no kernels. Code that asks first is left out of those.
const Possible = true

func best() (string, *Kernels[float32], *Kernels[float64]) {
	switch {
	case !cpu.X86.HasAVX2 || !cpu.X86.HasFMA:
		return "", nil, nil
	case cpu.X86.HasAVX512F && cpu.X86.HasAVX512DQ && cpu.X86.HasAVX512VL:
		return "AVX-512", &avx512Float32, &avx512Float64
	}
	return "AVX2", &avx2Float32, &avx2Float64
}
