package main

// These kernels apply Householder's reflections H = I - τvvᴴ to one matrix in each lane, with the
// conventions of LAPACK's xLARFG. A lane with nothing to clear gets τ = 0.

// reflection is what reflector finds. H is the identity in the idle lanes.
type reflection struct {
	tau  element
	beta vector // the real number that Hᴴ leaves at the top of the column
	idle mask
}

// reflector turns the elements of column v after row top into those of a Householder vector that
// starts with 1. It does not store that 1.
func reflector(v, top, end integer) reflection {
	alpha := read(at(v, top))
	rest := zero()
	if isComplex() {
		addProduct(rest, alpha.im, alpha.im)
	}
	after(top, end, func(i integer) {
		x := read(at(v, i))
		addRealDot(rest, x, x)
	})
	idle := compare(rest, less, constant(safeSquare))
	beta := neg(signed(sqrt(plusProduct(rest, alpha.re, alpha.re)), alpha.re)) // β = ∓‖x‖
	gap := alpha
	gap.re = sub(alpha.re, beta)
	scale := oneElement().over(gap.re)
	if isComplex() {
		scale = gap.conj().over(gap.square())
	}
	scale = scale.except(idle)
	after(top, end, func(i integer) { update(at(v, i), scale.times) }) // v = x/(α - β)
	tau := gap.over(neg(beta)).except(idle)                            // τ = (β - α)/β
	return reflection{tau, choose(idle, alpha.re, beta), idle}
}

// reflect takes τ v vᴴ x from the column x, for the vector v that starts at row top.
func reflect(tau element, v, x, top, end integer) {
	s := read(at(x, top))
	after(top, end, func(i integer) { s.become(s.plusConjProduct(read(at(v, i)), read(at(x, i)))) })
	s = s.times(tau) // s = τ vᴴx
	write(at(x, top), read(at(x, top)).minus(s))
	after(top, end, func(i integer) { write(at(x, i), read(at(x, i)).minusProduct(s, read(at(v, i)))) })
}

// triangularise is the QR factorisation (Golub and Van Loan, Matrix Computations, section 5.2).
// Each step clears a column below the diagonal, and applies Hᴴ to all the later ones.
func triangularise() {
	a := stackParam()
	end := a.end("cols")
	unreliable := noLanes()
	v := copyOf(a.first)
	upward(imm(0), elementsParam("steps"), func(k integer) {
		toClear := zero()
		if isComplex() {
			set(toClear, abs(read(at(v, k)).im))
		}
		after(k, a.height, func(i integer) { set(toClear, add(toClear, read(at(v, i)).abs1())) })
		h := reflector(v, k, a.height)
		include(unreliable, without(h.idle, isZero(toClear))) // the squares were too small
		adjoint := h.tau.conj()
		columns(plus(v, a.height), end, a.height, func(x integer) { reflect(adjoint, v, x, k, a.height) })
		write(at(v, k), fromReal(h.beta))
		after(k, a.height, func(i integer) { write(at(v, i), zeroElement()) })
		advance(v, a.height)
	})
	result("ret", bitsOf(unreliable))
}

// reflections returns the row at which a reduction to tridiagonal form stops. A complex matrix takes
// one more step, which makes its last subdiagonal element real.
func (a stack) reflections() integer { return minus(a.height, elements(3-on.parts)) }

// tridiagonalise is Householder's reduction (Golub and Van Loan, section 8.3.1).
// Step k applies H on both sides, as HᴴAH = A - vpᴴ - pvᴴ.
func tridiagonalise() {
	a, d, e, p := stackParam(), param("d"), param("e"), param("work")
	a.diagonal(func(k, v integer) {
		set(at(d), at(v, k))
		set(at(e), zero())
		top := plus(k, elements(1))
		when(top, less, a.height, func() { set(at(e), at(v, top)) })
		when(k, less, a.reflections(), func() {
			h := reflector(v, top, a.height)
			write(at(v, top), oneElement())
			set(at(e), h.beta)
			write(at(param("tau"), k), h.tau)

			pv := a.hermitianProduct(k, v, h.tau, p)
			half := mul(pv, constant(0.5))
			after(k, a.height, func(i integer) {
				write(at(p, i), read(at(p, i)).withScaled(half, read(at(v, i)), minusProduct)) // p -= ½ τ (pᴴv) v
			})
			a.later(k, v, func(j, col integer) {
				vj, pj := read(at(v, j)), read(at(p, j))
				upward(j, a.height, func(i integer) {
					x := read(at(col, i)).minusConjProduct(pj, read(at(v, i))) // A[i,j] -= v[i] conj(p[j])
					write(at(col, i), x.minusConjProduct(vj, read(at(p, i))))  // A[i,j] -= p[i] conj(v[j])
				})
			})
		})
		advance(d, vectors(1))
		advance(e, vectors(1))
	})
}

// hermitianProduct sets p = τ A v for the rows and columns after k, from the lower triangle.
// It returns τ pᴴv, which is real.
func (a stack) hermitianProduct(k, v integer, tau element, p integer) vector {
	form := zero() // vᴴ A v
	after(k, a.height, func(i integer) { write(at(p, i), zeroElement()) })
	a.later(k, v, func(j, col integer) {
		vj := read(at(v, j))
		sum := read(at(p, j)).withScaled(load(at(col, j)), vj, plusProduct)
		after(j, a.height, func(i integer) {
			x := read(at(col, i))
			sum.become(sum.plusConjProduct(x, read(at(v, i))))
			write(at(p, i), read(at(p, i)).plusProduct(x, vj))
		})
		addRealDot(form, sum, vj)
		write(at(p, j), sum.times(tau))
	})
	return mul(form, tau.square())
}

// formQ works backwards, and builds each column from the reflector stored before it.
func formQ() {
	a := stackParam()
	col := a.end("n")
	downward(imm(0), a.height, func(k integer) {
		retreat(col, a.height)
		// The column starts as the identity's, and so does the row.
		write(at(col, k), oneElement())
		a.later(k, col, func(j, other integer) {
			write(at(col, j), zeroElement())
			write(at(other, k), zeroElement())
		})
		block(func(done label) {
			jumpIf(k, equal, imm(0), done)
			jumpIf(k, notAtMost, a.reflections(), done)
			v := minus(col, a.height)
			tau := read(next(at(param("tau"), k), -1))
			a.later(k, col, func(_, other integer) { reflect(tau, v, other, k, a.height) })
			// Column k is H eₖ = eₖ - τ v.
			write(at(col, k), oneElement().minus(tau))
			minusTau := tau.negated()
			after(k, a.height, func(i integer) { write(at(col, i), minusTau.times(read(at(v, i)))) })
		})
	})
}
