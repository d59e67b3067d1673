package backend

import (
	"strconv"
	"strings"
)

// MaxRank is the most axes that a view has.
const MaxRank = 16

// View is a strided window on a buffer: element (i, j, ...) is number
// Offset + i*Strides[0] + j*Strides[1] + ... of Buf, counted in elements of
// DType. Strides may be negative, or zero for a broadcast input. The stride of
// an axis of length 1 means nothing. One buffer may be seen in several dtypes,
// as when a real view picks out imaginary parts.
//
// A view with no Buf is a constant: every element is the one whose bytes begin
// Const, and its strides are zero. Only the inputs of OpCopy, OpMap and
// OpFuse may be constants.
type View struct {
	Buf     Buffer
	DType   DType
	Offset  int
	Shape   []int
	Strides []int
	Const   [2]uint64
}

// Len is the number of elements.
func (v *View) Len() int {
	n := 1
	for _, d := range v.Shape {
		n *= d
	}
	return n
}

// Span returns the range [lo, hi) of element numbers that a non-empty view lies in.
func (v *View) Span() (lo, hi int) {
	lo, hi = v.Offset, v.Offset+1
	for i, n := range v.Shape {
		reach := (n - 1) * v.Strides[i]
		lo += min(reach, 0)
		hi += max(reach, 0)
	}
	return lo, hi
}

// Contiguous reports whether the elements are adjacent, last axis fastest.
func (v *View) Contiguous() bool {
	want := 1
	for i := len(v.Shape) - 1; i >= 0; i-- {
		if v.Shape[i] != 1 && v.Strides[i] != want {
			return v.Len() == 0
		}
		want *= v.Shape[i]
	}
	return true
}

// Packed reports whether a [batch, m, n] view holds column-major matrices with
// no gap in or between them, so that its strides are in effect (m*n, 1, m).
func (v *View) Packed() bool {
	b, m, n := v.Shape[0], v.Shape[1], v.Shape[2]
	return (b == 1 || v.Strides[0] == m*n) && (m == 1 || v.Strides[1] == 1) && (n == 1 || v.Strides[2] == m)
}

// Layout tells how BLAS can address the matrices of a [batch, m, n] view: by
// columns, or else by rows, ld elements apart, with ld at least the length of
// one. ok is false if it cannot, or if the batch stride is negative.
func (v *View) Layout() (ld int, rowMajor, ok bool) {
	if v.Shape[0] > 1 && v.Strides[0] < 0 {
		return 0, false, false
	}
	if ld, ok := leading(v.Shape[1], v.Shape[2], v.Strides[1], v.Strides[2]); ok {
		return ld, false, true
	}
	ld, ok = leading(v.Shape[2], v.Shape[1], v.Strides[2], v.Strides[1])
	return ld, true, ok
}

func leading(length, count, step, gap int) (int, bool) {
	if count == 1 {
		gap = length
	}
	return gap, (length == 1 || step == 1) && gap >= length
}

// Loop is a nest of loops over up to four views of one shape, outermost first.
type Loop struct {
	Rank    int
	Shape   [MaxRank]int
	Strides [4][MaxRank]int
}

// Plan sets l to the fewest loops that visit the views in step, ordered so that
// the first view's smallest stride is innermost. There is at least one loop.
func (l *Loop) Plan(views ...*View) {
	first := views[0]
	var order [MaxRank]int
	n := 0
	for axis, length := range first.Shape {
		if length == 1 {
			continue
		}
		i := n
		for ; i > 0 && abs(first.Strides[order[i-1]]) < abs(first.Strides[axis]); i-- {
			order[i] = order[i-1]
		}
		order[i] = axis
		n++
	}
	l.Rank = 0
	for _, axis := range order[:n] {
		length := first.Shape[axis]
		merge := l.Rank > 0
		for k, v := range views {
			merge = merge && l.Strides[k][l.Rank-1] == length*v.Strides[axis]
		}
		if merge {
			l.Shape[l.Rank-1] *= length
		} else {
			l.Shape[l.Rank] = length
			l.Rank++
		}
		for k, v := range views {
			l.Strides[k][l.Rank-1] = v.Strides[axis]
		}
	}
	if l.Rank == 0 {
		l.Rank, l.Shape[0] = 1, 1
	}
}

func abs(n int) int { return max(n, -n) }

// FormatShape writes a shape or index as NumPy does: (), (3,) or (2, 3).
func FormatShape(shape []int) string {
	parts := make([]string, len(shape))
	for i, n := range shape {
		parts[i] = strconv.Itoa(n)
	}
	if len(shape) == 1 {
		return "(" + parts[0] + ",)"
	}
	return "(" + strings.Join(parts, ", ") + ")"
}
