package host

import (
	"github.com/eigenpad/eigenpad/internal/backend"
	"github.com/eigenpad/eigenpad/internal/host/dense"
)

// An elementwise loop over arrays of any shape is cut into runs. A run is a number of
// steps along one axis, which a kernel can do in a plain loop.

// track is where one operand's elements lie during a run.
type track struct {
	bytes       []byte
	start, step int
}

// runs is n steps through the output, which is operand 0, and the inputs.
type runs struct {
	n        int
	operands [4]track
	// A reduction or gather also steps through input 1 along another axis.
	depth, depthStep int
}

// kernel does one run.
type kernel func(r runs)

// open returns an operand's memory, the index of its first element, and the step to the next.
func open[E any](l *track) (data []E, start, step int) {
	return backend.Slice[E](l.bytes), l.start, l.step
}

// walk runs k over the operands of an elementwise call.
func walk(c *backend.Call, k kernel, cost int) {
	views := [4]*backend.View{&c.Out[0]}
	for i := range c.In {
		views[1+i] = &c.In[i]
	}
	walkViews(views[:1+len(c.In)], runs{}, k, cost)
}

// walker covers a Loop with runs along one axis, cut into pieces. The pieces
// are the outermost loop, which tiles a transposition for the cache.
type walker struct {
	backend.Loop
	first  runs // the run at the start of every operand
	count  int  // of operands
	axis   int  // along which the runs go
	piece  int  // the length of a full run
	rest   int  // the product of the lengths of the other axes
	kernel kernel
}

// walkViews runs k over views of one shape; cost is for an element, in rough
// nanoseconds. If first has a length, runs are preferred that long.
func walkViews(views []*backend.View, first runs, k kernel, cost int) {
	w := walker{first: first, count: len(views), kernel: k}
	w.Plan(views...)
	w.axis = w.Rank - 1
	w.piece = max(1<<14/cost, first.n, 1)
	total := views[0].Len()
	switch {
	case w.Shape[w.axis] < 12 && w.Shape[0] > w.Shape[w.axis]:
		w.axis, w.piece = 0, 128 // many small matrices: run across them
	case w.Rank > 1 && w.count > 1 && w.jumps():
		w.piece = 64
	}
	for i, v := range views {
		w.first.operands[i] = track{bytesOf(v), v.Offset, w.Strides[i][w.axis]}
	}
	length := w.Shape[w.axis]
	w.rest = total / length
	runCount := (length + w.piece - 1) / w.piece * w.rest
	runCost := min(length, w.piece) * cost
	// Moving a short stream to another core's cache takes longer than the cheapest work on it.
	brief := cost == 1 && w.Rank == 1 && total < 1<<18
	if brief || dense.Serial(runCount, runCost) {
		w.cover(0, runCount)
		return
	}
	shared := w // the closure takes a copy, so that w stays on the stack in a small call
	dense.Parallel(runCount, runCost, shared.cover)
}

// jumps reports whether an input takes a new cache line at every step of a run.
func (w *walker) jumps() bool {
	for i := 1; i < w.count; i++ {
		if step := w.Strides[i][w.axis]; step > 16 || step < -16 {
			return true
		}
	}
	return false
}

// cover does runs lo to hi.
func (w *walker) cover(lo, hi int) {
	for lo < hi {
		piece := lo / w.rest
		begin := piece * w.piece
		end := min(hi, (piece+1)*w.rest)
		r := w.first
		r.n = min(w.piece, w.Shape[w.axis]-begin)
		w.move(&r, w.axis, begin)
		// Find the place of run lo along the other axes.
		var index [backend.MaxRank]int
		for axis, left := w.Rank-1, lo%w.rest; left > 0; axis-- {
			if axis != w.axis {
				index[axis], left = left%w.Shape[axis], left/w.Shape[axis]
				w.move(&r, axis, index[axis])
			}
		}
		for ; lo < end; lo++ {
			w.kernel(r)
			// Go on to the next place, counting with the last axis fastest.
			for axis := w.Rank - 1; axis >= 0; axis-- {
				if axis == w.axis {
					continue
				}
				index[axis]++
				if index[axis] < w.Shape[axis] {
					w.move(&r, axis, 1)
					break
				}
				w.move(&r, axis, 1-index[axis])
				index[axis] = 0
			}
		}
	}
}

// move shifts the start of a run along an axis.
func (w *walker) move(r *runs, axis, by int) {
	for i := range w.count {
		r.operands[i].start += by * w.Strides[i][axis]
	}
}

// unary, binary and ternary make a kernel of a function on elements.
func unary[Out, In any](f func(In) Out) kernel {
	return func(r runs) {
		out, o, do := open[Out](&r.operands[0])
		x, i, di := open[In](&r.operands[1])
		for range r.n {
			out[o] = f(x[i])
			o, i = o+do, i+di
		}
	}
}

func binary[Out, In any](f func(x, y In) Out) kernel {
	return func(r runs) {
		out, o, do := open[Out](&r.operands[0])
		x, i, di := open[In](&r.operands[1])
		y, j, dj := open[In](&r.operands[2])
		for range r.n {
			out[o] = f(x[i], y[j])
			o, i, j = o+do, i+di, j+dj
		}
	}
}

func ternary[First, E any](f func(x First, y, z E) E) kernel {
	return func(r runs) {
		out, o, do := open[E](&r.operands[0])
		x, i, di := open[First](&r.operands[1])
		y, j, dj := open[E](&r.operands[2])
		z, k, dk := open[E](&r.operands[3])
		for range r.n {
			out[o] = f(x[i], y[j], z[k])
			o, i, j, k = o+do, i+di, j+dj, k+dk
		}
	}
}
