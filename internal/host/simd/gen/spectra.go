package main

// These kernels find the spectrum of one matrix in each lane. A lane with nothing
// to do gets exact identities, so no result depends on its neighbours.

const (
	eps = 0x1p-52
	// normalSize is the size to which normalise brings a matrix. Products of four
	// elements then have room above, and much more below.
	normalSize = 0x1p200
	// safeSquare is a sum of squares that has lost nothing to underflow.
	safeSquare = 0x1p-900
	// safeLength is the same for a squared length, two of which are multiplied.
	safeLength = 0x1p-440
)

// normalise multiplies a by normalSize/power, where power is its largest element rounded
// down to a power of two.
func normalise() {
	a, size := param("a"), vectorsParam("count")
	most := zero()
	upward(imm(0), size, func(i integer) { set(most, larger(abs(load(at(a, i))), most)) })
	// The bits of infinity are those of the exponent.
	power := choose(isZero(most), constant(1), bitAnd(most, infinity()))
	set(at(param("scale")), power)
	// The factor comes in two parts, since it might overflow. A fixed pair might flush
	// the small elements on the way.
	first := smaller(div(constant(normalSize), power), constant(0x1p1000))
	second := div(div(constant(normalSize), first), power)
	sum := zero() // is finite only if every element is
	upward(imm(0), size, func(i integer) {
		x := mul(mul(first, at(a, i)), second)
		set(at(a, i), x)
		set(sum, add(sum, x))
	})
	result("ret", bitsOf(notFinite(sum)))
}

// tridiagonal is the matrices of diagonalise, with diagonal d and subdiagonal e. Last is the place of d's last element.
type tridiagonal struct{ d, e, last integer }

// diagonalise is the implicit QL iteration (Golub and Van Loan, Matrix Computations, section 8.3).
// Each sweep turns T into GᵀT G, which is nearer to diagonal, and Z into Z G.
func diagonalise() {
	t := tridiagonal{param("d"), param("e"), minus(vectorsParam("n"), vectors(1))}
	unreliable := noLanes()
	sweepsLeft := plus(times(param("n"), imm(4)), imm(10))
	block(func(done label) {
		loop(func(again label) {
			top, open, shift := t.deflate()
			jumpIf(anyOf(without(open, unreliable)), equal, imm(0), done)
			when(retreat(sweepsLeft, imm(1)), less, imm(0), func() { include(unreliable, open) })
			t.sweep(top, shift, unreliable)
			jumpIf(sweepsLeft, notLess, imm(0), again)
		})
	})
	result("ret", bitsOf(unreliable))
}

// deflate zeroes each e[i] with e[i]² <= (eps/2)² |d[i] d[i+1]|. Comparing e with its
// neighbours, and not with the whole matrix, keeps the digits of small eigenvalues.
// It returns the first place that is left in any lane, the lanes with any left, and the shift for their first.
func (t tridiagonal) deflate() (top integer, open mask, shift vector) {
	top, open = copyOf(t.last), noLanes()
	d0, d1, e0 := zero(), zero(), load(constant(1)) // each lane's first 2×2 that is not yet diagonal
	downward(imm(0), t.last, func(i integer) {
		here, below := load(at(t.d, i)), load(shifted(at(t.d, i), 1))
		off := load(at(t.e, i))
		floor := constant(0x1p-1000 * normalSize * normalSize)
		limit := plusProduct(floor, abs(mul(here, below)), constant(eps*eps/4))
		live := above(mul(off, off), limit)
		set(at(t.e, i), only(live, off))
		set(d0, choose(live, here, d0))
		set(d1, choose(live, below, d1))
		set(e0, choose(live, off, e0))
		include(open, live)
		ifAny(live, func() { assign(top, i) })
	})
	// With δ = (d1 - d0)/2, Wilkinson's shift is d0 - e0²/(δ ± √(δ² + e0²)).
	half := mul(sub(d1, d0), constant(0.5))
	square := mul(e0, e0)
	root := signed(sqrt(plusProduct(square, half, half)), half)
	return top, open, sub(d0, div(square, add(half, root)))
}

// rotateColumns multiplies [x y] by [c s; -conj(s) c].
func rotateColumns(x, y, rows integer, c vector, s element) {
	upward(imm(0), rows, func(k integer) {
		first, second := at(x, k), at(y, k)
		p, q := read(first), read(second)
		write(first, p.scaled(c).minusConjProduct(s, q))
		write(second, q.scaled(c).plusProduct(s, p))
	})
}

// sweep is one implicit QL step on every block of a lane, with that lane's shift.
// It follows sweepQL in package portable, which explains the steps.
func (t tridiagonal) sweep(top integer, shift vector, unreliable mask) {
	d, e := t.d, t.e
	rows := vectorsParam("rows")
	col := advance(times(t.last, param("rows")), param("z"))
	c, s := load(constant(1)), load(constant(1))
	moved := zero()
	lead := sub(load(at(d, t.last)), shift)
	// An exact zero in e separates two blocks, and stays.
	replace := func(place memory, with vector) { set(place, except(isZero(load(place)), with)) }
	downward(top, t.last, func(i integer) {
		split := isZero(load(at(e, i)))
		bulge, off := mul(s, at(e, i)), mul(c, at(e, i))
		square := addProduct(mul(bulge, bulge), lead, lead)
		include(unreliable, without(compare(square, less, constant(safeSquare)), split))
		r := sqrt(square) // (c, s) = (lead, bulge)/r
		replace(shifted(at(e, i), 1), choose(split, lead, r))
		set(s, except(split, div(bulge, r)))
		set(c, choose(split, constant(1), div(lead, r)))
		below := sub(load(shifted(at(d, i), 1)), moved)
		t := addProduct(mul(sub(load(at(d, i)), below), s), c, add(off, off)) // t = (d[i] - below) s + 2 c off
		set(moved, mul(s, t))
		set(shifted(at(d, i), 1), add(below, moved))
		restart := sub(load(at(d, i)), shift)                          // the lead of a new block
		set(lead, choose(split, restart, plusProduct(neg(off), c, t))) // lead = c t - off
		following := copyOf(col)
		rotateColumns(retreat(col, rows), following, rows, c, fromReal(s))
		set(s, choose(split, constant(1), s))
	})
	set(at(d, top), sub(load(at(d, top)), moved))
	replace(at(e, top), lead)
}

// orthogonalise is one sweep of the one-sided Jacobi method (Hestenes, J. SIAM 6, 1958):
// each pair of columns x and y is rotated until xᴴy = 0.
func orthogonalise() {
	m, rows := elementsParam("m"), elementsParam("rows")
	busy := noLanes()
	end := advance(times(rows, param("n")), param("a"))
	columns(param("a"), end, rows, func(x integer) {
		columns(plus(x, rows), end, rows, func(y integer) {
			xx, yy, xy := zero(), zero(), zeroElement()
			upward(imm(0), m, func(i integer) {
				p, q := read(at(x, i)), read(at(y, i))
				addRealDot(xx, p, p)
				addRealDot(yy, q, q)
				xy.become(xy.plusConjProduct(p, q))
			})
			tol := broadcastParam("tol")
			square := xy.square()
			skew := above(square, mul(mul(tol, tol), mul(xx, yy))) // |xᴴy| > tol ‖x‖ ‖y‖
			skew = without(skew, compare(smaller(xx, yy), less, constant(safeLength)))
			ifAny(skew, func() {
				include(busy, skew)
				half := mul(sub(yy, xx), constant(0.5))
				root := sqrt(plusProduct(square, half, half))
				// (c, s) lies along (half ± root, xy).
				along := add(abs(half), root)
				length := sqrt(plusProduct(square, along, along))
				c := choose(skew, div(along, length), constant(1))
				s := xy.over(signed(length, half)).each(func(part vector) vector { return only(skew, part) })
				rotateColumns(x, y, rows, c, s)
			})
		})
	})
	result("ret", bitsOf(busy))
}

// lengths splits each orthogonal column into its length s[j] and the unit vector U[:, j].
func lengths() {
	col := param("a")
	m, rows := vectorsParam("m"), vectorsParam("rows")
	s := param("s")
	unreliable := noLanes()
	upward(imm(0), vectorsParam("n"), func(j integer) {
		square := zero()
		upward(imm(0), m, func(i integer) {
			x := load(at(col, i))
			addProduct(square, x, x)
		})
		include(unreliable, notAbove(square, constant(safeLength)))
		length := sqrt(square)
		set(at(s, j), length)
		upward(imm(0), m, func(i integer) { set(at(col, i), div(load(at(col, i)), length)) })
		advance(col, rows)
	})
	result("ret", bitsOf(unreliable))
}

// sortColumns is a selection sort, in which each lane makes its own exchanges.
func sortColumns() {
	w, n := param("w"), vectorsParam("n")
	z, rows := param("z"), vectorsParam("rows")
	order := broadcastParam("order")
	// The factor scale/normalSize, which undoes normalise, comes in two parts, since it might underflow.
	scale := load(at(param("scale")))
	most := larger(mul(scale, constant(1/normalSize)), constant(0x1p-1000))
	rest := mul(div(scale, most), constant(1/normalSize))
	column := func(j integer) integer { return advance(times(j, param("rows")), z) }
	key := func(x element) vector { return mul(x.re, order) }
	upward(imm(0), n, func(k integer) {
		bringForward(w, k, n, key, smaller, func(j integer, m mask) {
			swapIn(m, at(w, k), at(w, j))
			x, y := column(k), column(j)
			upward(imm(0), rows, func(i integer) { swapIn(m, at(x, i), at(y, i)) })
		})
		set(at(w, k), mul(mul(rest, at(w, k)), most))
	})
}
