package main

// broadcastPair puts complex number k of a list in every lane.
func broadcastPair(list integer, k int) element {
	first := at(list).beyond(2 * k * on.size)
	return element{broadcast(first), broadcast(first.beyond(on.size))}
}

func butterflies4() {
	on.parts = 2
	x, y, twiddles := param("x"), param("y"), param("twiddles")
	groups := param("groups")
	run := elementsParam("run")
	quarter := times(run, groups)
	half, twoRuns := plus(quarter, quarter), plus(run, run)
	threeQuarters, threeRuns := plus(half, quarter), plus(twoRuns, run)
	repeat(groups, func() {
		while(x, before, plus(x, run), func() {
			a, c := read(at(x)), read(at(x, half))
			evenSum, evenGap := a.plus(c), a.minus(c)
			b, d := read(at(x, quarter)), read(at(x, threeQuarters))
			oddSum, oddGap := b.plus(d), b.minus(d)
			write(at(y), evenSum.plus(oddSum))
			write(at(y, twoRuns), evenSum.minus(oddSum).times(broadcastPair(twiddles, 2)))
			first := element{add(evenGap.re, oddGap.im), sub(evenGap.im, oddGap.re)} // (a - c) - i(b - d)
			write(at(y, run), first.times(broadcastPair(twiddles, 1)))
			third := element{sub(evenGap.re, oddGap.im), add(evenGap.im, oddGap.re)} // (a - c) + i(b - d)
			write(at(y, threeRuns), third.times(broadcastPair(twiddles, 3)))
			advance(x, elements(1))
			advance(y, elements(1))
		})
		advance(y, threeRuns)
		advance(twiddles, imm(8*on.size))
	})
}

func butterflies() {
	on.parts = 2
	x, y, twiddles := param("x"), param("y"), param("twiddles")
	groups := param("groups")
	run := elementsParam("run")
	part := times(run, groups)
	repeat(groups, func() {
		factors := param("factors")
		repeat(param("radix"), func() {
			twiddle := broadcastPair(twiddles, 0)
			columns(x, plus(x, run), elements(1), func(first integer) {
				write(at(y), combine(first, part, factors).times(twiddle))
				advance(y, elements(1))
			})
			advance(factors, scaled(param("radix"), imm(2*on.size)))
			advance(twiddles, imm(2*on.size))
		})
		advance(x, run)
	})
}

// combine returns the sum of radix elements, step bytes apart, each times its factor. The
// first factor is 1.
func combine(first, step, factors integer) element {
	sum := read(at(first))
	term, factor := copyOf(first), copyOf(factors)
	repeat(advance(param("radix"), imm(-1)), func() {
		advance(term, step)
		advance(factor, imm(2*on.size))
		sum.become(sum.plusProduct(read(at(term)), broadcastPair(factor, 0)))
	})
	return sum
}
