package gpu

import (
	"bytes"
	"fmt"
	"math"
	"math/cmplx"
	"regexp"
	"slices"
	"testing"

	"github.com/eigenpad/eigenpad/internal/backend"
	"github.com/eigenpad/eigenpad/internal/host"
)

// These tests go through the seam's own tables, so that no kernel is missed, and
// compare with the host backend, which shares no code with the kernels.

var awkward = []float64{
	0, math.Copysign(0, -1), 1, -1, 0.5, -2.5, 3, 1e-3, 7.25, -40,
	1 + 0x1p-11, 65519, 65520, 0x1p-24, // the edges of float16
	1e-42, 1e30, 0x1p63, -0x1p63, math.Inf(1), math.Inf(-1), math.NaN(),
}

// grid returns arity arrays that hold every combination of the values, as far as two go.
func grid(t backend.DType, arity int, values []float64) (operands []backend.View) {
	n := len(values)
	for k := range arity {
		v := zeros(t, n*n)
		for i := range n * n {
			at := []int{i % n, i / n, (i + i/n) % n}
			set(v, complex(values[at[k]], values[at[(k+1)%3]]), i)
		}
		operands = append(operands, v)
	}
	return operands
}

// agree runs a call here and on the host. Each element may differ by ulps, of its modulus.
func (r *testDevice) agree(op backend.Op, attr backend.Attr, in []backend.View, out backend.View, ulps float64) {
	r.t.Helper()
	want := clone(out)
	want.Strides = out.Strides
	check(r.t, host.Go().Run(&backend.Call{Op: op, Attr: attr, In: in, Out: views(want)}))
	r.run(op, attr, in, out)
	t := out.DType
	if bytes.Equal(bytesOf(out), bytesOf(want)) {
		return
	}
	tiny := pick(t.Real() == backend.Float32, 0x1p-149, 0x1p-1074)
	for i := range out.Len() {
		x, y := t.Load(bytesOf(out), i), t.Load(bytesOf(want), i)
		sameBits := bytes.Equal(bytesOf(out)[i*t.Size():][:t.Size()], bytesOf(want)[i*t.Size():][:t.Size()])
		sameValue := fmt.Sprint(x) == fmt.Sprint(y) || cmplx.IsNaN(x) && cmplx.IsNaN(y)
		same := sameBits || t.Eps() > 0 && sameValue
		if !same && !(t.Eps() > 0 && !cmplx.IsInf(y) && cmplx.Abs(x-y) <= ulps*(t.Eps()*cmplx.Abs(y)+tiny)) {
			var given []complex128
			for _, v := range in {
				given = append(given, v.DType.Load(bytesOf(v), i%v.Len()))
			}
			r.t.Errorf("%v %v of %v, element %d (%v): got %v, want %v", op, attr.Fn, in, i, given, x, y)
			return
		}
	}
}

func dtypesIn(set backend.DTypes) (list []backend.DType) {
	for t := range backend.NumDTypes {
		if set.Has(t) {
			list = append(list, t)
		}
	}
	return list
}

func TestEveryCast(t *testing.T) {
	bothOrders(t, func(r *testDevice) {
		for from := range backend.NumDTypes {
			in := grid(from, 1, awkward)
			if from == backend.Float16 {
				in[0] = zeros(from, 1<<16)
				for i := range 1 << 16 {
					backend.Slice[uint16](bytesOf(in[0]))[i] = uint16(i)
				}
			}
			in[0].Offset, in[0].Strides = in[0].Len()-1, []int{-1}
			r.part(from.String(), func(r *testDevice) {
				for to := range backend.NumDTypes {
					r.agree(backend.OpCopy, backend.Attr{}, in, zeros(to, in[0].Len()), 0)
				}
			})
		}
	})
}

func TestEveryFunction(t *testing.T) {
	bothOrders(t, func(r *testDevice) {
		for f, info := range backend.Fns {
			fn := backend.Fn(f)
			if fn == backend.Median { // which the host does
				continue
			}
			r.t.Log(fn) // compiling takes long, and the bundle takes silence for a hang
			for _, dtype := range dtypesIn(info.DTypes) {
				if info.Arity == 0 {
					in := grid(dtype, 1, awkward)[0]
					in.Shape, in.Strides = []int{in.Len() / 3, 3}, []int{3, 1}
					if fn == backend.Prod && dtype.IsComplex() || fn == backend.Sum && dtype.Eps() > 0 { // whose order shows in Inf and NaN
						in = r.normal(dtype, 1, 3)
					}
					r.agree(backend.OpReduce, backend.Attr{Fn: fn}, views(in), zeros(fn.Result(dtype), in.Shape[0]), 8)
					continue
				}
				// Go's library is no oracle for complex infinities, nor for huge angles.
				periodic := fn == backend.Sin || fn == backend.Cos || fn == backend.Tan
				modest := periodic || dtype.IsComplex() && fn != backend.Sqrt && fn != backend.Abs
				in := grid(dtype, info.Arity, awkward[:pick(modest, 10, len(awkward))])
				if fn == backend.Where {
					in[0] = grid(backend.Bool, 1, awkward[:int(math.Sqrt(float64(in[0].Len())))])[0]
				}
				// A complex power magnifies its logarithm's rounding by the exponent.
				tolerance := pick(fn == backend.Pow && dtype.IsComplex(), 400.0, 8)
				r.agree(backend.OpMap, backend.Attr{Fn: fn}, in, zeros(fn.Result(dtype), in[0].Len()), tolerance)
			}
		}
	})
}

func TestReductionsOfEveryShape(t *testing.T) {
	bothOrders(t, func(r *testDevice) {
		for _, shape := range [][2]int{{1, 1}, {1, 8192}, {1, 8193}, {1, 300001}, {700, 5}, {3, 9000}, {40, 9000}, {33, 257}} {
			rows, n := shape[0], shape[1]
			in := r.normal(backend.Float64, rows, n)
			for i := range in.Len() { // whole numbers, which add exactly and tie often
				backend.Float64.Store(bytesOf(in), i, complex(math.Round(3*real(backend.Float64.Load(bytesOf(in), i))), 0))
			}
			for _, in.Strides = range [][]int{{n, 1}, {1, rows}} {
				for _, fn := range []backend.Fn{backend.Sum, backend.ArgMax, backend.Norm2} {
					r.agree(backend.OpReduce, backend.Attr{Fn: fn}, views(in), zeros(fn.Result(in.DType), rows), 2)
				}
			}
		}

		// A running sum in float32 would be out in the second digit.
		tenth, sum := zeros(backend.Float32, 1), zeros(backend.Float32)
		set(tenth, 0.1, 0)
		tenth.Shape, tenth.Strides = []int{1 << 22}, []int{0}
		r.run(backend.OpReduce, backend.Attr{Fn: backend.Sum}, views(tenth), sum)
		if math.Abs(real(get(sum))/(0.1*(1<<22))-1) > 1e-6 {
			r.t.Errorf("got %v", get(sum))
		}
	})
}

func TestSortGatherAndTriangle(t *testing.T) {
	bothOrders(t, func(r *testDevice) {
		for _, dtype := range dtypesIn(backend.Ordered) {
			for _, n := range []int{1, 32, 33, 64, 65, 1000} {
				in := zeros(dtype, 3, n)
				for i := range in.Len() {
					dtype.Store(bytesOf(in), i, complex(awkward[r.rng.IntN(len(awkward))], 0))
				}
				r.agree(backend.OpArgSort, backend.Attr{Descending: n%2 == 0}, views(in), zeros(backend.Int64, 3, n), 0)
			}
		}
		for _, dtype := range dtypesIn(backend.Computed) {
			indices := grid(backend.Int64, 1, []float64{0, 4, -1, 5, 2, 0x1p63, -0x1p63})[0]
			r.agree(backend.OpGather, backend.Attr{}, views(r.normal(dtype, 5), indices), zeros(dtype, indices.Len()), 0)
			for _, diagonal := range []int{-1, 2} {
				r.agree(backend.OpTriangle, backend.Attr{Part: backend.Lower, Diagonal: diagonal}, nil, r.normal(dtype, 2, 3, 5), 0)
			}
		}
	})
}

func TestManyAxes(t *testing.T) {
	bothOrders(t, func(r *testDevice) {
		shape := slices.Repeat([]int{2}, backend.MaxRank)
		in := zeros(backend.Int64, shape...)
		for i := range in.Len() {
			backend.Slice[int64](bytesOf(in))[i] = int64(i % 7 % 2)
		}
		slices.Reverse(in.Strides)
		r.agree(backend.OpMap, backend.Attr{Fn: backend.Neg}, views(in), zeros(backend.Int64, shape...), 0)
		r.agree(backend.OpGather, backend.Attr{Axis: 5}, views(in, in), zeros(backend.Int64, shape...), 0)
		r.agree(backend.OpReduce, backend.Attr{Fn: backend.Sum}, views(in), zeros(backend.Int64, shape[1:]...), 0)
	})
}

func TestOffsetsBeyond32Bits(t *testing.T) {
	r := onDouble(t, Options{NoPool: true})
	const far = 1<<31 + 5
	r.Bytes = 2 * far
	r.double.Set("capacity", r.Bytes)
	large, small := r.alloc(far+1), r.alloc(2)
	ends := backend.View{Buf: large, DType: backend.Bool, Shape: []int{2}, Strides: []int{far}}
	square := backend.View{Buf: large, DType: backend.Bool, Shape: []int{1, 1, 2}, Strides: []int{0, 0, far}}
	pair := backend.View{Buf: small, DType: backend.Bool, Shape: []int{2}, Strides: []int{1}}
	got := make([]byte, 2)
	check(t, r.Write(small, 0, []byte{1, 1}))
	for _, c := range []backend.Call{
		{Op: backend.OpCopy, In: views(pair), Out: views(ends)},
		{Op: backend.OpTriangle, Out: views(square), Attr: backend.Attr{Part: backend.Lower}},
		{Op: backend.OpCopy, In: views(ends), Out: views(pair)},
	} {
		check(t, r.Run(&c))
	}
	check(t, r.Read(got, small, 0))
	if !bytes.Equal(got, []byte{1, 0}) {
		t.Errorf("got %v", got)
	}
	check(t, r.Read(got[:1], large, far))
	if got[0] != 0 {
		t.Errorf("the last byte is %d", got[0])
	}
}

func TestEveryKernelTemplateIsUsed(t *testing.T) {
	r := anyGPU(t)
	for _, c := range routes {
		if c.count*c.m <= 200 {
			check(t, c.problem(r, backend.Float64, c.count, c.m, c.n))
		}
	}
	a := r.normal(backend.Float64, 2, 40)
	r.agree(backend.OpArgSort, backend.Attr{}, views(a), zeros(backend.Int64, 2, 40), 0)
	r.agree(backend.OpGather, backend.Attr{}, views(a, zeros(backend.Int64, 2, 40)), clone(a), 0)
	r.agree(backend.OpReduce, backend.Attr{Fn: backend.Max}, views(a), zeros(backend.Float64, 2), 0)
	r.agree(backend.OpRandom, backend.Attr{Seed: 1 << 40, Counter: 1<<32 - 3}, nil, zeros(backend.Float64, 9), 0)
	r.run(backend.OpScreen, backend.Attr{}, views(r.normal(backend.Float64, 1, 2, 2)))
	check(t, automatic(r, backend.Float64, 2, 3, 3))
	check(t, qrProblem(r, backend.Float64, 1, 2100, 8))
	r.agree(backend.OpFuse, backend.Attr{Formula: "neg float64 0"}, views(a), clone(a), 0)
	r.agree(backend.OpFuse, backend.Attr{Formula: "neg float64 0", Fn: backend.Max, Axis: 1}, views(a), zeros(backend.Float64, 2), 0)
	used := map[string]bool{}
	for k := range r.formulas {
		used[map[bool]string{false: "fused_map", true: "fused_reduce"}[k.reduces]] = true
	}
	for k := range r.kernels {
		used[k[0]] = true
	}
	declaration := regexp.MustCompile(`__global__ void (?:__launch_bounds__\(.*\)\n)?(\w+)`)
	for _, m := range declaration.FindAllStringSubmatch(kernelSource(), -1) {
		if !used[m[1]] {
			t.Errorf("no test launches %s", m[1])
		}
	}
}
