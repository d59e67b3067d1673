package main

// unroll is how many vectors a loop over a long array takes at once.
const unroll = 4

// stream covers parameter n numbers. It gives body a place relative to any
// array, which of the unrolled vectors that is, and the lanes that exist.
func stream(body func(of func(integer) memory, k int, p *portion)) { streamBy(unroll, nil, body) }

// streamBy is stream with another number of vectors at once. Lead, if there is one, gives the bytes of a
// first, short vector. That lets the others be aligned, and a store across two cache lines takes twice as long.
func streamBy(together int, lead func() integer, body func(of func(integer) memory, k int, p *portion)) {
	i := copyOf(imm(0))
	n := realsParam("n")
	visit := func(count int, p *portion) {
		places := map[integer]memory{} // so that each address is worked out once
		for k := range count {
			of := func(base integer) memory {
				if _, known := places[base]; !known {
					places[base] = at(base, i)
				}
				return shifted(places[base], k)
			}
			body(of, k, p)
		}
	}
	if lead != nil && onAMD64() { // other processors have no masks, and their short vectors seldom cross a line
		bytes := lead()
		when(bytes, less, n, func() {
			visit(1, firstBytes(bytes, 0))
			advance(i, bytes)
		})
	}
	for _, count := range []int{together, 1} {
		while(i, atMost, minus(n, vectors(count)), func() {
			visit(count, nil)
			advance(i, vectors(count))
		})
	}
	when(i, notEqual, n, func() { visit(1, firstBytes(minus(n, i), 0)) })
}

// elementwise has three loops: for a constant x, for a constant y, and for two arrays.
func elementwise(f func(vector, value) vector) func() {
	return func() {
		if frugal() {
			binaryInGangsOf(2, func(x, y vector) vector { return f(x, y) })
			return
		}
		out, x, y := param("out"), param("x"), param("y")
		cover := func(fixed integer) {
			var same vector
			if fixed != 0 {
				same = broadcast(at(fixed))
			}
			stream(func(of func(integer) memory, _ int, p *portion) {
				operand := func(base integer) vector {
					if base == fixed {
						return same
					}
					return loadSome(of(base), p)
				}
				storeSome(of(out), f(operand(x), operand(y)), p)
			})
		}
		when(param("xStep"), equal, imm(0), func() {
			cover(x)
			leave()
		})
		when(param("yStep"), equal, imm(0), func() {
			cover(y)
			leave()
		})
		cover(0)
	}
}

// mapVectors stores what f gives at parameter out. Unlike stream it writes f once, so it suits a long f.
// That gets its operands from fetch, which also advances their addresses.
func mapVectors(f func(fetch func(x integer) vector) vector) {
	out, left := param("out"), realsParam("n")
	wholeOrRest := func(move func(p *portion)) {
		either(left, less, vectors(1), func() { move(firstBytes(left, 0)) }, func() { move(nil) })
	}
	loop(func(top label) {
		y := f(func(x integer) vector {
			v := newVector()
			wholeOrRest(func(p *portion) { set(v, loadSome(at(x), p)) })
			advance(x, vectors(1))
			return v
		})
		wholeOrRest(func(p *portion) { storeSome(at(out), y, p) })
		advance(out, vectors(1))
		jumpIf(retreat(left, vectors(1)), notAtMost, imm(0), top)
	})
}

// brief is unary for a function of a few steps, beside which the loop's own would count.
func brief(f func(vector) vector) func() {
	return func() {
		if frugal() {
			unary(f)()
			return
		}
		out, x := param("out"), param("x")
		stream(func(of func(integer) memory, _ int, p *portion) { storeSome(of(out), f(loadSome(of(x), p)), p) })
	}
}

func unary(f func(vector) vector) func() {
	return func() {
		on = on.inGangsOf(on.functionGang)
		x := param("x")
		mapVectors(func(fetch func(integer) vector) vector { return f(fetch(x)) })
	}
}

func binary(f func(x, y vector) vector) func() {
	return func() { binaryInGangsOf(on.functionGang, f) }
}

func binaryInGangsOf(gang int, f func(x, y vector) vector) {
	on = on.inGangsOf(gang)
	x, y := param("x"), param("y")
	xStep, yStep := param("xStep"), param("yStep")
	mapVectors(func(fetch func(integer) vector) vector {
		operand := func(base, step integer) vector {
			v := newVector()
			either(step, equal, imm(0), func() { set(v, broadcast(at(base))) }, func() { set(v, fetch(base)) })
			return v
		}
		return f(operand(x, xStep), operand(y, yStep))
	})
}

// axpy is y += alpha x.
func axpy() {
	alpha := broadcastParam("alpha")
	x, y := param("x"), param("y")
	toBoundary := func() integer {
		vectorsBefore := divided(y, vectors(1))
		boundary := scaled(advance(vectorsBefore, imm(1)), vectors(1))
		return minus(boundary, y)
	}
	streamBy(unroll, toBoundary, func(of func(integer) memory, _ int, p *portion) {
		storeSome(of(y), addProduct(loadSome(of(y), p), alpha, loadSome(of(x), p)), p)
	})
}

// accumulate returns the total of what step adds to count sums.
func accumulate(count int, lead func() integer, step func(sum vector, of func(integer) memory, p *portion)) {
	sums := make([]vector, count)
	for k := range sums {
		sums[k] = zero()
	}
	streamBy(count, lead, func(of func(integer) memory, k int, p *portion) { step(sums[k], of, p) })
	result("ret", total(addPairwise(sums)))
}

func addPairwise(terms []vector) vector {
	if len(terms) == 1 {
		return terms[0]
	}
	half := len(terms) / 2
	return add(addPairwise(terms[:half]), addPairwise(terms[half:]))
}

func dot() {
	x, y := param("x"), param("y")
	accumulate(unroll, nil, func(sum vector, of func(integer) memory, p *portion) {
		addProduct(sum, loadSome(of(x), p), loadSome(of(y), p))
	})
}

func leadParam() integer { return realsParam("lead") }

func symmetricColumn() {
	col, v, p, x, y := param("col"), param("v"), param("p"), param("x"), param("y")
	v0, p0, x0 := broadcastParam("v0"), broadcastParam("p0"), broadcastParam("x0")
	accumulate(unroll, leadParam, func(sum vector, of func(integer) memory, some *portion) {
		a := subProduct(loadSome(of(col), some), p0, loadSome(of(v), some))
		a = subProduct(a, v0, loadSome(of(p), some))
		storeSome(of(col), a, some)                                      // col -= v p0 + p v0
		storeSome(of(y), addProduct(loadSome(of(y), some), a, x0), some) // y += col x0
		addProduct(sum, a, loadSome(of(x), some))                        // sum += colᵀx
	})
}

// bidiagonalColumns finishes one column, which is in the nearest cache, while the next arrives.
func bidiagonalColumns() {
	col, next, u, w, y := param("col"), param("next"), param("u"), param("w"), param("y")
	u0, w0, y0 := broadcastParam("u0"), broadcastParam("w0"), broadcastParam("y0")
	accumulate(unroll, leadParam, func(sum vector, of func(integer) memory, some *portion) {
		reflector := loadSome(of(u), some)
		a := subProduct(loadSome(of(col), some), u0, reflector)
		b := subProduct(loadSome(of(next), some), w0, loadSome(of(w), some))
		storeSome(of(col), a, some)                                      // col -= u u0
		storeSome(of(next), b, some)                                     // next -= w w0
		storeSome(of(y), addProduct(loadSome(of(y), some), a, y0), some) // y += col y0
		addProduct(sum, b, reflector)                                    // sum += nextᵀu
	})
}

func sumOf(f func(vector) vector) func() {
	return func() {
		x := param("x")
		// More sums have fewer terms each, and so less rounding error.
		accumulate(2*unroll, nil, func(sum vector, of func(integer) memory, p *portion) {
			set(sum, add(sum, f(loadSome(of(x), p))))
		})
	}
}

func prefetch() {
	x := param("x")
	columns(x, plus(x, param("bytes")), imm(64), func(line integer) { prefetchInto(2, at(line)) })
}
