package host

import (
	"slices"

	"github.com/eigenpad/eigenpad/internal/backend"
	"github.com/eigenpad/eigenpad/internal/host/dense"
	"github.com/eigenpad/eigenpad/internal/host/simd"
)

// A formula is computed a block of elements at a time. Each step runs its usual kernel over the
// block, and leaves its values in workspace that is small enough to stay in cache.

// blockBytes is the size of one step's values in a block.
const blockBytes = 8192

// formula is an OpFuse that is ready to run. Its places are numbered in the order of its loops.
type formula struct {
	shape   []int // of the loops, outermost first
	inputs  []stream
	steps   []formulaStep
	dtype   backend.DType // of the last step
	block   int           // the most places in a block
	slots   int           // the blocks of workspace that a goroutine needs
	cost    int           // of a place, in rough nanoseconds
	streams bool          // the inputs are too long to be in cache
}

// stream is an operand, as the loops visit it.
type stream struct {
	bytes   []byte
	dtype   backend.DType
	offset  int
	strides []int
	even    bool // one step leads from each place to the next, even between loops
}

type formulaStep struct {
	kernel   kernel
	operands []int
	slot     int // where its values go
}

// newFormula prepares a call whose places are visited by the outer loops and then the inner ones.
func newFormula(c *backend.Call, steps []backend.Step, outer, inner backend.Nest) *formula {
	f := &formula{shape: slices.Concat(outer.Shape, inner.Shape), dtype: steps[len(steps)-1].DType}
	f.inputs = make([]stream, len(c.In))
	dtypes := make([]backend.DType, 0, len(c.In)+len(steps))
	for i := range c.In {
		f.inputs[i] = f.stream(&c.In[i], slices.Concat(outer.Strides[i], inner.Strides[i]))
		dtypes = append(dtypes, c.In[i].DType)
	}
	f.steps = make([]formulaStep, len(steps))
	for i, s := range steps {
		from := dtypes[s.Operands[len(s.Operands)-1]]
		f.steps[i] = formulaStep{kernel: casts[s.DType][from], operands: s.Operands}
		if !s.Cast {
			f.steps[i].kernel = kernels[from].fns[s.Fn]
		}
		dtypes = append(dtypes, s.DType)
		f.cost++
		if !s.Cast && s.Fn.Costly() {
			f.cost += 9
		}
	}
	widest := 1
	for _, d := range dtypes {
		widest = max(widest, d.Size())
	}
	f.block = blockBytes / widest
	f.streams = outer.Len()*inner.Len() >= 1<<20
	f.assignSlots()
	return f
}

func (f *formula) stream(v *backend.View, strides []int) stream {
	s := stream{bytes: bytesOf(v), dtype: v.DType, offset: v.Offset, strides: strides, even: true}
	next := strides[len(strides)-1]
	for axis := len(strides) - 1; axis >= 0; axis-- {
		s.even = s.even && (f.shape[axis] == 1 || strides[axis] == next)
		next *= f.shape[axis]
	}
	return s
}

// assignSlots gives each step the slot of a value that is needed no more, if there is one.
// The first slots are those into which the inputs are gathered.
func (f *formula) assignSlots() {
	var lastUse [backend.MaxFormulaInputs + backend.MaxFormulaSteps]int
	for i, s := range f.steps {
		for _, operand := range s.operands {
			lastUse[operand] = i
		}
	}
	inputs := len(f.inputs)
	var busyUntil []int // for each slot, the last step that reads it
	for i := range f.steps {
		slot := slices.IndexFunc(busyUntil, func(until int) bool { return until < i })
		if slot < 0 {
			slot, busyUntil = len(busyUntil), append(busyUntil, 0)
		}
		busyUntil[slot] = lastUse[inputs+i]
		f.steps[i].slot = inputs + slot
	}
	f.slots = inputs + len(busyUntil)
}

// evaluator is one goroutine's state.
type evaluator struct {
	*formula
	workspace []byte
	values    []track // of each input and step, in the current block
}

// start returns an evaluator whose workspace is on loan, and some more bytes of that.
func (f *formula) start(loan *dense.Loan, extra int) (evaluator, []byte) {
	size := f.slots * blockBytes
	memory := dense.Aligned[byte](loan, size+extra)
	return evaluator{f, memory[:size], make([]track, len(f.inputs)+len(f.steps))}, memory[size:]
}

func (e *evaluator) slot(i int) track {
	return track{bytes: e.workspace[i*blockBytes:][:blockBytes], step: 1}
}

// at returns where a stream is at a place, with its step in the innermost loop.
func (f *formula) at(s *stream, place int) track {
	t := track{bytes: s.bytes, start: s.offset, step: s.strides[len(s.strides)-1]}
	if s.even {
		t.start += place * t.step
		return t
	}
	for axis := len(f.shape) - 1; place > 0; axis-- {
		t.start += place % f.shape[axis] * s.strides[axis]
		place /= f.shape[axis]
	}
	return t
}

// restOfRun returns the number of places from this one to the end of the innermost loop.
func (f *formula) restOfRun(place int) int {
	length := f.shape[len(f.shape)-1]
	return length - place%length
}

// blockAt returns the length of the block that starts at a place. It ends with
// the innermost loop, unless that is so short that gathering several is faster.
func (f *formula) blockAt(place, end int) int {
	const shortRun = 128
	n := min(f.block, end-place)
	if f.shape[len(f.shape)-1] < shortRun {
		return n
	}
	return min(n, f.restOfRun(place))
}

// exchange copies n places between a stream and adjacent memory.
func (f *formula) exchange(s *stream, adjacent track, place, n int, toStream bool) {
	move := func(count int, ours, theirs track) {
		r := runs{n: count}
		r.operands[0], r.operands[1] = ours, theirs
		if toStream {
			r.operands[0], r.operands[1] = theirs, ours
		}
		casts[s.dtype][s.dtype](r)
	}
	inner, outer := len(f.shape)-1, len(f.shape)-2
	length := f.shape[inner]
	for end := place + n; place < end; {
		first, done := f.at(s, place), min(end-place, f.restOfRun(place))
		// Whole runs follow, as far as the end of the next loop out.
		whole := min((end-place)/length, f.shape[outer]-place/length%f.shape[outer])
		if done == length && whole > length {
			for i := range length { // they are short, so go across them
				ours := track{bytes: adjacent.bytes, start: adjacent.start + i, step: length}
				move(whole, ours, track{bytes: s.bytes, start: first.start + i*first.step, step: s.strides[outer]})
			}
			done = whole * length
		} else {
			move(done, adjacent, first)
		}
		place, adjacent.start = place+done, adjacent.start+done
	}
}

// compute writes the values of a block of n places to out.
func (e *evaluator) compute(place, n int, out track) {
	oneRun := n <= e.restOfRun(place)
	for i := range e.inputs {
		in := &e.inputs[i]
		if in.even || oneRun {
			e.values[i] = e.at(in, place)
			continue
		}
		e.values[i] = e.slot(i)
		e.exchange(in, e.values[i], place, n, false)
	}
	r := runs{n: n}
	share := n/len(e.steps) + 1 // of the next block, which each step asks for
	for i := range e.steps {
		s := &e.steps[i]
		r.operands[0] = e.slot(s.slot)
		if i == len(e.steps)-1 {
			r.operands[0] = out
		}
		for k, operand := range s.operands {
			r.operands[1+k] = e.values[operand]
		}
		s.kernel(r)
		e.values[len(e.inputs)+i] = r.operands[0]
		if e.streams {
			e.prefetch(place+n+i*share, share)
		}
	}
}

// prefetch asks for n places of the inputs that are read in order. Only a few steps wait for
// memory, which would be idle during the others.
func (f *formula) prefetch(place, n int) {
	kernels := simd.For[float64]()
	if !simd.Complete || kernels == nil {
		return
	}
	for i := range f.inputs {
		in := &f.inputs[i]
		size := in.dtype.Size()
		first := (in.offset + place) * size
		if in.even && in.strides[len(in.strides)-1] == 1 && first < len(in.bytes) {
			kernels.Prefetch(min(n*size, len(in.bytes)-first), &in.bytes[first])
		}
	}
}

// computeRange writes the values of places lo to hi-1 side by side.
func (e *evaluator) computeRange(lo, hi int, out track) {
	for lo < hi {
		n := e.blockAt(lo, hi)
		e.compute(lo, n, out)
		lo, out.start = lo+n, out.start+n
	}
}
