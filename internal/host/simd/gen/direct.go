package main

// These kernels factor one matrix in each lane. They round as package portable's loops do, and
// in their order, so a real matrix gets the same digits, and the same exact zeros, on either path.

// stack is the lane matrices of parameters a and n. Rows are counted in bytes.
type stack struct{ first, height integer }

func stackParam() stack { return stack{first: param("a"), height: elementsParam("n")} }

// end is the address after the columns that a parameter counts.
func (a stack) end(cols string) integer { return advance(times(a.height, param(cols)), a.first) }

// diagonal visits each k, with column k.
func (a stack) diagonal(body func(k, col integer)) {
	col := copyOf(a.first)
	upward(imm(0), a.height, func(k integer) {
		body(k, col)
		advance(col, a.height)
	})
}

// later visits each j > k, with column j, given column k.
func (a stack) later(k, col integer, body func(j, other integer)) {
	other := copyOf(col)
	after(k, a.height, func(j integer) { body(j, advance(other, a.height)) })
}

// update changes the element at m.
func update(m memory, change func(element) element) { write(m, change(read(m))) }

// deduct subtracts x y from the element at m. Go's compiler fuses the two steps on arm64 alone.
func deduct(m memory, x, y element) {
	update(m, func(z element) element {
		switch {
		case isComplex():
			re := sub(mul(x.re, y.re), mul(x.im, y.im))
			im := add(mul(x.re, y.im), mul(x.im, y.re))
			return z.minus(element{re, im})
		case on.architecture == "arm64":
			return z.minusProduct(x, y)
		}
		return z.minus(x.times(y))
	})
}

// swapIn exchanges the elements at x and y in the lanes of m.
func swapIn(m mask, x, y memory) {
	for k := range on.parts {
		p, q := load(shifted(x, k)), load(shifted(y, k))
		set(shifted(x, k), choose(m, q, p))
		set(shifted(y, k), choose(m, p, q))
	}
}

// bringForward finds in each lane the first of list[k:end] whose key is the best,
// and has exchange swap it with k.
func bringForward(
	list, k, end integer, key func(element) vector, better func(vector, value) vector, exchange func(i integer, m mask),
) {
	own := key(read(at(list, k)))
	best := load(own)
	after(k, end, func(i integer) { set(best, better(key(read(at(list, i))), best)) })
	taken := compare(own, equal, best)
	after(k, end, func(i integer) {
		m := without(compare(key(read(at(list, i))), equal, best), taken)
		ifAny(m, func() {
			include(taken, m)
			exchange(i, m)
		})
	})
}

func identity() {
	a, step := stackParam(), elementsParam("step")
	upward(imm(0), a.height, func(k integer) {
		upward(imm(0), a.height, func(i integer) { write(at(a.first, i), zeroElement()) })
		set(at(a.first, k), constant(1))
		advance(a.first, step)
	})
}

// norm1 is ‖A‖₁ = max over j of Σ |A[i,j]|.
func norm1() {
	a := stackParam()
	most := zero()
	zeroOrNaN := zero() // x - x is NaN unless x is finite
	columns(a.first, a.end("cols"), a.height, func(col integer) {
		sum := zero()
		upward(imm(0), a.height, func(i integer) { set(sum, add(sum, read(at(col, i)).modulus())) })
		set(most, larger(most, sum))
		set(zeroOrNaN, add(zeroOrNaN, sub(sum, sum)))
	})
	set(at(param("norm")), add(most, zeroOrNaN))
}

// nonzero returns z with 1 in place of 0, and the lanes that had 0.
func nonzero(z element) (element, mask) {
	wasZero := isZero(z.abs1())
	z.re = choose(wasZero, constant(1), z.re)
	return z, wasZero
}

// eliminate is Gaussian elimination with partial pivoting. Each lane exchanges its own rows.
func eliminate() {
	a := stackParam()
	sign := load(constant(1))
	end := a.end("cols")
	a.diagonal(func(k, col integer) {
		bringForward(col, k, a.height, element.abs1, larger, func(i integer, m mask) {
			set(sign, choose(m, neg(sign), sign))
			columns(col, end, a.height, func(other integer) { swapIn(m, at(other, k), at(other, i)) })
		})
		when(plus(k, elements(1)), notEqual, a.height, func() {
			pivot, _ := nonzero(read(at(col, k))) // a column that is zero stays so
			overPivot := pivot.divider()
			after(k, a.height, func(i integer) { update(at(col, i), overPivot) }) // L[i,k] = A[i,k] / A[k,k]
			columns(plus(col, a.height), end, a.height, func(other integer) {
				u := read(at(other, k))
				after(k, a.height, func(i integer) {
					deduct(at(other, i), read(at(col, i)), u) // A[i,j] -= L[i,k] A[k,j]
				})
			})
		})
	})
	write(at(param("sign")), fromReal(sign))
}

// backSubstitute solves U x = b for each column b after the first n.
func backSubstitute() {
	a := stackParam()
	sides, end := a.end("n"), a.end("cols")
	col := copyOf(sides)
	downward(imm(0), a.height, func(k integer) {
		overPivot := read(at(retreat(col, a.height), k)).divider()
		columns(sides, end, a.height, func(b integer) {
			x := overPivot(read(at(b, k))) // x[k] = b[k] / U[k,k]
			write(at(b, k), x)
			upward(imm(0), k, func(i integer) { deduct(at(b, i), x, read(at(col, i))) }) // b[i] -= U[i,k] x[k]
		})
	})
}

// inverseBound is Σ y[j] >= ‖U⁻¹‖₁, where y[j] = (1 + Σ |U[i,j]| y[i]) / |U[j,j]| over i < j (Higham,
// Accuracy and Stability of Numerical Algorithms, chapter 8).
func inverseBound() {
	a, y := stackParam(), param("work")
	bound := zero()
	a.diagonal(func(j, col integer) {
		sum := load(constant(1))
		upward(imm(0), j, func(i integer) { addProduct(sum, read(at(col, i)).abs1(), at(y, i)) })
		yj := div(sum, read(at(col, j)).largerPart())
		set(at(y, j), yj)
		set(bound, add(bound, yj))
	})
	set(at(param("bound")), bound)
}

// determinant is det A = sign · ∏ U[k,k].
func determinant() {
	a, sign := stackParam(), param("sign")
	product := read(at(sign))
	singular, unreliable := noLanes(), noLanes()
	a.diagonal(func(k, col integer) {
		pivot, wasZero := nonzero(read(at(col, k)))
		include(singular, wasZero)
		// A multiplier is a ratio of two rows, so it may have underflowed if their pivots' squares would.
		size := pivot.abs1()
		include(unreliable, compare(size, less, constant(byPrecision(0x1p-56, 0x1p-500))))
		include(unreliable, above(size, constant(byPrecision(0x1p56, 0x1p500))))
		product.become(product.times(pivot))
		include(unreliable, compare(product.abs1(), less, constant(byPrecision(0x1p-126, 0x1p-1022))))
	})
	include(unreliable, notFinite(product.abs1()))
	write(at(sign), product.except(singular))
	result("ret", bitsOf(unreliable))
}

// asymmetric finds the lanes in which |A[j,k] - conj(A[k,j])| > tol (|A[j,k]| + |A[k,k]| + |A[j,j]|).
func asymmetric() {
	a := stackParam()
	tol := broadcastParam("tol")
	failed := noLanes()
	a.diagonal(func(k, col integer) {
		corner := read(at(col, k)).abs1()
		test := func(j, other integer) {
			x := read(at(col, j))
			near := add(add(x.abs1(), corner), read(at(other, j)).abs1())
			gap := x.minus(read(at(other, k)).conj()).abs1()
			allowed := smaller(largestFinite(), mul(tol, near)) // if infinite, it would pass an infinite element
			include(failed, compare(gap, notAtMost, allowed))
		}
		if isComplex() {
			test(k, col)
		}
		a.later(k, col, test)
	})
	result("ret", bitsOf(failed))
}

// cholesky is A = L Lᴴ, by the outer-product algorithm (Golub and Van Loan, Matrix
// Computations, section 4.2).
func cholesky() {
	a := stackParam()
	unreliable := noLanes()
	a.diagonal(func(k, col integer) {
		corner := read(at(col, k))
		// Below this floor, the products that made the square may have lost digits to underflow.
		include(unreliable, notAbove(corner.re, constant(byPrecision(0x1p-100, 0x1p-960))))
		include(unreliable, notFinite(corner.abs1()))
		root := sqrt(corner.re) // L[k,k] = √A[k,k]
		write(at(col, k), fromReal(root))
		after(k, a.height, func(i integer) {
			write(at(col, i), read(at(col, i)).over(root)) // L[i,k] = A[i,k] / L[k,k]
		})
		a.later(k, col, func(j, other integer) {
			l := read(at(col, j)).conj()
			write(at(other, k), zeroElement())
			upward(j, a.height, func(i integer) {
				deduct(at(other, i), l, read(at(col, i))) // A[i,j] -= L[i,k] conj(L[j,k])
			})
		})
	})
	result("ret", bitsOf(unreliable))
}
