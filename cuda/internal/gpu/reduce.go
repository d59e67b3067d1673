package gpu

import (
	"github.com/eigenpad/eigenpad/cuda/internal/nv"
	"github.com/eigenpad/eigenpad/internal/backend"
)

// reduce folds the last axis, which is called a row here.
func (d *Device) reduce(c *backend.Call) {
	in, out := c.In[0], &c.Out[0]
	last := len(in.Shape) - 1
	length, stride := in.Shape[last], in.Strides[last]
	in.Shape, in.Strides = in.Shape[:last], in.Strides[:last]
	var l loops
	d.plan(&l, out, &in)
	k := instance{"reduce", functors[c.Fn], l.rank(), types[out.DType].kernel, types[in.DType].kernel}
	rows, rowStride := l.count(), l.Strides[1][l.Rank-1]

	// Neighbouring threads go along a row, or across rows, whichever reads neighbouring memory.
	along := rows == 1 || max(stride, -stride) <= max(rowStride, -rowStride)
	d.foldRows(d.kernel(k), rows, length, along, &l, stride)
}

// foldRows launches a kernel whose parameters are the given ones and then a Pass. A long row takes
// several passes: each folds spans of the row into partial states, which the next pass folds.
func (d *Device) foldRows(kernel nv.Handle, rows, length int, along bool, parameters ...any) {
	const (
		perThread  = 32 // items that one thread folds in a pass
		stateBytes = 32
	)
	var from nv.Ptr // the states that the pass before left; the first pass reads the input
	for {
		maxLanes := blockThreads
		if !along {
			maxLanes /= min(32, powerOfTwo(rows))
		}
		lanes := min(maxLanes, powerOfTwo(ceilDiv(length, 4))) // the threads that share a span
		span := lanes * perThread
		parts := ceilDiv(length, span)
		var to nv.Ptr // the last pass writes the output instead
		if parts > 1 {
			to = d.temp(rows * parts * stateBytes)
		}
		blocks := ceilDiv(rows*parts*lanes, blockThreads)
		d.launchKernel(kernel, blocks, blockThreads, append(parameters, length, span, lanes, along, from, to)...)
		if parts == 1 {
			return
		}
		from = to
		length = parts
		along = rows == 1
	}
}
