package bench

import (
	"math"

	"github.com/eigenpad/eigenpad/linalg"
)

// Op is something to time. Use one of this package's, or write your own.
type Op struct {
	_ struct{} // literals must name their fields, so that more can be added

	Name string
	// Inputs makes the operands of batch problems of size n. The source has the
	// dtype and the device that are being measured.
	Inputs func(r *linalg.Random, batch, n int) []*linalg.Array
	// Run is the work that is timed. It must leave its inputs as they were.
	Run func(in []*linalg.Array) []*linalg.Array
	// Residual returns the relative error of Run's results. It is given copies on
	// the host, in double precision.
	Residual func(in, out []*linalg.Array) float64
	// Tolerance is the largest residual that passes. Zero means 100·√n·eps. Float16 is
	// computed in float32 and then rounded, so it is always allowed 2⁻⁷ more.
	Tolerance float64
	// Flops, which may be nil, counts the real operations in one problem of size
	// n. A complex dtype counts four times that.
	Flops func(n int) float64
	// Python is the same work for the devices numpy, cupy and torch. Its last line is the
	// expression that is timed, which gives an array or a tuple of them. Any earlier lines run
	// once for each point. They can use the inputs as a, b, c and so on, or as the list inputs;
	// the library's module as xp; and fuse, which is cupy.fuse in CuPy and elsewhere does nothing.
	Python string
}

type arrays = []*linalg.Array

// The operations, on n×n matrices. The counts for Eigh and SVD are conventional
// (Golub and Van Loan), whichever algorithm runs.
var (
	// MatMul counts 2n³ operations.
	MatMul = Op{Name: "matmul", Inputs: general(2), Flops: power(2, 3), Python: onTwo + "a @ b",
		Run:      func(in arrays) arrays { return arrays{in[0].MatMul(in[1])} },
		Residual: productResidual}
	// MatMulTF32 is MatMul with [linalg.TF32], which applies to float32 and complex64.
	MatMulTF32 = roundedProduct("tf32", linalg.TF32)
	// MatMulHalf is MatMul with [linalg.HalfPrecision], likewise.
	MatMulHalf = roundedProduct("half", linalg.HalfPrecision)

	// Add is the elementwise sum, and counts n².
	Add = Op{Name: "add", Inputs: general(2), Flops: power(1, 2), Python: "a + b",
		Run:      func(in arrays) arrays { return arrays{in[0].Add(in[1])} },
		Residual: func(in, out arrays) float64 { return distance(out[0], in[0].Add(in[1])) }}

	// Solve has one right-hand side, and counts ⅔n³.
	Solve = Op{Name: "solve", Flops: power(2.0/3, 3), Python: onTwo + "xp.linalg.solve(a, b)",
		Inputs: func(r *linalg.Random, batch, n int) arrays {
			return append(definite(r, batch, n), r.Normal(batch, n, 1))
		},
		Run:      func(in arrays) arrays { return arrays{linalg.Solve(in[0], in[1])} },
		Residual: func(in, out arrays) float64 { return distance(in[0].MatMul(out[0]), in[1]) }}

	// Inv counts 2n³.
	Inv = Op{Name: "inv", Inputs: definite, Flops: power(2, 3), Python: onOne + "xp.linalg.inv(a)",
		Run:      func(in arrays) arrays { return arrays{linalg.Inv(in[0])} },
		Residual: func(in, out arrays) float64 { return mismatch(arrays{in[0], out[0]}) }}

	// Cholesky counts ⅓n³.
	Cholesky = Op{Name: "cholesky", Inputs: definite, Flops: power(1.0/3, 3), Python: onOne + "xp.linalg.cholesky(a)",
		Run:      func(in arrays) arrays { return arrays{linalg.Cholesky(in[0])} },
		Residual: func(in, out arrays) float64 { return mismatch(arrays{linalg.Tril(out[0]), out[0].H()}, in[0]) }}

	// QR forms both factors, and counts 8n³/3.
	QR = Op{Name: "qr", Inputs: general(1), Flops: power(8.0/3, 3), Python: onOne + "xp.linalg.qr(a)",
		Run: func(in arrays) arrays {
			q, r := linalg.QR(in[0])
			return arrays{q, r}
		},
		Residual: func(in, out arrays) float64 {
			return max(mismatch(arrays{out[0], linalg.Triu(out[1])}, in[0]), unitary(out[0]))
		}}

	// Eigh finds values and vectors, and counts 9n³.
	Eigh = Op{Name: "eigh", Inputs: hermitian, Flops: power(9, 3), Python: onOne + "xp.linalg.eigh(a)",
		Run: func(in arrays) arrays {
			w, v := linalg.Eigh(in[0], linalg.Lower)
			return arrays{w, v}
		},
		Residual: func(in, out arrays) float64 {
			return max(mismatch(arrays{scaleColumns(out[1], out[0]), out[1].H()}, in[0]), unitary(out[1]))
		}}

	// SVD finds values and vectors, and counts 21n³.
	SVD = Op{Name: "svd", Inputs: general(1), Flops: power(21, 3), Python: onOne + "xp.linalg.svd(a)",
		Run: func(in arrays) arrays {
			u, s, vh := linalg.SVD(in[0])
			return arrays{u, s, vh}
		},
		Residual: func(in, out arrays) float64 {
			return max(mismatch(arrays{scaleColumns(out[0], out[1]), out[2]}, in[0]), unitary(out[0]), unitary(out[2]))
		}}
)

// These open the Python of an operation on matrices.
const (
	onOne = "a, = _unbatch(inputs)\n"
	onTwo = "a, b = _unbatch(inputs)\n"
)

func roundedProduct(name string, precision linalg.Flag) Op {
	return Op{Name: "matmul-" + name, Inputs: general(2), Flops: power(2, 3), Tolerance: 0x1p-8,
		Python: onTwo + "product = _product('" + name + "', a)\nproduct(a, b)",
		Run: func(in arrays) arrays {
			if isDouble(in[0].DType().String()) { // the result's notes say so once, and MatMul would at every call
				return MatMul.Run(in)
			}
			return arrays{linalg.MatMul(in[0], in[1], precision)}
		},
		Residual: productResidual}
}

func productResidual(in, out arrays) float64 { return mismatch(out, in...) }

func isDouble(dtype string) bool {
	return dtype == linalg.Float64.String() || dtype == linalg.Complex128.String()
}

func power(factor, exponent float64) func(int) float64 {
	return func(n int) float64 { return factor * math.Pow(float64(n), exponent) }
}

func general(count int) func(*linalg.Random, int, int) arrays {
	return func(r *linalg.Random, batch, n int) (in arrays) {
		for range count {
			in = append(in, r.Normal(batch, n, n))
		}
		return in
	}
}

func hermitian(r *linalg.Random, batch, n int) arrays {
	a := r.Normal(batch, n, n)
	return arrays{a.Add(a.H())}
}

// definite shifts the spectrum, which ends near ±3√n, well clear of zero.
func definite(r *linalg.Random, batch, n int) arrays {
	a := hermitian(r, batch, n)[0]
	return arrays{a.Add(linalg.Eye(n, a.DType(), a.Device()).Mul(4*math.Sqrt(float64(n)) + 16))}
}

func scaleColumns(a, by *linalg.Array) *linalg.Array { return a.Mul(by.Reshape(by.Dim(0), 1, -1)) }

// distance is the largest relative error of any matrix in the batch. NaN wins.
func distance(got, want *linalg.Array) float64 {
	both := linalg.Axis(1, 2)
	return linalg.Norm(got.Sub(want), both).Div(linalg.Norm(want, both)).Max().Float()
}

// mismatch compares two products of square matrices, an empty one being the
// identity. Large ones are applied to a few random vectors, as in Freivalds'
// check, so that checking costs far less than the work checked.
func mismatch(got arrays, want ...*linalg.Array) float64 {
	const probes = 8
	n, device := got[0].Dim(-1), got[0].Device()
	x := linalg.Eye(min(n, probes), device)
	if n > probes {
		x = linalg.NewRandom(2, device).Normal(n, probes)
	}
	apply := func(factors arrays) *linalg.Array {
		y := x.Reshape(1, n, -1)
		for i := len(factors) - 1; i >= 0; i-- {
			y = factors[i].MatMul(y)
		}
		return y
	}
	return distance(apply(got), apply(want))
}

func unitary(q *linalg.Array) float64 { return mismatch(arrays{q.H(), q}) }
