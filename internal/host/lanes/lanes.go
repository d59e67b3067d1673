// Package lanes factors batches of small matrices. A vector register holds several
// numbers, each in its own lane. This package puts a different matrix in each lane, so
// that a batch runs at full vector speed however small its matrices are. A matrix's
// result does not depend on its neighbours, or on its place in the batch.
//
// Start with Cholesky, the simplest function. Like the others, it lays out a workspace. It then
// gathers each group of matrices into that, calls kernels of package simd, and scatters the results.
//
// The caller first asks Available. Each function takes host views of any strides. If
// the data calls for an error, or for a warning that it cannot give, the function
// declines: it returns false or backend.ErrUnsupported, with the outputs unspecified.
package lanes

import (
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/eigenpad/eigenpad/internal/backend"
	"github.com/eigenpad/eigenpad/internal/host/dense"
	"github.com/eigenpad/eigenpad/internal/host/simd"
)

// Available reports whether there are kernels for a dtype.
func Available(d backend.DType) bool {
	return simd.Possible && simd.Name != "" && backend.Fields.Has(d)
}

// partsOf is the number of reals in an element.
func partsOf(d backend.DType) int {
	if d.IsComplex() {
		return 2
	}
	return 1
}

// layout shares out the workspace of a group. Places in it are counted in vectors, each of
// which holds one real number of every matrix. The first vector takes numbers that are not wanted.
type layout struct {
	batch, lanes int
	parts        int // vectors in an element
	vectorBytes  int
	size         int // of the workspace so far
	longestLine  int // of any port

	ports     [4]port
	portCount int
	tables    []int // which the ports share
}

// region is a matrix in the workspace. Its element (i, j) starts at the vector first + i*down + j*across.
type region struct{ first, down, across int }

func (r region) at(i, j int) int { return r.first + i*r.down + j*r.across }

// from is the block of r that starts at (i, j).
func (r region) from(i, j int) region { return region{r.at(i, j), r.down, r.across} }
func (r region) transposed() region   { return region{r.first, r.across, r.down} }

// matrix reserves room for a matrix of elements, and reals for a list of real numbers.
func (l *layout) matrix(rows, cols int) region {
	r := region{l.size, l.parts, l.parts * rows}
	l.size = r.at(0, cols)
	return r
}

func (l *layout) reals(n int) region {
	l.size += n
	return region{l.size - n, 1, 0}
}

// layouts saves a call for one small matrix from allocating, which would take as long as its work.
var layouts = sync.Pool{New: func() any { return new(layout) }}

// newLayout chooses the kernels for a batch. More lanes hide the wait for a division or a root,
// if the batch can fill them.
func newLayout[R dense.Real](batch, parts int) (*layout, *simd.Group[R]) {
	var chosen *simd.Group[R]
	for _, k := range simd.For[R]().Groups {
		if k.Parts == parts && (chosen == nil || batch > chosen.Lanes) {
			chosen = k
		}
	}
	l := layouts.Get().(*layout)
	l.batch, l.lanes, l.parts = batch, chosen.Lanes, parts
	l.vectorBytes, l.size = chosen.Lanes*int(unsafe.Sizeof(R(0))), 1
	return l, chosen
}

// release ends the use of a layout, and lets go of its views.
func (l *layout) release() {
	*l = layout{tables: l.tables[:0]}
	layouts.Put(l)
}

// group is the matrices that share the lanes, with workspace for them.
type group[R dense.Real] struct {
	*simd.Group[R]
	first, count int // which matrices of the batch
	space        []R
	vectorBytes  int
	lines        []R // for a port whose numbers the kernels cannot reach where they are
}

// start returns the address of a region. Like the kernels that take it, it checks no bounds.
func (g *group[R]) start(r region) *R {
	return (*R)(unsafe.Add(unsafe.Pointer(unsafe.SliceData(g.space)), r.first*g.vectorBytes))
}

// vector returns the numbers of the group's matrices at a place in the workspace.
func (g *group[R]) vector(place int) []R { return g.space[place*g.Lanes:][:g.count] }

// conjugate negates the imaginary parts, if any, of a block of a region.
func (g *group[R]) conjugate(r region, rows, cols int) {
	for j := 0; j < cols && g.Parts == 2; j++ {
		for i := range rows {
			parts := g.vector(r.at(i, j) + 1)
			for lane, x := range parts {
				parts[lane] = 0 - x // which leaves no negative zero
			}
		}
	}
}

// each calls work on every group of a batch, until one returns false, and releases the layout.
// The cost is for a real matrix, in rough nanoseconds.
func each[R dense.Real](l *layout, k *simd.Group[R], cost int, work func(*group[R]) bool) bool {
	var failed atomic.Bool
	dense.Parallel((l.batch+l.lanes-1)/l.lanes, cost*l.lanes*l.parts, func(lo, hi int) {
		scratch := dense.Borrow()
		defer scratch.Return()
		room := dense.Aligned[R](scratch, (l.size+l.longestLine)*l.lanes)
		g := group[R]{Group: k, vectorBytes: l.vectorBytes, space: room[:l.size*l.lanes], lines: room[l.size*l.lanes:]}
		for i := lo; i < hi && !failed.Load(); i++ {
			g.first = i * l.lanes
			g.count = min(l.lanes, l.batch-g.first)
			if !work(&g) {
				failed.Store(true)
			}
		}
	})
	l.release()
	return !failed.Load()
}
