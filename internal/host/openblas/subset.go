package openblas

import (
	"github.com/eigenpad/eigenpad/internal/host/dense"
	"github.com/eigenpad/eigenpad/internal/host/portable"
)

var (
	sytrd = declare("sytrd", "hetrd")
	ormtr = declare("ormtr", "unmtr")
)

// EighRange implements dense.Routines. OpenBLAS does the reduction, which is nearly all of the
// work. Our own code does the rest, since it checks the vectors and has a way to mend them.
func (r *Routines[T]) EighRange(a dense.Matrix[T], first int, w []float64, v dense.Matrix[T]) int {
	n := a.Rows
	scale := portable.ScaleLower(a)
	parts := r.values.Take(3 * n)
	d, e, tau := parts[:n], parts[n:2*n], parts[2*n:]
	must(r.withWork(func(work arg, size int) int { // A = Q T Qᴴ
		return r.call(sytrd, r.letter('L'), r.int(n), ptr(a.Data), r.int(a.Ld), ptr(d), ptr(e), ptr(tau),
			work, r.int(size), r.status())
	}))
	wide := r.realWork.Take(2 * n)
	r.readReals(wide[:n], d)
	r.readReals(wide[n:2*n-1], e)
	if info := portable.TridiagonalRange(wide[:n], wide[n:], first, w, v); info != 0 {
		return info
	}
	dense.Scal(1/scale, w)
	if v.Data == nil {
		return 0
	}
	return r.withWork(func(work arg, size int) int { // V = Q Z
		return r.call(ormtr, r.letter('L'), r.letter('L'), r.letter('N'), r.int(n), r.int(v.Cols),
			ptr(a.Data), r.int(a.Ld), ptr(tau), ptr(v.Data), r.int(v.Ld), work, r.int(size), r.status())
	})
}
