package linalg

import (
	"fmt"
	"slices"

	"github.com/eigenpad/eigenpad/internal/tensor"
)

// Option chooses a variant of a function. Each function lists the options that
// it takes; any other, a repeated one, or two that conflict are an error.
type Option interface {
	fmt.Stringer
	apply(*options) key
}

// Flag is an [Option] with no value.
type Flag uint8

// The flags.
const (
	Lower            Flag = iota // use the lower triangle, and never read the other
	Upper                        // use the upper triangle, and never read the other
	Thin                         // factors with min(m, n) columns or rows
	Complete                     // square orthogonal factors
	Jacobi                       // Jacobi's method
	Symmetric                    // the matrix equals its transpose
	Hermitian                    // the matrix equals its conjugate transpose
	PositiveDefinite             // the matrix is Hermitian and positive definite
	Triangular                   // the matrix is triangular: add Lower or Upper
	UnitDiagonal                 // take a triangular matrix's diagonal to be ones
	Frobenius                    // the root of the sum of squares
	Nuclear                      // the sum of singular values
	Descending                   // largest first
	KeepDims                     // leave reduced axes in place, with length 1
	Fortran                      // first axis fastest in memory
	TF32                         // round float32 factors to TensorFloat-32, which the host emulates
	HalfPrecision                // round float32 factors to float16, which the host emulates
	DecimalPoint                 // in text, 1.5 is one and a half
	DecimalComma                 // in text, 1,5 is one and a half
	Transpose                    // for blas and lapack: use Aᵀ
	Adjoint                      // for blas and lapack: use Aᴴ
	Right                        // for blas and lapack: the matrix acts from the right
	ValuesOnly                   // for lapack: compute no vectors
	numFlags
)

// key identifies an option: a Flag, or one of these.
type key = Flag

const (
	keyAxis key = numFlags + iota
	keyOrd
	keyOffset
	keyTolerance
	keyAbsTolerance
	keySweeps
	keyIndexRange
	keyValueRange
	keyGeneralized
	keyGain
	keyDelimiter
	keySkipRows
	keyLeading
	keyCorrection
	keyInto
	keyDType
	keyDevice
	numKeys
)

var keyNames = [numKeys]string{
	"Lower", "Upper", "Thin", "Complete", "Jacobi", "Symmetric", "Hermitian", "PositiveDefinite", "Triangular",
	"UnitDiagonal", "Frobenius", "Nuclear", "Descending", "KeepDims", "Fortran", "TF32", "HalfPrecision",
	"DecimalPoint", "DecimalComma", "Transpose", "Adjoint", "Right", "ValuesOnly",
	"Axis", "Ord", "Offset", "Tolerance", "AbsTolerance", "Sweeps", "IndexRange", "ValueRange", "Generalized",
	"Gain", "Delimiter", "SkipRows", "Leading", "Correction", "Into", "a dtype", "a device",
}

// exclusive lists the sets of options of which at most one may be given.
var exclusive = [][]key{
	{Lower, Upper},
	{Thin, Complete},
	{Symmetric, Hermitian, PositiveDefinite, Triangular},
	{Frobenius, Nuclear, keyOrd},
	{TF32, HalfPrecision},
	{DecimalPoint, DecimalComma},
	{keyIndexRange, keyValueRange},
}

// String returns the flag's name.
func (f Flag) String() string {
	if f >= numKeys {
		return fmt.Sprintf("Flag(%d)", uint8(f))
	}
	return keyNames[f]
}

func (f Flag) apply(*options) key {
	if f >= numFlags {
		tensor.Fail(ErrArgument, "there is no flag %d", uint8(f))
	}
	return f
}

func (d DType) apply(o *options) key {
	o.dtype = d.inner()
	return keyDType
}

func (d *Device) apply(o *options) key {
	o.device = d.inner()
	return keyDevice
}

// setting is an option with a value.
type setting struct {
	key key
	set func(*options)
}

func (s setting) String() string { return s.key.String() }

// Value is how package sparse reads the settings that it takes too.
func (s setting) Value() any {
	var o options
	s.set(&o)
	return map[key]any{
		keyAxis: o.axes, keyOrd: o.ord, keyOffset: o.offset,
		keyTolerance: o.tol, keyAbsTolerance: o.absTol, keyGeneralized: o.metric,
	}[s.key]
}

func (s setting) apply(o *options) key {
	s.set(o)
	return s.key
}

// Axis names the axis or axes to work along. Negative ones count from the end.
func Axis(axes ...int) Option {
	axes = slices.Clone(axes)
	return setting{keyAxis, func(o *options) { o.axes = axes }}
}

// Ord chooses the p-norm. For the maximum norm, p is math.Inf(1).
func Ord(p float64) Option { return setting{keyOrd, func(o *options) { o.ord = p }} }

// Offset chooses the diagonal k places above the main one, or below if k < 0.
func Offset(k int) Option { return setting{keyOffset, func(o *options) { o.offset = k }} }

// Tolerance sets a relative tolerance.
func Tolerance(rtol float64) Option { return setting{keyTolerance, func(o *options) { o.tol = rtol }} }

// AbsTolerance sets an absolute tolerance.
func AbsTolerance(atol float64) Option {
	return setting{keyAbsTolerance, func(o *options) { o.absTol = atol }}
}

// Sweeps limits the sweeps of [Jacobi].
func Sweeps(n int) Option { return setting{keySweeps, func(o *options) { o.sweeps = n }} }

// IndexRange keeps eigenvalues lo to hi-1, counted from the smallest, 0.
func IndexRange(lo, hi int) Option {
	return setting{keyIndexRange, func(o *options) { o.indices = [2]int{lo, hi} }}
}

// ValueRange keeps the eigenvalues w with lo < w <= hi.
func ValueRange(lo, hi float64) Option {
	return setting{keyValueRange, func(o *options) { o.values = [2]float64{lo, hi} }}
}

// Generalized poses the problem A v = w B v. For [Eigh], B must be positive definite.
func Generalized(b *Array) Option { return setting{keyGeneralized, func(o *options) { o.metric = b }} }

// Leading has [Schur] put first the eigenvalues for which the function is true. In a real
// form, the two of a complex pair move together if it is true of either.
func Leading(chosen func(w complex128) bool) Option {
	return setting{keyLeading, func(o *options) { o.leading = chosen }}
}

// Correction makes a variance of n observations divide by n - k. It is NumPy's ddof.
func Correction(k int) Option { return setting{keyCorrection, func(o *options) { o.correction = k }} }

// Into has a product, or a function made by [Fuse], write its result to an existing array and
// return that. The array has the result's shape, and a dtype that [Array.Assign] would accept
// the result in. It may be a view, and may share memory with the operands.
func Into(out *Array) Option { return setting{keyInto, func(o *options) { o.into = out }} }

// Gain multiplies a random orthogonal matrix.
func Gain(g float64) Option { return setting{keyGain, func(o *options) { o.gain = g }} }

// Delimiter names what separates the fields of a text file: ',', ';', '\t', '|',
// or ' ' for any run of blanks.
func Delimiter(r rune) Option { return setting{keyDelimiter, func(o *options) { o.delimiter = r }} }

// SkipRows ignores the first n lines of a text file, and takes all the rest as data. For
// [LoadTable], the first of the rest holds the names.
func SkipRows(n int) Option { return setting{keySkipRows, func(o *options) { o.skip = n }} }
