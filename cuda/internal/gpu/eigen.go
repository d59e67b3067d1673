package gpu

import (
	"math"
	"strconv"

	"github.com/eigenpad/eigenpad/cuda/internal/nv"
	"github.com/eigenpad/eigenpad/internal/backend"
)

// The largest orders for which a batch goes to each Jacobi method.
const (
	threadJacobiOrder  = 8
	libraryJacobiOrder = 32
	// Without XsyevBatched, syevjBatched is still better than a loop up to here.
	fallbackJacobiOrder = 128
)

// hermitian is one Eigh call.
type hermitian struct {
	a, w      stack
	vectors   bool
	tolerance float64
	sweeps    int
}

func (e hermitian) job() nv.Enum { return pick[nv.Enum](e.vectors, nv.Vectors, nv.NoVectors) }

func (d *Device) eigh(c *backend.Call) {
	e := hermitian{a: d.stack(&c.Out[0]), w: d.stack(&c.Out[1]), vectors: c.Vectors, sweeps: 100}
	a := e.a
	if c.Jacobi {
		e.tolerance, e.sweeps = c.Tol, min(c.Sweeps, math.MaxInt32)
	}
	if a.n <= threadJacobiOrder {
		d.threadJacobi(e)
		return
	}
	restore := d.moderate(a, backend.Lower)
	verdicts := d.infos(a.count)
	switch {
	case c.Jacobi:
		d.syevj(e, verdicts)
	case a.count > 1 && a.n <= pick(d.api.HasSyevBatched(), libraryJacobiOrder, fallbackJacobiOrder):
		// Jacobi was our choice, not the user's, so where it stalls another method gets a turn.
		original := d.clone(a)
		d.syevj(e, verdicts)
		for i := range d.failures(verdicts) {
			d.assign(a.slice(i, 1), original.slice(i, 1), false)
			d.syevd(e, i, 1, verdicts)
		}
	case a.together() && d.api.HasSyevBatched():
		d.syevBatched(e, verdicts)
	default:
		d.syevd(e, 0, a.count, verdicts)
	}
	restore(e.w, backend.Whole)
	d.verify(verdicts, backend.ErrNoConvergence)
}

func (d *Device) threadJacobi(e hermitian) {
	const threads = 64 // few, because each takes many registers
	a := e.a
	failed := d.filled(8, 0xFF)
	k := instance{"jacobi", types[a.dtype].kernel, strconv.Itoa(a.n), strconv.FormatBool(e.vectors)}
	d.launchBlocks(k, ceilDiv(a.count, threads), threads, a.first, e.w.first, a.count, pick(e.tolerance > 0, e.tolerance, a.dtype.Eps()), e.sweeps, failed)
	var first [1]int64
	if download(d, first[:], failed); first[0] >= 0 {
		must(&backend.Error{Kind: backend.ErrNoConvergence, Batch: int(first[0]), Info: a.n + 1})
	}
}

func (d *Device) syevj(e hermitian, verdicts infos) {
	a, h := e.a, d.cusolver()
	settings := d.object(d.api.SyevjCreate, d.api.SyevjDestroy)
	must(d.api.SyevjSweeps(settings, e.sweeps))
	if e.tolerance > 0 {
		must(d.api.SyevjTolerance(settings, e.tolerance))
	}
	if !a.together() {
		work, size := d.elements(a.dtype, func(size *int32) error {
			return d.api.SyevjSize(a.prefix(), h, e.job(), nv.Lower, a.n, a.first, a.m, e.w.first, size, settings)
		})
		for i := range a.count {
			must(d.api.Syevj(a.prefix(), h, e.job(), nv.Lower, a.n, a.at(i), a.m, e.w.at(i), work, size, verdicts.at(i), settings))
		}
		return
	}
	for from, count := range d.chunks(a.count, a.chunkSize()) {
		work, size := d.elements(a.dtype, func(size *int32) error {
			return d.api.SyevjBatchedSize(a.prefix(), h, e.job(), nv.Lower, a.n, a.at(from), a.m, e.w.at(from), size, settings, count)
		})
		must(d.api.SyevjBatched(a.prefix(), h, e.job(), nv.Lower, a.n, a.at(from), a.m, e.w.at(from), work, size, verdicts.at(from), settings, count))
	}
}

func (d *Device) syevBatched(e hermitian, verdicts infos) {
	a := e.a
	h, p := d.generic()
	query := func(count int) func(device, host *int64) error {
		return func(device, host *int64) error {
			return d.api.SyevBatchedSize(h, p, e.job(), nv.Lower, a.n, a.data(), a.first, a.m, e.w.data(), e.w.first, a.data(), device, host, count)
		}
	}
	// The workspace can be many times the size of the matrices.
	size := a.chunkSize()
	for ; size > 1; size = ceilDiv(size, 2) {
		var device, host int64
		if must(query(size)(&device, &host)); device < min(math.MaxInt32, d.Bytes/8) {
			break
		}
	}
	for from, count := range d.chunks(a.count, size) {
		w := d.workspace(query(count))
		must(d.api.SyevBatched(h, p, e.job(), nv.Lower, a.n, a.data(), a.at(from), a.m, e.w.data(), e.w.at(from), a.data(),
			w.device, w.bytes, w.host, w.hostBytes, verdicts.at(from), count))
	}
}

// syevd solves count of the matrices, one after another.
func (d *Device) syevd(e hermitian, from, count int, verdicts infos) {
	defer d.release(len(d.scratch))
	a := e.a
	h, p := d.generic()
	w := d.workspace(func(device, host *int64) error {
		return d.api.SyevdSize(h, p, e.job(), nv.Lower, a.n, a.data(), a.first, a.m, e.w.data(), e.w.first, a.data(), device, host)
	})
	must(d.api.MemSet(verdicts.at(from), 0, 4*count, 0))
	for i := from; i < from+count; i++ {
		must(d.api.Syevd(h, p, e.job(), nv.Lower, a.n, a.data(), a.at(i), a.m, e.w.data(), e.w.at(i), a.data(), w.device, w.bytes, w.host, w.hostBytes, verdicts.at(i)))
	}
}

func (d *Device) eig(c *backend.Call) {
	if len(c.Out) == 4 {
		must(backend.ErrUnsupported) // cuSOLVER has right vectors only
	}
	a, values := d.stack(&c.Out[0]), d.stack(&c.Out[1])
	// Without vectors the routine still checks their arguments, so A stands in.
	job, v := nv.Enum(nv.NoVectors), a
	if len(c.Out) == 3 {
		if job, v = nv.Vectors, d.stack(&c.Out[2]); !a.dtype.IsComplex() {
			v = d.tempStack(a.dtype, a.count, a.n, a.n)
		}
	}
	restore := d.moderate(a, backend.Whole)
	h, p := d.generic()
	verdicts := d.infos(a.count)
	w := d.workspace(func(device, host *int64) error {
		return d.api.GeevSize(h, p, nv.NoVectors, job, a.n, a.data(), a.first, a.m, values.data(), values.first,
			a.data(), v.first, a.n, a.data(), v.first, a.n, a.data(), device, host)
	})
	for i := range a.count {
		must(d.api.Geev(h, p, nv.NoVectors, job, a.n, a.data(), a.at(i), a.m, values.data(), values.at(i),
			a.data(), v.at(i), a.n, a.data(), v.at(i), a.n, a.data(), w.device, w.bytes, w.host, w.hostBytes, verdicts.at(i)))
		if w.hostBytes > 0 { // this routine works partly on the host, and the next turn reuses its workspace
			must(d.api.Synchronize(0))
		}
	}
	d.verify(verdicts, backend.ErrNoConvergence)
	if job == nv.Vectors && !a.dtype.IsComplex() {
		d.launch(typed("unpack_pairs", a.dtype), v.size(), v, values.first, d.stack(&c.Out[2]))
	}
	restore(values, backend.Whole)
}
