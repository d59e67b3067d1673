package main

import "github.com/eigenpad/eigenpad/internal/host/simd/gen/machine"

// quad is four lines of a matrix, each step bytes after the one before.
type quad struct {
	base    integer
	offsets [3]integer // of the other lines
}

func quadOf(base, step integer) quad {
	double := plus(step, step)
	return quad{base, [3]integer{step, double, plus(double, step)}}
}

func (q quad) from(base integer) quad { return quad{base, q.offsets} }

func (q quad) line(k int) memory {
	if k == 0 {
		return at(q.base)
	}
	return at(q.base, q.offsets[k-1])
}

func (q quad) lines() [4]memory { return [4]memory{q.line(0), q.line(1), q.line(2), q.line(3)} }

// skip moves on to the next four lines.
func (q quad) skip() { advance(advance(q.base, q.offsets[1]), q.offsets[1]) }

// transposeBlock sets four lines of four numbers from the transpose of another four.
func transposeBlock(to, from [4]memory) {
	if on.size == 4 {
		narrowed(16, func() { transposeSingles(to, from) })
	} else {
		narrowed(min(32, on.registerBytes), func() { transposeDoubles(to, from) })
	}
}

func transposeSingles(to, from [4]memory) {
	lower01, upper01 := zip(4, load(from[0]), load(from[1]))
	lower23, upper23 := zip(4, load(from[2]), load(from[3]))
	var out [4]vector
	out[0], out[1] = zip(8, lower01, lower23)
	out[2], out[3] = zip(8, upper01, upper23)
	for k, v := range out {
		set(to[k], v)
	}
}

// transposeDoubles works on blocks of 2×2, of which a register holds one or two.
func transposeDoubles(to, from [4]memory) {
	for col := 0; col < 4; col += 2 {
		for row := 0; row < 4; row += on.width / 8 {
			pair := func(line int) (v vector) {
				narrowed(16, func() { v = load(from[line].beyond(8 * col)) })
				if on.width == 16 {
					return v
				}
				upper := machine.Address(from[line+2].beyond(8 * col))
				return each(machine.Instruction{Op: machine.LoadUpper, At: upper}, newVector(), v)
			}
			first, second := zip(8, pair(row), pair(row+1))
			set(to[col].beyond(8*row), first)
			set(to[col+1].beyond(8*row), second)
		}
	}
}

// transpose finishes four lines of dst at a time.
func transpose() {
	dst := quadOf(param("dst"), realsParam("dstStep"))
	src := quadOf(param("src"), realsParam("srcStep"))
	repeat(divided(param("rows"), 4), func() {
		to, from := dst.from(copyOf(dst.base)), src.from(copyOf(src.base))
		repeat(divided(param("cols"), 4), func() {
			transposeBlock(to.lines(), from.lines())
			from.skip()
			advance(to.base, imm(4*on.size))
		})
		dst.skip()
		advance(src.base, imm(4*on.size))
	})
}

func gather()  { exchangeWithLanes(transposeBlock) }
func scatter() { exchangeWithLanes(func(inLanes, lines [4]memory) { transposeBlock(lines, inLanes) }) }

// exchangeWithLanes pairs four numbers of four lines with their places in the lanes, a block
// at a time. The last block may overlap the one before.
func exchangeWithLanes(move func(inLanes, lines [4]memory)) {
	const intBytes = 8
	step := realsParam("step")
	prefetchNextGroup(param("lines"), times(step, imm(on.width/on.size)))
	all := quadOf(param("lines"), step)
	i := copyOf(imm(0))
	loop(func(again label) {
		last := minus(param("count"), imm(4))
		when(i, notAtMost, last, func() { assign(i, last) })
		places := plus(param("places"), scaled(i, intBytes))
		var vectors [4]memory
		for k := range vectors {
			vectors[k] = at(plus(param("a"), loadInteger(at(places).beyond(k*intBytes))))
		}
		lines := all.from(plus(param("lines"), scaled(i, imm(on.size))))
		for lane := 0; lane < on.width; lane += 4 * on.size {
			var inLanes [4]memory
			for k, v := range vectors {
				inLanes[k] = v.beyond(lane)
			}
			move(inLanes, lines.lines())
			lines.skip()
		}
		jumpIf(advance(i, imm(4)), less, param("count"), again)
	})
}

// prefetchNextGroup starts fetching the lines that follow a small group. The processor does
// not foresee accesses that jump from line to line.
func prefetchNextGroup(first, bytes integer) {
	const cacheLine, most = 64, 16 << 10
	if on.architecture == "wasm" {
		return
	}
	when(bytes, before, imm(most), func() {
		start := plus(first, bytes)
		columns(start, plus(start, bytes), imm(cacheLine), func(line integer) { prefetchInto(2, at(line)) })
	})
}
