package gpu

import (
	"math/bits"
	"slices"

	"github.com/eigenpad/eigenpad/cuda/internal/nv"
	"github.com/eigenpad/eigenpad/internal/backend"
)

// functors has each function's name in our kernels.
var functors = func() (names [backend.NumFns]string) {
	for f, info := range backend.Fns {
		names[f] = "fn::" + info.Name + "_"
	}
	return names
}()

const copyFunctor = "fn::copy_"

func (d *Device) copy(c *backend.Call) {
	in, out := &c.In[0], &c.Out[0]
	if in.Buf != nil && in.DType == out.DType && in.Contiguous() && out.Contiguous() {
		must(d.api.MemCopy(d.first(out), d.first(in), in.Len()*in.DType.Size(), 0))
		return
	}
	d.apply(copyFunctor, c)
}

func (d *Device) mapping(c *backend.Call) { d.apply(functors[c.Fn], c) }

func (d *Device) apply(functor string, c *backend.Call) {
	k := instance{"map", functor, "", types[c.Out[0].DType].kernel}
	views := append(make([]*backend.View, 0, 4), &c.Out[0])
	for i := range c.In {
		views, k[4+i] = append(views, &c.In[i]), types[c.In[i].DType].kernel
	}
	l := loops{inputs: true}
	d.plan(&l, views...)
	k[2] = l.rank()
	d.launch(k, l.count(), &l)
}

// castPivots converts between the libraries' 32-bit pivots and the seam's 64-bit ones.
func (d *Device) castPivots(to, from nv.Ptr, count int, widen bool) {
	l := loops{first: [4]nv.Ptr{to, from}, views: 2, inputs: true}
	l.Rank, l.Shape[0], l.Strides[0][0], l.Strides[1][0] = 1, count, 1, 1
	d.launch(instance{"map", copyFunctor, l.rank(), pick(widen, "i64", "int"), pick(widen, "int", "i64")}, count, &l)
}

func (d *Device) gather(c *backend.Call) {
	in, out := c.In[0], &c.Out[0]
	length, stride := in.Shape[c.Axis], in.Strides[c.Axis]
	in.Shape, in.Strides = out.Shape, slices.Clone(in.Strides)
	in.Strides[c.Axis] = 0
	var l loops
	d.plan(&l, out, &in, &c.In[1])
	d.launch(instance{"gather", l.rank(), types[in.DType].kernel}, l.count(), &l, length, stride)
}

func (d *Device) triangle(c *backend.Call) {
	a := d.stack(&c.Out[0])
	d.launch(typed("triangle", a.dtype), a.size(), a, c.Part, max(-a.m, min(c.Diagonal, a.n)))
}

func (d *Device) random(c *backend.Call) {
	out := &c.Out[0]
	d.launch(typed("random_numbers", out.DType), out.Len(), d.first(out), out.Len(), c.Seed, c.Counter, c.Normal)
}

func (d *Device) reduce(c *backend.Call) {
	const (
		perThread  = 32 // items that one thread folds in a pass
		stateBytes = 32
	)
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
	for from := nv.Ptr(0); ; along = rows == 1 {
		room := blockThreads / pick(along, 1, min(32, powerOfTwo(rows)))
		lanes := min(room, powerOfTwo(ceilDiv(length, 4)))
		span := lanes * perThread
		parts, to := ceilDiv(length, span), nv.Ptr(0)
		if parts > 1 {
			to = d.temp(rows * parts * stateBytes)
		}
		d.launch(k, rows*parts*lanes, &l, stride, length, span, lanes, along, from, to)
		if parts == 1 {
			return
		}
		from, length = to, parts
	}
}

// powerOfTwo returns the least power of two that is at least n.
func powerOfTwo(n int) int { return 1 << bits.Len(uint(n-1)) }

func (d *Device) argsort(c *backend.Call) {
	const run = 32
	in := &c.In[0]
	n, count := in.Shape[1], in.Len()
	passes := bits.Len(uint(ceilDiv(n, run) - 1))

	// The passes go back and forth, and must end in the output.
	keys, indices := [2]nv.Ptr{d.temp(8 * count)}, [2]nv.Ptr{d.first(&c.Out[0])}
	if passes > 0 {
		keys[1], indices[1] = d.temp(8*count), d.temp(8*count)
	}
	at := passes % 2
	rows := stack{first: d.first(in), count: 1, m: in.Shape[0], n: n, down: in.Strides[0], across: in.Strides[1]}
	d.launch(typed("sort_runs", in.DType), count, rows, run, c.Descending, keys[at], indices[at])
	for width := run; width < n; width, at = 2*width, 1-at {
		d.launch(instance{"merge_runs", "u64"}, count, count, n, width, keys[at], indices[at], keys[1-at], indices[1-at])
	}
}

func (d *Device) screen(c *backend.Call) {
	a := d.stack(&c.In[0])
	var found [3]int64 // Findings, in which -1 means none
	address := d.filled(8*len(found), 0xFF)
	d.launch(typed("screen", a.dtype), a.size(), a, c.Part, c.Tol, address)
	download(d, found[:], address)
	if found[0] >= 0 {
		must(&backend.Error{Kind: backend.ErrNonFinite, Batch: int(found[0]), Info: int(found[1] + 1)})
	}
	if found[2] >= 0 {
		must(&backend.Error{Kind: backend.ErrAsymmetric, Batch: int(found[2])})
	}
}
