package main

import "github.com/eigenpad/eigenpad/internal/host/simd/gen/machine"

// A tile of sums, with its factors, fills the registers.
const tileVectors = 3

// stripVectors is the height of the strips of substitute and rotateStrip, which
// is enough to hide the latency of a multiplication.
const stripVectors = 4

// ahead is how many bytes before their use small matrices are fetched. The processor
// alone keeps too few in flight.
const ahead = 2048

func pack() {
	dst, src := param("dst"), param("src")
	srcStep, rows := realsParam("srcStep"), realsParam("rows")
	stripStep := times(param("depth"), vectors(tileVectors))
	// The last strip may be short, and is never empty.
	last := copyOf(imm(0))
	while(last, less, minus(rows, vectors(tileVectors)), func() { advance(last, vectors(tileVectors)) })
	var masks [tileVectors]*portion
	for k := range masks {
		masks[k] = firstBytes(minus(rows, last), k)
	}
	repeat(param("depth"), func() {
		i, to := copyOf(imm(0)), copyOf(dst)
		move := func(masks [tileVectors]*portion) {
			for k, m := range masks {
				set(shifted(at(to), k), loadSome(shifted(at(src, i), k), m))
			}
		}
		while(i, less, last, func() {
			move([tileVectors]*portion{})
			advance(i, vectors(tileVectors))
			advance(to, stripStep)
		})
		move(masks)
		advance(src, srcStep)
		advance(dst, vectors(tileVectors))
	})
}

// tile has a loop for each height, so that a short tile does no needless work.
func tile() {
	rows := realsParam("rows")
	for height := 1; height < tileVectors; height++ {
		when(rows, atMost, vectors(height), func() {
			tileOf(height)
			leave()
		})
	}
	tileOf(tileVectors)
}

// tileOf sums the outer products of a column of A and a row of B in registers, and then writes C.
func tileOf(height int) {
	c, cStep := param("c"), realsParam("cStep")
	sums := make([][]vector, on.tileCols)
	for j := range sums {
		for k := range height {
			sums[j] = append(sums[j], zero())
			prefetchInto(1, shifted(at(c), k))
		}
		prefetchInto(1, shifted(at(c), height).beyond(-1))
		advance(c, cStep)
	}
	a, bDown := param("a"), realsParam("bDown")
	quads := []quad{quadOf(param("b"), realsParam("bAcross"))}
	if on.tileCols > 4 {
		quads = append(quads, quads[0].from(copyOf(quads[0].base)))
		quads[1].skip()
	}
	repeat(param("depth"), func() {
		column := make([]vector, height)
		for k := range column {
			column[k] = load(shifted(at(a), k))
			if on.registerBytes == 64 {
				prefetchInto(1, shifted(at(a), k+4*tileVectors))
			}
		}
		for j := range sums {
			factor := broadcast(quads[j/4].line(j % 4))
			for k, x := range column {
				addProduct(sums[j][k], x, factor) // sums[:, j] += A[:, p] B[p,j]
			}
		}
		advance(a, vectors(tileVectors))
		for _, q := range quads {
			advance(q.base, bDown)
		}
	})

	masks := make([]*portion, height)
	masks[height-1] = firstBytes(realsParam("rows"), height-1)
	alpha := broadcastParam("alpha")
	c, cols := param("c"), param("cols")
	finish := func(keep bool, end label) {
		for j := range sums {
			jumpIf(cols, equal, imm(j), end)
			for k, m := range masks {
				to := shifted(at(c), k)
				if keep {
					storeSome(to, addProduct(loadSome(to, m), alpha, sums[j][k]), m) // C += α sums
				} else {
					storeSome(to, mul(alpha, sums[j][k]), m) // C = α sums
				}
			}
			advance(c, cStep)
		}
	}
	when(param("keep"), notEqual, imm(0), func() {
		block(func(end label) { finish(true, end) })
		leave()
	})
	block(func(end label) { finish(false, end) })
}

// smallProducts has a loop for each depth, so that A stays in registers.
func smallProducts() {
	const deepest = 8
	if onAMD64() { // no other vector holds 32 bytes
		when(param("bypass"), notEqual, imm(0), func() {
			smallProductsOf(32/on.size, true)
			emit(machine.Instruction{Op: machine.Fence})
			leave()
		})
	}
	for depth := 1; depth <= deepest; depth++ {
		when(param("k"), equal, imm(depth), func() {
			smallProductsOf(depth, false)
			leave()
		})
	}
}

func smallProductsOf(depth int, bypass bool) {
	m := firstBytes(realsParam("m"), 0)
	alpha := broadcastParam("alpha")
	a, b, c := param("a"), param("b"), param("c")
	bDown, bAcross, cAcross := realsParam("bDown"), realsParam("bAcross"), realsParam("cAcross")
	repeat(param("count"), func() {
		columns := make([]vector, depth)
		from := copyOf(a)
		aAcross := realsParam("aAcross")
		for p := range columns {
			columns[p] = loadSome(at(from), m)
			prefetchInto(1, at(from).beyond(ahead))
			advance(from, aAcross)
		}
		bCol, cCol := copyOf(b), copyOf(c)
		repeat(param("n"), func() {
			sum := zero()
			from := copyOf(bCol)
			for _, x := range columns {
				addProduct(sum, x, broadcast(at(from))) // C[:, j] += A[:, p] B[p,j]
				advance(from, bDown)
			}
			if bypass {
				product := mul(alpha, sum)
				store := machine.Instruction{Op: machine.StoreBypass, At: machine.Address(at(cCol))}
				narrowed(32, func() { each(store, nil, product) })
			} else {
				storeSome(at(cCol), mul(alpha, sum), m)
				prefetchInto(1, at(cCol).beyond(ahead))
			}
			prefetchInto(1, at(bCol).beyond(ahead))
			advance(bCol, bAcross)
			advance(cCol, cAcross)
		})
		advance(a, realsParam("aNext"))
		advance(b, realsParam("bNext"))
		advance(c, realsParam("cNext"))
	})
}

func loadStrip(line integer) (strip [stripVectors]vector) {
	for k := range strip {
		strip[k] = load(shifted(at(line), k))
	}
	return strip
}

func storeStrip(line integer, strip [stripVectors]vector) {
	for k, v := range strip {
		set(shifted(at(line), k), v)
	}
}

// substitute is forward substitution, x[i] = (b[i] - Σ T[i,j] x[j]) / T[i,i], for a strip of systems.
func substitute() {
	row, down, across := param("t"), realsParam("down"), realsParam("across")
	first, xStep := param("x"), realsParam("xStep")
	x := copyOf(first)
	repeat(param("n"), func() {
		strip := loadStrip(x)
		t, known := copyOf(row), copyOf(first)
		while(known, notEqual, x, func() {
			factor := broadcast(at(t))
			for k, v := range strip {
				subProduct(v, factor, shifted(at(known), k))
			}
			advance(t, across)
			advance(known, xStep)
		})
		when(param("unit"), equal, imm(0), func() {
			pivot := broadcast(at(t))
			for _, v := range strip {
				set(v, div(v, pivot))
			}
		})
		storeStrip(x, strip)
		advance(row, down)
		advance(x, xStep)
	})
}

// rotateStrip keeps in registers the column that each rotation hands to the next.
func rotateStrip() {
	pairs, z, step := param("pairs"), param("z"), realsParam("step")
	carried := loadStrip(z)
	repeat(param("n"), func() {
		c, s := broadcast(at(pairs)), broadcast(at(pairs).beyond(on.size))
		for k, x := range carried {
			next := load(shifted(at(z, step), k))
			set(shifted(at(z), k), addProduct(mul(s, next), c, x)) // c x + s y
			set(x, subProduct(mul(c, next), s, x))                 // c y - s x
		}
		advance(z, step)
		advance(pairs, imm(2*on.size))
	})
	storeStrip(z, carried)
}
