package main

// element is a real or a complex number in each lane. A real one has no imaginary part, and
// the functions here then emit nothing for it, so one description serves both. In memory,
// the vector of imaginary parts follows that of the real parts.
type element struct{ re, im vector }

func isComplex() bool { return on.parts == 2 }

// elements is the size of n elements.
func elements(n int) imm { return vectors(n * on.parts) }

// elementsParam turns a count of elements into bytes.
func elementsParam(name string) integer { return scaled(param(name), elements(1)) }

// next is the memory k elements after m.
func next(m memory, k int) memory { return shifted(m, k*on.parts) }

// byParts makes an element from a function that gives part 0, and if need be part 1.
func byParts(part func(k int) vector) element {
	z := element{re: part(0)}
	if isComplex() {
		z.im = part(1)
	}
	return z
}

func (z element) part(k int) vector { return [...]vector{z.re, z.im}[k] }

func read(m memory) element { return byParts(func(k int) vector { return load(shifted(m, k)) }) }

func write(m memory, z element) {
	for k := range on.parts {
		set(shifted(m, k), z.part(k))
	}
}

// become changes z to w.
func (z element) become(w element) {
	for k := range on.parts {
		set(z.part(k), w.part(k))
	}
}

func fromReal(x vector) element {
	if isComplex() {
		return element{x, zero()}
	}
	return element{re: x}
}

func zeroElement() element { return fromReal(zero()) }
func oneElement() element  { return fromReal(load(constant(1))) }

// each applies a function to both parts.
func (z element) each(f func(vector) vector) element {
	return byParts(func(k int) vector { return f(z.part(k)) })
}

func (z element) plus(w element) element {
	return byParts(func(k int) vector { return add(z.part(k), w.part(k)) })
}

func (z element) minus(w element) element {
	return byParts(func(k int) vector { return sub(z.part(k), w.part(k)) })
}

func (z element) negated() element { return z.each(neg) }

func (z element) scaled(by vector) element {
	return z.each(func(x vector) vector { return mul(x, by) })
}

func (z element) over(by vector) element {
	return z.each(func(x vector) vector { return div(x, by) })
}

func (z element) except(m mask) element {
	return z.each(func(x vector) vector { return except(m, x) })
}

func (z element) conj() element {
	if isComplex() {
		z.im = neg(z.im)
	}
	return z
}

func chooseElement(m mask, yes, no element) element {
	return byParts(func(k int) vector { return choose(m, yes.part(k), no.part(k)) })
}

// times is z w, and conjTimes is conj(z) w.
func (z element) times(w element) element     { return z.product(w, minusProduct, plusProduct) }
func (z element) conjTimes(w element) element { return z.product(w, plusProduct, minusProduct) }

// fused is plusProduct or minusProduct.
type fused = func(z, x vector, y value) vector

func (z element) product(w element, forReal, forImaginary fused) element {
	return w.scaled(z.re).withImaginary(z, w, forReal, forImaginary)
}

// withImaginary brings into z the terms of x y that have the imaginary part of x.
func (z element) withImaginary(x, y element, forReal, forImaginary fused) element {
	if !isComplex() {
		return z
	}
	return element{forReal(z.re, x.im, y.im), forImaginary(z.im, x.im, y.re)}
}

// withScaled is z + x y or z - x y, for a real x.
func (z element) withScaled(x vector, y element, sum fused) element {
	return byParts(func(k int) vector { return sum(z.part(k), x, y.part(k)) })
}

// These are z + x y, z - x y, z + conj(x) y and z - conj(x) y.
func (z element) plusProduct(x, y element) element {
	return z.withScaled(x.re, y, plusProduct).withImaginary(x, y, minusProduct, plusProduct)
}

func (z element) minusProduct(x, y element) element {
	return z.withScaled(x.re, y, minusProduct).withImaginary(x, y, plusProduct, minusProduct)
}

func (z element) plusConjProduct(x, y element) element {
	return z.withScaled(x.re, y, plusProduct).withImaginary(x, y, plusProduct, minusProduct)
}

func (z element) minusConjProduct(x, y element) element {
	return z.withScaled(x.re, y, minusProduct).withImaginary(x, y, minusProduct, plusProduct)
}

// addRealDot adds the real part of conj(z) w to sum, and returns it.
func addRealDot(sum vector, z, w element) vector {
	for k := range on.parts {
		addProduct(sum, z.part(k), w.part(k))
	}
	return sum
}

// square is |z|².
func (z element) square() vector {
	sum := mul(z.re, z.re)
	if isComplex() {
		addProduct(sum, z.im, z.im)
	}
	return sum
}

// modulus is |z|. For a complex z, its square must be in range.
func (z element) modulus() vector {
	if isComplex() {
		return sqrt(z.square())
	}
	return abs(z.re)
}

// abs1 is |re z| + |im z|.
func (z element) abs1() vector {
	if isComplex() {
		return add(abs(z.re), abs(z.im))
	}
	return abs(z.re)
}

// largerPart is max(|re z|, |im z|), which is at most |z|.
func (z element) largerPart() vector {
	if isComplex() {
		return larger(abs(z.re), abs(z.im))
	}
	return abs(z.re)
}

// divider returns a function that divides by z. For a complex z it multiplies above and below by conj(u), where
// u is z brought near to 1 by a power of two. So nothing is squared, and z/z is exactly 1.
func (z element) divider() func(element) element {
	if !isComplex() {
		return func(w element) element { return w.over(z.re) }
	}
	power := bitAnd(z.largerPart(), infinity()) // the bits of infinity are those of the exponent
	u := z.scaled(div(constant(0.5), power))
	realPart := func(w element) vector { return add(mul(w.re, u.re), mul(w.im, u.im)) }
	below := realPart(z)
	return func(w element) element {
		return element{realPart(w), sub(mul(w.im, u.re), mul(w.re, u.im))}.over(below)
	}
}
