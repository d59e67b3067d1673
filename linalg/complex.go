package linalg

import (
	"math"

	"github.com/eigenpad/eigenpad/internal/backend"
	"github.com/eigenpad/eigenpad/internal/tensor"
)

// complexForms composes the complex functions that backends have only for reals.
// The inverse ones follow Kahan, "Branch cuts for complex elementary functions"
// (1987), and so respect the sign of zero.
var complexForms = [backend.NumFns]func(z *tensor.Tensor) *tensor.Tensor{
	backend.Log2:  func(z *tensor.Tensor) *tensor.Tensor { return logBase(z, math.Ln2) },
	backend.Log10: func(z *tensor.Tensor) *tensor.Tensor { return logBase(z, math.Ln10) },
	backend.Tan:   func(z *tensor.Tensor) *tensor.Tensor { return exchange(tensor.Map(backend.Tanh, exchange(z))) },
	backend.Sinh:  func(z *tensor.Tensor) *tensor.Tensor { return exchange(tensor.Map(backend.Sin, exchange(z))) },
	backend.Cosh:  func(z *tensor.Tensor) *tensor.Tensor { return tensor.Map(backend.Cos, exchange(z)).Conj() },
	backend.Round: func(z *tensor.Tensor) *tensor.Tensor {
		return tensor.Complex(tensor.Map(backend.Round, z.Real()), tensor.Map(backend.Round, z.Imag()))
	},
	backend.Asin: func(z *tensor.Tensor) *tensor.Tensor {
		minus, plus := rootsAboutOne(z)
		return tensor.Complex(tensor.Map(backend.Atan2, z.Real(), minus.Mul(plus).Real()),
			tensor.Map(backend.Asinh, minus.Conj().Mul(plus).Imag()))
	},
	backend.Acos: func(z *tensor.Tensor) *tensor.Tensor {
		minus, plus := rootsAboutOne(z)
		return tensor.Complex(tensor.Map(backend.Atan2, minus.Real(), plus.Real()).Mul(2),
			tensor.Map(backend.Asinh, plus.Conj().Mul(minus).Imag()))
	},
	backend.Atan: func(z *tensor.Tensor) *tensor.Tensor {
		x, y := z.Real(), z.Imag().Abs()
		below, square := y.Sub(1), x.Mul(x)
		angle := tensor.Map(backend.Atan2, x.Mul(2), tensor.Map(backend.Neg, below.Mul(y.Add(1)).Add(square)))
		stretch := tensor.Map(backend.Log1p, y.Mul(4).Div(below.Mul(below).Add(square)))
		return tensor.Complex(angle.Div(2), stretch.Div(4).Mul(tensor.Map(backend.Sign, z.Imag())))
	},
}

// exchange swaps real and imaginary parts, which is i*conj(z) with no arithmetic.
func exchange(z *tensor.Tensor) *tensor.Tensor { return tensor.Complex(z.Imag(), z.Real()) }

func logBase(z *tensor.Tensor, logOfBase float64) *tensor.Tensor {
	log := tensor.Map(backend.Log, z)
	return tensor.Complex(log.Real().Div(logOfBase), log.Imag().Div(logOfBase))
}

// rootsAboutOne returns sqrt(1-z) and sqrt(1+z).
func rootsAboutOne(z *tensor.Tensor) (minus, plus *tensor.Tensor) {
	root := func(z *tensor.Tensor) *tensor.Tensor {
		return tensor.Map(backend.Sqrt, tensor.Complex(z.Real().Add(1), z.Imag()))
	}
	return root(tensor.Map(backend.Neg, z)), root(z)
}
