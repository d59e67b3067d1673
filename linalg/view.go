package linalg

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/eigenpad/eigenpad/internal/backend"
	"github.com/eigenpad/eigenpad/internal/tensor"
)

// Range is a Python slice, for [Array.Slice]. The zero value is a whole axis.
type Range struct {
	start, stop, step          int
	hasStart, hasStop, hasStep bool
}

// Span returns the range start:stop. Negative bounds count from the end, and
// bounds past an end stop there.
func Span(start, stop int) Range {
	return Range{start: start, stop: stop, hasStart: true, hasStop: true}
}

// By returns r with a step, which may be negative.
func (r Range) By(step int) Range {
	r.step, r.hasStep = step, true
	return r
}

// cut applies r to an axis.
func (r Range) cut(t *tensor.Tensor, axis int) *tensor.Tensor {
	n, step := t.Dim(axis), 1
	if r.hasStep {
		step = max(r.step, -math.MaxInt)
	}
	if step == 0 {
		tensor.Fail(ErrArgument, "a step is zero")
	}
	lo, hi := 0, n
	if step < 0 {
		lo, hi = -1, n-1
	}
	bound := func(i int, given bool, otherwise int) int {
		switch {
		case !given:
			return otherwise
		case i < 0:
			i += n
		}
		return min(max(i, lo), hi)
	}
	start := bound(r.start, r.hasStart, lo)
	distance := bound(r.stop, r.hasStop, hi) - start
	if step < 0 {
		start = bound(r.start, r.hasStart, hi)
		distance = start - bound(r.stop, r.hasStop, lo)
	}
	count := 0
	if distance > 0 {
		count = 1 + (distance-1)/max(step, -step)
	}
	return t.Stride(axis, start, count, step)
}

// The items of a slicing that only text can give.
type (
	ellipsis struct{}
	newAxis  struct{}
)

func parseItem(text string) any {
	switch text = strings.TrimSpace(text); text {
	case "...":
		return ellipsis{}
	case "None":
		return newAxis{}
	}
	var (
		values [3]int
		given  [3]bool
	)
	fields := strings.Split(text, ":")
	for i, field := range fields {
		field = strings.TrimSpace(field)
		n, err := strconv.Atoi(field)
		if i > 2 || err != nil && (field != "" || len(fields) == 1) {
			tensor.Fail(ErrArgument, "%q is not an index, start:stop:step, ... or None", text)
		}
		values[i], given[i] = n, field != ""
	}
	if len(fields) == 1 {
		return values[0]
	}
	return Range{values[0], values[1], values[2], given[0], given[1], given[2]}
}

// Slice returns a view, as NumPy's basic indexing does. Each item is an int,
// which picks one place and drops the axis; a [Range]; or text in NumPy's
// notation, with ... and None. Axes left over are kept whole.
//
//	A.Slice("1:, ::-1")
//	V.Slice(":", linalg.Span(0, k))
func (a *Array) Slice(items ...any) *Array {
	defer guard("Slice", a)
	t := a.inner()
	var parsed []any
	for _, item := range items {
		if text, ok := item.(string); ok {
			for field := range strings.SplitSeq(text, ",") {
				parsed = append(parsed, parseItem(field))
			}
		} else {
			parsed = append(parsed, item)
		}
	}
	spare, ellipses := t.Rank(), 0
	for _, item := range parsed {
		switch item.(type) {
		case int, Range:
			spare--
		case ellipsis:
			ellipses++
		case newAxis:
		default:
			tensor.Fail(ErrArgument, "%T is not an int, a Range or text; Take picks by indices or a mask", item)
		}
	}
	if spare < 0 || ellipses > 1 {
		tensor.Fail(ErrIndex, "too many indices for %d dimensions", t.Rank())
	}
	v, axis := t.Alias().TagLike(t), 0
	for _, item := range parsed {
		switch item := item.(type) {
		case int:
			v = v.Select(axis, item)
		case Range:
			v, axis = item.cut(v, axis), axis+1
		case newAxis:
			v, axis = v.Insert(axis), axis+1
		case ellipsis:
			axis += spare
		}
	}
	return (*Array)(v)
}

// Index returns a view with the leading axes fixed, such as one matrix of a batch.
func (a *Array) Index(index ...int) *Array {
	defer guard("Index", a)
	t := a.inner()
	if len(index) > t.Rank() {
		tensor.Fail(ErrIndex, "too many indices for %d dimensions", t.Rank())
	}
	for _, i := range index {
		t = t.Select(0, i)
	}
	return (*Array)(t)
}

// Row returns a view of row i, as a vector for each matrix.
func (a *Array) Row(i int) *Array {
	defer guard("Row", a)
	a.inner().Matrices()
	return (*Array)(a.inner().Select(-2, i))
}

// Col returns a view of column j, as a vector for each matrix.
func (a *Array) Col(j int) *Array {
	defer guard("Col", a)
	a.inner().Matrices()
	return (*Array)(a.inner().Select(-1, j))
}

// Along returns a view of the i-th sub-array that spans the given axes, in that
// order. The sub-arrays are counted in C order over the other axes.
func (a *Array) Along(i int, axes ...int) *Array {
	defer guard("Along", a)
	t := a.inner().MoveLast(axes...)
	others := t.Shape()[:t.Rank()-len(axes)]
	if n := tensor.Count(others); i < 0 || i >= n {
		tensor.Fail(ErrIndex, "sub-array %d of %d", i, n)
	}
	for _, place := range tensor.Unravel(i, others) {
		t = t.Select(0, place)
	}
	return (*Array)(t)
}

// T returns a view with the last two axes swapped. A vector stays as it is.
func (a *Array) T() *Array { return (*Array)(a.attribute("T").T()) }

// H returns the conjugate transpose of each matrix, as a copy.
func (a *Array) H() *Array {
	defer guard("H", a)
	return (*Array)(fresh(a.inner().Conj(), a.inner()).T())
}

// Transpose returns a view whose axis i is a's axis axes[i]. With no axes, it
// reverses their order.
func (a *Array) Transpose(axes ...int) *Array {
	defer guard("Transpose", a)
	if len(axes) == 0 {
		return (*Array)(a.inner().Reversed())
	}
	return (*Array)(a.inner().Permute(axes...))
}

// Reshape returns the elements, in C order, in another shape, of which one
// length may be -1 for whatever fits. It is a view where the strides allow, and
// otherwise a copy.
func (a *Array) Reshape(shape ...int) *Array {
	defer guard("Reshape", a)
	t := a.inner()
	if free := slices.Index(shape, -1); free >= 0 {
		asked := shape
		shape = slices.Clone(shape)
		shape[free] = 1
		known := tensor.Count(shape)
		if known <= 0 || t.Len()%known != 0 {
			tensor.Fail(ErrShape, "%s do not fill shape %s", tensor.Plural(t.Len(), "element"), backend.FormatShape(asked))
		}
		shape[free] = t.Len() / known
	}
	return (*Array)(t.Reshape(shape...))
}

// BroadcastTo returns a view that repeats a to fill a shape. It cannot be written to.
func (a *Array) BroadcastTo(shape ...int) *Array {
	defer guard("BroadcastTo", a)
	return (*Array)(a.inner().Expand(shape).Alias())
}

// Diagonal returns a view of each matrix's diagonal. Option: [Offset].
func (a *Array) Diagonal(opts ...Option) *Array {
	defer guard("Diagonal", a)
	return (*Array)(a.inner().Diagonal(parse(opts, keyOffset).offset))
}

// Real returns a view of the real parts.
func (a *Array) Real() *Array { return (*Array)(a.attribute("Real").Real()) }

// Imag returns a view of the imaginary parts, or zeros for a real array.
func (a *Array) Imag() *Array {
	defer guard("Imag", a)
	return (*Array)(a.inner().Imag())
}
