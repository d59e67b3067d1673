package main

// These kernels find the eigenvalues and eigenvectors of one complex matrix in each lane (Golub
// and Van Loan, Matrix Computations, sections 7.4 to 7.6). They do not scale it, so products of
// four elements must be in range.

// similar is the lane matrices of parameters a, n and rows. Any rows after the first n belong to
// Z, which takes the rotations of the columns. Places are counted in bytes.
type similar struct{ first, height, step integer }

func similarParam() similar { return similar{param("a"), elementsParam("n"), elementsParam("rows")} }

// column returns the column of the diagonal element in row k.
func (a similar) column(k integer) integer { return advance(times(k, param("rows")), a.first) }

// imbalanced finds the lanes in which a row and its column, without the diagonal, differ
// much in size. Such a matrix loses digits unless it is balanced first.
func imbalanced() {
	const mostRatio = 32
	a := similarParam()
	failed := noLanes()
	upward(imm(0), a.height, func(k integer) {
		own := a.column(k)
		inRow, inColumn := zero(), zero()
		upward(imm(0), a.height, func(i integer) {
			when(i, notEqual, k, func() {
				set(inRow, add(inRow, read(at(a.column(i), k)).abs1()))
				set(inColumn, add(inColumn, read(at(own, i)).abs1()))
			})
		})
		include(failed, notAbove(mul(smaller(inRow, inColumn), constant(mostRatio)), larger(inRow, inColumn)))
	})
	result("ret", bitsOf(failed))
}

// rotate applies to rows k and k+1 the rotation G that takes (x, y) to (r, 0), from a column on, and then
// Gᴴ to the columns k and k+1. G is the identity where y is zero.
func (a similar) rotate(k, from integer, x, y element, unreliable mask) {
	idle := isZero(y.abs1())
	square := add(x.square(), y.square())
	include(unreliable, without(notAbove(square, constant(safeSquare)), idle))
	inverse := div(constant(1), sqrt(square))
	c := chooseElement(idle, oneElement(), x.scaled(inverse))
	s := y.scaled(inverse).except(idle)
	columns(from, a.column(a.height), a.step, func(col integer) {
		upper := at(col, k)
		p, q := read(upper), read(next(upper, 1))
		write(upper, c.conjTimes(p).plusConjProduct(s, q))
		write(next(upper, 1), c.times(q).minusProduct(s, p))
	})
	left := a.column(k)
	right := plus(left, a.step)
	upward(imm(0), a.step, func(i integer) {
		p, q := read(at(left, i)), read(at(right, i))
		write(at(left, i), c.times(p).plusProduct(s, q))
		write(at(right, i), c.conjTimes(q).minusConjProduct(s, p))
	})
}

// schur is A = Z T Zᴴ, by a reduction to Hessenberg form and the QR iteration with single shifts.
func schur() {
	a := similarParam()
	last := minus(a.height, elements(1))
	unreliable := noLanes()
	upward(imm(0), last, func(j integer) {
		col := a.column(j)
		downward(plus(j, elements(1)), last, func(k integer) {
			a.rotate(k, col, read(at(col, k)), read(next(at(col, k), 1)), unreliable)
			write(next(at(col, k), 1), zeroElement())
		})
	})
	sweepsLeft := plus(times(param("n"), imm(6)), imm(10))
	block(func(done label) {
		loop(func(again label) {
			bottom, open, shift := a.deflate(last)
			jumpIf(anyOf(without(open, unreliable)), equal, imm(0), done)
			when(retreat(sweepsLeft, imm(1)), less, imm(0), func() { include(unreliable, open) })
			a.sweep(bottom, shift, unreliable)
			jumpIf(sweepsLeft, notLess, imm(0), again)
		})
	})
	result("ret", bitsOf(unreliable))
}

// deflate zeroes each subdiagonal element that is small beside the diagonal, and hardly moves the
// eigenvalue below it (Ahues and Tisseur, LAPACK Working Note 122). It returns the last row
// that has one left in any lane, the lanes with any left, and the shift for their last.
func (a similar) deflate(last integer) (bottom integer, open mask, shift element) {
	bottom, open = copyOf(imm(0)), noLanes()
	// These describe each lane's last 2×2 that is not yet triangular.
	corner, gap, product := zeroElement(), oneElement(), zeroElement()
	upward(imm(0), last, func(k integer) {
		left := at(a.column(k), k)
		right := at(plus(a.column(k), a.step), k)
		upper, sub, super, lower := read(left), read(next(left, 1)), read(right), read(next(right, 1))
		difference := upper.minus(lower)
		size := mul(sub.abs1(), constant(1/eps))
		live := above(size, add(upper.abs1(), lower.abs1()))
		include(live, above(mul(size, super.abs1()), mul(lower.abs1(), difference.abs1())))
		write(next(left, 1), sub.each(func(part vector) vector { return only(live, part) }))
		corner.become(chooseElement(live, lower, corner))
		gap.become(chooseElement(live, difference, gap))
		product.become(chooseElement(live, sub.times(super), product))
		include(open, live)
		ifAny(live, func() { assign(bottom, plus(k, elements(1))) })
	})
	// With δ = gap/2, Wilkinson's shift is corner - product/(δ ± √(δ² + product)).
	half := gap.scaled(constant(0.5))
	root := complexRoot(product.plusProduct(half, half))
	agreement := addRealDot(zero(), half, root)
	sum, _ := nonzero(half.plus(root.each(func(part vector) vector { return signed(part, agreement) })))
	return bottom, open, corner.minus(sum.conjTimes(product).over(sum.square()))
}

// complexRoot returns a square root of z.
func complexRoot(z element) element {
	long := sqrt(mul(add(z.modulus(), abs(z.re)), constant(0.5)))
	short := except(isZero(long), div(z.im, add(long, long)))
	negative := compare(z.re, less, zero())
	return element{choose(negative, short, long), choose(negative, long, short)}
}

// sweep is one implicit QR step on every block of a lane above a row, with that lane's shift.
func (a similar) sweep(bottom integer, shift element, unreliable mask) {
	starts := compare(zero(), equal, zero()) // the lanes in which a block starts at row k
	previous := copyOf(a.first)
	upward(imm(0), bottom, func(k integer) {
		col := a.column(k)
		diagonal, bulge := at(col, k), next(at(previous, k), 1)
		sub := read(next(diagonal, 1))
		x := chooseElement(starts, read(diagonal).minus(shift), read(at(previous, k)))
		y := chooseElement(starts, sub, read(bulge))
		// Where the subdiagonal element and the bulge are zero, a block ends, and the rotation is the identity.
		set(starts, isZero(add(sub.abs1(), y.abs1())))
		a.rotate(k, previous, x, y, unreliable)
		when(k, notEqual, imm(0), func() { write(bulge, zeroElement()) })
		assign(previous, col)
	})
}

// eigenvectors sets each column of v to Z x, where (T - λI) x = 0 is solved by back substitution
// from x[k] = 1. The eigenvalues must be well apart.
func eigenvectors() {
	height := elementsParam("n")
	step := plus(height, height)
	first, v, x := param("a"), param("v"), param("work")
	own := copyOf(first)
	upward(imm(0), height, func(k integer) {
		lambda := read(at(own, k))
		upward(imm(0), k, func(i integer) { write(at(x, i), read(at(own, i))) })
		z := plus(own, height)
		upward(imm(0), height, func(i integer) { write(at(v, i), read(at(z, i))) })
		col := copyOf(own)
		downward(imm(0), k, func(j integer) {
			gap := lambda.minus(read(at(retreat(col, step), j)))
			xj := gap.conjTimes(read(at(x, j))).over(gap.square()) // x[j] = Σ T[j,i] x[i] / (λ - T[j,j])
			addMultiple := func(to, from, end integer) {
				upward(imm(0), end, func(i integer) {
					write(at(to, i), read(at(to, i)).plusProduct(xj, read(at(from, i))))
				})
			}
			addMultiple(x, col, j)
			addMultiple(v, plus(col, height), height)
		})
		standardise(v, height)
		advance(own, step)
		advance(v, height)
	})
}

// standardise gives a column norm 1 and a real, positive largest element.
func standardise(v, height integer) {
	sum, most, largest := zero(), zero(), zeroElement()
	upward(imm(0), height, func(i integer) {
		x := read(at(v, i))
		square := x.square()
		set(sum, add(sum, square))
		largest.become(chooseElement(above(square, most), x, largest))
		set(most, larger(square, most))
	})
	factor := largest.conj().over(mul(sqrt(most), sqrt(sum)))
	upward(imm(0), height, func(i integer) {
		x := read(at(v, i))
		y := factor.times(x)
		y.im = except(isZero(x.minus(largest).abs1()), y.im)
		write(at(v, i), y)
	})
}
