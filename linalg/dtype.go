package linalg

import (
	"github.com/eigenpad/eigenpad/internal/backend"
	"github.com/eigenpad/eigenpad/internal/tensor"
)

// DType is an element type. It is also an [Option] for functions that make arrays.
type DType uint8

// The dtypes. Float16 is for storage, and is computed in float32.
const (
	Bool       = DType(backend.Bool)
	Int64      = DType(backend.Int64)
	Float16    = DType(backend.Float16)
	Float32    = DType(backend.Float32)
	Float64    = DType(backend.Float64)
	Complex64  = DType(backend.Complex64)
	Complex128 = DType(backend.Complex128)
)

// String returns NumPy's name for the dtype.
func (d DType) String() string { return backend.DType(d).String() }

// Size returns the number of bytes in an element.
func (d DType) Size() int {
	defer guard("DType.Size")
	return d.inner().Size()
}

// Eps returns the gap between 1 and the next number, or 0 for Bool and Int64.
func (d DType) Eps() float64 {
	defer guard("DType.Eps")
	return d.inner().Eps()
}

// IsComplex reports whether d is Complex64 or Complex128.
func (d DType) IsComplex() bool { return d == Complex64 || d == Complex128 }

func (d DType) inner() backend.DType {
	if backend.DType(d) >= backend.NumDTypes {
		tensor.Fail(ErrDType, "there is no %v", d)
	}
	return backend.DType(d)
}
