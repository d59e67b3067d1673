package fourier

import (
	"github.com/eigenpad/eigenpad/internal/backend"
	"github.com/eigenpad/eigenpad/internal/host/dense"
	"github.com/eigenpad/eigenpad/internal/host/simd"
)

// pass is one step of Stockham's form of the transform, which needs no reordering (Van Loan,
// Computational Frameworks for the Fast Fourier Transform, section 1.7). With p = radix, and
// ω(m) = exp(-2πi/m), it sets for each group j and each q < run:
//
//	y[q + run(pj + k)] = ω(p·groups)^jk Σ ω(p)^rk x[q + run(j + r·groups)], over r < p
type pass[C dense.Complex] struct {
	radix, groups, run int
	twiddles           []C // ω(p·groups)^jk, at pj + k
	factors            []C // ω(p)^rk, at pk + r
}

// short is the plan for a length whose passes are done one after another.
type short[C dense.Complex, R dense.Real] struct {
	n      int
	passes []pass[C]
}

func newShort[C dense.Complex, R dense.Real](n int) *short[C, R] {
	s := &short[C, R]{n: n}
	radices, _ := factorise(n)
	run := 1
	for _, radix := range radices {
		length := n / run
		p := pass[C]{radix, length / radix, run, make([]C, length), make([]C, radix*radix)}
		for i := range p.twiddles {
			p.twiddles[i] = C(Root(i/radix*(i%radix), length))
		}
		for i := range p.factors {
			p.factors[i] = C(Root(i/radix*(i%radix)%radix, radix))
		}
		s.passes = append(s.passes, p)
		run *= radix
	}
	return s
}

func (s *short[C, R]) Forward(dst, src Rows[C]) {
	s.inPanels(src.Count, func(p *panel[C, R], first, count int) {
		p.loadRows(src.slice(first, first+count))
		p.transform()
		p.storeRows(dst.slice(first, first+count))
	})
}

// panel holds as many sequences as a vector has lanes. For each place in them it has a vector
// of real parts and then one of imaginary parts. With one lane, that is a slice of C.
type panel[C dense.Complex, R dense.Real] struct {
	*short[C, R]
	kernels     *simd.Kernels[R] // nil for one lane
	lanes       int
	data, spare []R
}

// inPanels shares sequences among the cores, and calls work for each panel of them.
func (s *short[C, R]) inPanels(sequences int, work func(p *panel[C, R], first, count int)) {
	var kernels *simd.Kernels[R]
	lanes := 1
	if simd.Complete && simd.Name != "" {
		kernels = simd.For[R]()
		lanes = kernels.Lanes
	}
	size := 2 * s.n * lanes
	dense.Parallel((sequences+lanes-1)/lanes, 2*size, func(lo, hi int) {
		loan := dense.Borrow()
		defer loan.Return()
		room := dense.Aligned[R](loan, 2*size)
		p := panel[C, R]{s, kernels, lanes, room[:size], room[size:]}
		for first := lo * lanes; first < min(hi*lanes, sequences); first += lanes {
			count := min(lanes, sequences-first)
			if count < lanes {
				clear(p.data) // what was left there might be subnormal, and so slow
			}
			work(&p, first, count)
		}
	})
}

func (p *panel[C, R]) loadRows(src Rows[C]) {
	if !simd.Complete || p.lanes == 1 {
		copy(p.data, backend.Slice[R](src.Data))
		return
	}
	dense.Transpose(p.data, p.lanes, backend.Slice[R](src.Data), 2*src.Step, 2*p.n, src.Count)
}

func (p *panel[C, R]) storeRows(dst Rows[C]) {
	if !simd.Complete || p.lanes == 1 {
		copy(backend.Slice[R](dst.Data), p.data)
		return
	}
	dense.Transpose(backend.Slice[R](dst.Data), 2*dst.Step, p.data, p.lanes, dst.Count, 2*p.n)
}

// place returns the parts of element j of the first count sequences.
func (p *panel[C, R]) place(j, count int) (re, im []R) {
	both := p.data[2*j*p.lanes:]
	return both[:count], both[p.lanes:][:count]
}

// loadColumns takes the first count columns of a matrix whose rows start step elements apart.
func (p *panel[C, R]) loadColumns(src []C, step, count int) {
	for j := range p.n {
		re, im := p.place(j, count)
		for lane, z := range src[j*step:][:count] {
			re[lane], im[lane] = R(real(complex128(z))), R(imag(complex128(z)))
		}
	}
}

func (p *panel[C, R]) storeColumns(dst []C, step, count int) {
	for j := range p.n {
		re, im := p.place(j, count)
		row := dst[j*step:][:count]
		for lane := range row {
			row[lane] = C(complex(float64(re[lane]), float64(im[lane])))
		}
	}
}

func (p *panel[C, R]) transform() {
	for i := range p.passes {
		step := &p.passes[i]
		twiddles, factors := &backend.Slice[R](step.twiddles)[0], &backend.Slice[R](step.factors)[0]
		switch {
		case simd.Complete && p.kernels != nil && step.radix == 4:
			p.kernels.Butterflies4(step.groups, step.run, &p.spare[0], &p.data[0], twiddles)
		case simd.Complete && p.kernels != nil:
			p.kernels.Butterflies(step.radix, step.groups, step.run, &p.spare[0], &p.data[0], twiddles, factors)
		case step.radix == 4:
			step.butterflies4(backend.Slice[C](p.spare), backend.Slice[C](p.data))
		default:
			step.butterflies(backend.Slice[C](p.spare), backend.Slice[C](p.data))
		}
		p.data, p.spare = p.spare, p.data
	}
}

func (p *pass[C]) butterflies4(y, x []C) {
	run, quarter := p.run, p.run*p.groups
	for j := range p.groups {
		w := p.twiddles[4*j:][:4]
		in, out := x[j*run:], y[4*j*run:]
		for q := range run {
			a, b, c, d := in[q], in[q+quarter], in[q+2*quarter], in[q+3*quarter]
			gap := complex128(b - d)
			turned := C(complex(imag(gap), -real(gap))) // -i(b - d)
			out[q] = (a + c) + (b + d)
			out[q+run] = ((a - c) + turned) * w[1]
			out[q+2*run] = ((a + c) - (b + d)) * w[2]
			out[q+3*run] = ((a - c) - turned) * w[3]
		}
	}
}

func (p *pass[C]) butterflies(y, x []C) {
	part := p.run * p.groups
	for i, twiddle := range p.twiddles {
		j, k := i/p.radix, i%p.radix
		factors := p.factors[k*p.radix:][:p.radix]
		for q := range p.run {
			terms := x[q+j*p.run:]
			sum := terms[0]
			for r := 1; r < len(factors); r++ {
				sum += factors[r] * terms[r*part]
			}
			y[q+i*p.run] = sum * twiddle
		}
	}
}
