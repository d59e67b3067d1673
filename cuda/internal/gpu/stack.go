package gpu

import (
	"fmt"
	"iter"
	"runtime"
	"unsafe"

	"github.com/eigenpad/eigenpad/cuda/internal/nv"
	"github.com/eigenpad/eigenpad/internal/backend"
)

// stack is count matrices of m rows and n columns on the card, with strides in elements.
type stack struct {
	first              nv.Ptr
	dtype              backend.DType
	count, m, n        int
	step, down, across int
}

func packed(first nv.Ptr, t backend.DType, count, m, n int) stack {
	return stack{first, t, count, m, n, m * n, 1, m}
}

// stack returns a [batch, m, n] view, or a contiguous [batch, m] one as columns.
func (d *Device) stack(v *backend.View) stack {
	if len(v.Shape) == 2 {
		return packed(d.first(v), v.DType, v.Shape[0], v.Shape[1], 1)
	}
	s := packed(d.first(v), v.DType, v.Shape[0], v.Shape[1], v.Shape[2])
	if !v.Packed() {
		s.step, s.down, s.across = v.Strides[0], v.Strides[1], v.Strides[2]
	}
	return s
}

func (d *Device) tempStack(t backend.DType, count, m, n int) stack {
	return packed(d.temp(count*m*n*t.Size()), t, count, m, n)
}

func (s stack) size() int         { return s.count * s.m * s.n }
func (s stack) at(i int) nv.Ptr   { return s.first.Add(i * s.step * s.dtype.Size()) }
func (s stack) prefix() nv.Prefix { return types[s.dtype].prefix }
func (s stack) data() nv.Enum     { return types[s.dtype].data }

// slice returns count of the matrices, from the one numbered from.
func (s stack) slice(from, count int) stack {
	s.first, s.count = s.at(from), count
	return s
}

// corner returns the top left of each matrix.
func (s stack) corner(m, n int) stack {
	s.m, s.n = m, n
	return s
}

func (s stack) transposed() stack {
	s.m, s.n, s.down, s.across = s.n, s.m, s.across, s.down
	return s
}

// adjoint is the libraries' word for the conjugate transpose of s, if on.
func (s stack) adjoint(on bool) nv.Enum {
	return pick(on, pick[nv.Enum](s.dtype.IsComplex(), nv.ConjTrans, nv.Trans), nv.NoTrans)
}

// assign sets to = from, converting, or conjugating if asked.
func (d *Device) assign(to, from stack, conjugate bool) {
	view := func(s stack) *backend.View {
		return &backend.View{Shape: []int{s.count, s.m, s.n}, Strides: []int{s.step, s.down, s.across}}
	}
	l := loops{inputs: true}
	d.plan(&l, view(to), view(from))
	l.first = [4]nv.Ptr{to.first, from.first}
	functor := pick(conjugate && from.dtype.IsComplex(), functors[backend.Conj], copyFunctor)
	d.launch(instance{"map", functor, l.rank(), types[to.dtype].kernel, types[from.dtype].kernel}, to.size(), &l)
}

// clone returns a packed copy in scratch memory.
func (d *Device) clone(s stack) stack {
	copied := d.tempStack(s.dtype, s.count, s.m, s.n)
	d.assign(copied, s, false)
	return copied
}

func (d *Device) addresses(s stack) nv.Ptr {
	list := d.temp(8 * s.count)
	d.launch(typed("addresses", s.dtype), s.count, s, list)
	return list
}

// The batched routines count in 32 bits, workspace included, and some are
// reported to fail beyond about 32,000 matrices.
const (
	chunkMatrices = 16384
	chunkBytes    = 256 << 20
)

// chunkSize is how many of the matrices one batched routine may be given.
func (s stack) chunkSize() int {
	return max(1, min(s.count, chunkMatrices, chunkBytes/(s.m*s.n*s.dtype.Size())))
}

// chunks yields the start and length of each run of up to size items. Scratch
// memory taken for one run is given back before the next.
func (d *Device) chunks(count, size int) iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		keep := len(d.scratch)
		for from := 0; from < count && yield(from, min(size, count-from)); from += size {
			d.release(keep)
		}
	}
}

// together reports whether to use a batched routine rather than a loop. From
// about this order up, one matrix fills the card by itself.
func (s stack) together() bool { return s.count > 1 && max(s.m, s.n) <= 512 }

// smallBatch reports whether the batch suits routines that give a matrix to few threads.
func (s stack) smallBatch() bool { return s.count > 1 && s.m*s.n <= 128*128 }

// infos is a solver's verdict on each matrix, as LAPACK gives it.
type infos struct {
	first nv.Ptr
	count int
}

func (d *Device) infos(count int) infos { return infos{d.filled(4*count, 0), count} }
func (v infos) at(i int) nv.Ptr         { return v.first.Add(4 * i) }

// failures waits for the verdicts, and yields each failed matrix with its info.
func (d *Device) failures(v infos) iter.Seq2[int, int] {
	values := make([]int32, v.count)
	download(d, values, v.first)
	return func(yield func(int, int) bool) {
		for i, info := range values {
			if info < 0 {
				must(fmt.Errorf("%s: the solver refused its argument %d for matrix %d", d.name, -info, i))
			}
			if info > 0 && !yield(i, int(info)) {
				return
			}
		}
	}
}

// verify fails at the first matrix whose verdict is not good.
func (d *Device) verify(v infos, kind error) {
	for i, info := range d.failures(v) {
		must(&backend.Error{Kind: kind, Batch: i, Info: info})
	}
}

// workspace is what a routine of cuSOLVER's 64-bit interface asks for.
type workspace struct {
	device           nv.Ptr
	bytes, hostBytes int
	host             unsafe.Pointer
}

// workspace provides what query asks for, zeroed: some releases depend on that.
func (d *Device) workspace(query func(device, host *int64) error) workspace {
	var device, host int64
	must(query(&device, &host))
	w := workspace{device: d.filled(int(device), 0), bytes: int(device), hostBytes: int(host)}
	if host > 0 {
		memory := make([]byte, host)
		w.host = unsafe.Pointer(&memory[0])
		d.undo = append(d.undo, func() error { // queued work may still be using it
			defer runtime.KeepAlive(memory)
			return d.api.Synchronize(0)
		})
	}
	return w
}

// elements provides the workspace of a typed routine, which counts in elements.
func (d *Device) elements(t backend.DType, query func(count *int32) error) (nv.Ptr, int) {
	var count int32
	must(query(&count))
	if count < 0 {
		must(fmt.Errorf("%s: the problem is too large: cuSOLVER's workspace size overflows", d.name))
	}
	return d.filled(int(count)*t.Size(), 0), int(count)
}

// moderate scales each matrix of extreme size by a power of two, and mirrors a
// Lower part. The function that it returns undoes the scaling in a result.
func (d *Device) moderate(a stack, part backend.Part) (restore func(stack, backend.Part)) {
	sizes := d.filled(4*a.count, 0)
	d.launch(typed("find_sizes", a.dtype), a.size(), a, part, sizes)
	d.launch(typed("rescale", a.dtype), a.size(), a, part, sizes, -1)
	return func(result stack, part backend.Part) {
		d.launch(typed("rescale", result.dtype), result.size(), result, part, sizes, 1)
	}
}
