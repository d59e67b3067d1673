package host

import (
	"github.com/eigenpad/eigenpad/internal/backend"
	"github.com/eigenpad/eigenpad/internal/host/dense"
	"github.com/eigenpad/eigenpad/internal/host/simd"
)

// addVectors puts the vector kernels, if there are any, ahead of a real dtype's plain ones.
func addVectors[R dense.Real](set *kernelSet) {
	k := simd.For[R]()
	if k == nil {
		return
	}
	unaries := [backend.NumFns]func(int, *R, *R){
		backend.Neg: k.Neg, backend.Abs: k.Abs, backend.Sign: k.Sign, backend.Sqrt: k.Sqrt,
		backend.Floor: k.Floor, backend.Ceil: k.Ceil, backend.Round: k.Round,
		backend.Exp: k.Exp, backend.Expm1: k.Expm1, backend.Erf: k.Erf,
		backend.Sinh: k.Sinh, backend.Cosh: k.Cosh, backend.Tanh: k.Tanh, backend.Asinh: k.Asinh,
		backend.Log: k.Log, backend.Log2: k.Log2, backend.Log10: k.Log10, backend.Log1p: k.Log1p,
		backend.Sin: k.Sin, backend.Cos: k.Cos, backend.Tan: k.Tan,
		backend.Asin: k.Asin, backend.Acos: k.Acos, backend.Atan: k.Atan,
	}
	operators := [backend.NumFns]vectorFunction[R]{backend.Pow: k.Pow, backend.Atan2: k.Atan2, backend.Mod: k.Mod}
	arithmetic := [backend.NumFns]vectorFunction[R]{
		backend.Add: k.Add, backend.Sub: k.Sub, backend.Mul: k.Mul, backend.Div: k.Div,
		backend.Maximum: k.Maximum, backend.Minimum: k.Minimum,
	}
	for fn := range set.fns {
		switch {
		case unaries[fn] != nil || operators[fn] != nil:
			set.fns[fn] = (&vectorMap[R]{unaries[fn], operators[fn]}).run
		case arithmetic[fn] != nil:
			set.fns[fn] = vectorBinary(arithmetic[fn], set.fns[fn])
		}
	}
	if !simd.Complete {
		return
	}
	set.fns[backend.Max] = reduction(inPieces(vectorFold(k.Maximum, greatest[R]), greatest[R]))
	set.fns[backend.Min] = reduction(inPieces(vectorFold(k.Minimum, least[R]), least[R]))
	set.sumRows = func(r runs) {
		out, o, _ := open[R](&r.operands[0])
		x, i, _ := open[R](&r.operands[1])
		addRows(k, out[o:o+r.n], dense.Run[R]{Data: x, Start: i, Step: r.depthStep, N: r.depth})
	}
}

// vectorMap is a kernel of one operand or of two. It serves every stride, so that an element's
// digits do not depend on where it lies.
type vectorMap[R dense.Real] struct {
	unary  func(n int, out, x *R)
	binary vectorFunction[R]
}

func (f *vectorMap[R]) run(r runs) {
	count := 3 // of operands
	if f.binary == nil {
		count = 2
		out, o, do := open[R](&r.operands[0])
		if x, i, di := open[R](&r.operands[1]); do == 1 && di == 1 || r.n == 1 {
			f.unary(r.n, &out[o], &x[i])
			return
		}
	}
	var firsts [3]*R
	var steps [3]int
	scratch := dense.Borrow()
	defer scratch.Return()
	room := dense.Aligned[R](scratch, count*r.n) // for those that the kernel cannot reach where they are
	for k := range count {
		data, start, step := open[R](&r.operands[k])
		firsts[k], steps[k] = &data[start], step
		if step == 1 || step == 0 && k > 0 && f.binary != nil {
			continue
		}
		firsts[k], steps[k] = &room[k*r.n], 1
		if k > 0 {
			collect(room[k*r.n:][:r.n], &r.operands[k])
		}
	}
	if f.binary == nil {
		f.unary(r.n, firsts[0], firsts[1])
	} else {
		f.binary(r.n, firsts[0], firsts[1], steps[1], firsts[2], steps[2])
	}
	if r.operands[0].step != 1 {
		distribute(&r.operands[0], room[:r.n])
	}
}

// collect copies the elements of a track to adjacent places, and distribute copies them back.
func collect[E any](adjacent []E, l *track) {
	x, i, step := open[E](l)
	for k := range adjacent {
		adjacent[k] = x[i+k*step]
	}
}

func distribute[E any](l *track, adjacent []E) {
	out, o, step := open[E](l)
	for k, y := range adjacent {
		out[o+k*step] = y
	}
}

type vectorFunction[R any] = func(n int, out, x *R, xStep int, y *R, yStep int)

func vectorBinary[R dense.Real](f vectorFunction[R], plain kernel) kernel {
	return func(r runs) {
		// Each input is adjacent or constant, and not both are constant.
		if r.n < dense.Long || r.operands[0].step != 1 || r.operands[1].step|r.operands[2].step != 1 {
			plain(r)
			return
		}
		out, o, _ := open[R](&r.operands[0])
		x, i, di := open[R](&r.operands[1])
		y, j, dj := open[R](&r.operands[2])
		f(r.n, &out[o], &x[i], di, &y[j], dj)
	}
}

// vectorFold folds a run onto one row, and gives that to the plain fold.
func vectorFold[R dense.Real](f vectorFunction[R], plain func(dense.Run[R]) R) func(dense.Run[R]) R {
	const width = 128
	return func(x dense.Run[R]) R {
		if x.Step != 1 || x.N < 2*width {
			return plain(x)
		}
		scratch := dense.Borrow()
		defer scratch.Return()
		row := dense.Aligned[R](scratch, width)
		for i := copy(row, x.Data[x.Start:]); i < x.N; i += width {
			f(min(width, x.N-i), &row[0], &row[0], 1, &x.Data[x.Start+i], 1)
		}
		return plain(dense.Run[R]{Data: row, Step: 1, N: width})
	}
}

// addRows sums, pairwise, the rows that start at the elements of a run.
func addRows[R dense.Real](k *simd.Kernels[R], out []R, rows dense.Run[R]) {
	if rows.N > dense.PairwiseLeaf/2 {
		upper, lower := rows.Halves()
		rest := make([]R, len(out))
		addRows(k, out, upper)
		addRows(k, rest, lower)
		k.Add(len(out), &out[0], &out[0], 1, &rest[0], 1)
		return
	}
	clear(out)
	for i := range rows.N {
		k.Add(len(out), &out[0], &out[0], 1, &rows.Data[rows.Start+i*rows.Step], 1)
	}
}
