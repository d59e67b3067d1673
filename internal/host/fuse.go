package host

import (
	"slices"

	"github.com/eigenpad/eigenpad/internal/backend"
	"github.com/eigenpad/eigenpad/internal/host/dense"
	"github.com/eigenpad/eigenpad/internal/memory"
)

// runFused performs backend.OpFuse.
func runFused(c *backend.Call) error {
	steps, err := c.Steps()
	if err != nil {
		return err
	}
	rows, items := c.Nests()
	if c.Axis > 0 {
		return reduceFormula(c, steps, rows, items)
	}
	f := newFormula(c, steps, items, rows)
	out := f.stream(&c.Out[0], slices.Concat(items.Strides[len(c.In)], rows.Strides[len(c.In)]))
	f.store(&out, rows.Len())
	return nil
}

// store writes the value of each place to out.
func (f *formula) store(out *stream, places int) {
	blocks := (places + f.block - 1) / f.block
	dense.Parallel(blocks, f.block*f.cost, func(lo, hi int) {
		loan := dense.Borrow()
		defer loan.Return()
		e, spare := f.start(loan, blockBytes)
		end := min(hi*f.block, places)
		for place := lo * f.block; place < end; {
			n := f.blockAt(place, end)
			if out.even || n <= f.restOfRun(place) {
				e.compute(place, n, f.at(out, place))
			} else {
				values := track{bytes: spare, step: 1}
				e.compute(place, n, values)
				f.exchange(out, values, place, n, true)
			}
			place += n
		}
	})
}

// tiling sees a formula's places as a matrix in C order, and cuts that into tiles.
// Each tile is computed into workspace, and reduced along one axis while it is in cache.
type tiling struct {
	shape, tile [2]int
	reduced     int // the axis
}

func (t *tiling) count(axis int) int { return (t.shape[axis] + t.tile[axis] - 1) / t.tile[axis] }

// reduceFormula reduces the tiles, and then their results. The tiles do not depend on the
// number of cores, so neither does the result.
func reduceFormula(c *backend.Call, steps []backend.Step, rows, items backend.Nest) error {
	outer, inner := rows, items
	t := tiling{reduced: 1}
	area, widest := 8192, 8192
	if !backend.AlongRows(rows, items) {
		outer, inner = items, rows
		t.reduced = 0
		area, widest = 32768, 512 // which leaves at most one result for 64 places
	}
	t.shape = [2]int{outer.Len(), inner.Len()}
	t.tile[1] = min(t.shape[1], widest)
	t.tile[0] = min(t.shape[0], area/t.tile[1])
	f := newFormula(c, steps, outer, inner)

	out := c.Out[0]
	out.Shape, out.Strides = []int{rows.Len()}, []int{1}
	pieces := t.count(t.reduced)
	if pieces == 1 {
		f.reduceTiles(&t, c.Fn, out)
		return nil
	}
	bytes, err := memory.Uncleared(pieces * rows.Len() * out.DType.Size())
	if err != nil {
		return err
	}
	partials := backend.View{Buf: &backend.HostBuffer{Bytes: bytes}, DType: out.DType}
	f.reduceTiles(&t, c.Fn, partials)
	partials.Shape, partials.Strides = []int{rows.Len(), pieces}, []int{1, rows.Len()}
	merger, _ := c.Fn.Merger()
	runReduce(&backend.Call{In: []backend.View{partials}, Out: []backend.View{out}, Attr: backend.Attr{Fn: merger}})
	return nil
}

// reduceTiles writes a list of results for each tile along the reduced axis, one list after another.
func (f *formula) reduceTiles(t *tiling, fn backend.Fn, results backend.View) {
	area, kept := t.tile[0]*t.tile[1], 1-t.reduced
	dense.Parallel(t.count(0)*t.count(1), area*f.cost, func(lo, hi int) {
		loan := dense.Borrow()
		defer loan.Return()
		e, values := f.start(loan, area*f.dtype.Size())
		in := backend.View{Buf: &backend.HostBuffer{Bytes: values}, DType: f.dtype}
		in.Shape, in.Strides = make([]int, 2), make([]int, 2)
		out := results
		out.Shape, out.Strides = in.Shape[:1], []int{1}
		call := &backend.Call{In: []backend.View{in}, Out: []backend.View{out}, Attr: backend.Attr{Fn: fn}}
		for i := lo; i < hi; i++ {
			index := [2]int{i / t.count(1), i % t.count(1)}
			corner := [2]int{index[0] * t.tile[0], index[1] * t.tile[1]}
			size := [2]int{min(t.tile[0], t.shape[0]-corner[0]), min(t.tile[1], t.shape[1]-corner[1])}
			e.computeTile(corner[0]*t.shape[1]+corner[1], size, t.shape[1], values)

			strides := [2]int{size[1], 1}
			in.Shape[0], in.Strides[0] = size[kept], strides[kept]
			in.Shape[1], in.Strides[1] = size[t.reduced], strides[t.reduced]
			call.Out[0].Offset = results.Offset + index[t.reduced]*t.shape[kept] + corner[kept]
			runReduce(call)
		}
	})
}

// computeTile writes in C order the values of a tile, whose lines start pitch places apart.
func (e *evaluator) computeTile(first int, size [2]int, pitch int, values []byte) {
	lines, length := size[0], size[1]
	if length == pitch {
		lines, length = 1, lines*length
	}
	for line := range lines {
		start := first + line*pitch
		e.computeRange(start, start+length, track{bytes: values, start: line * length, step: 1})
	}
}
