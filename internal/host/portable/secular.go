package portable

import (
	"math"
	"sync/atomic"

	"github.com/eigenpad/eigenpad/internal/host/dense"
)

// secular is the equation f(λ) = 1/ρ + Σ zⱼ² / (dⱼ − λ) = 0, whose roots are the eigenvalues of
// D + ρ z zᵀ. The d rise, ρ is positive, and there is one root after each d.
type secular struct {
	d, z []float64
	rho  float64
}

func newSecular(poles []pole, rho float64) secular {
	s := secular{make([]float64, len(poles)), make([]float64, len(poles)), rho}
	for j, p := range poles {
		s.d[j], s.z[j] = p.value, p.weight
	}
	return s
}

// solve finds the eigenvalues, and the eigenvectors as the columns of u, with element j in row places[j].
func (s secular) solve(values []float64, u dense.Matrix[float64], places []int) bool {
	k := len(s.d)
	var failed atomic.Bool
	inParts(k, 10*k, func(i int) {
		var ok bool
		if values[i], ok = s.root(i, u.Col(i)); !ok {
			failed.Store(true)
		}
	})
	// The vectors are orthogonal only if z is the one for which the computed roots are exact (Gu and
	// Eisenstat, SIAM J. Matrix Anal. Appl. 16, 1995): zⱼ² = Πᵢ (λᵢ − dⱼ) / Πᵢ≠ⱼ (dᵢ − dⱼ).
	exact := make([]float64, k)
	dense.Parallel(k, 2*k, func(lo, hi int) {
		products, d := exact[lo:hi], s.d[lo:hi]
		for j := range products {
			products[j] = -*u.At(lo+j, lo+j)
		}
		for i, other := range s.d {
			for j, gap := range u.Col(i)[lo:hi] {
				if lo+j != i {
					products[j] *= gap / (d[j] - other)
				}
			}
		}
		for j, square := range products {
			products[j] = math.Copysign(math.Sqrt(square), s.z[lo+j])
		}
	})
	dense.Parallel(k, 3*k, func(lo, hi int) {
		vector := make([]float64, k)
		for i := lo; i < hi; i++ {
			column := u.Col(i)
			for j, gap := range column {
				vector[j] = exact[j] / gap
			}
			unit := 1 / dense.Norm(vector)
			for j, x := range vector {
				column[places[j]] = unit * x
			}
		}
	})
	return !failed.Load()
}

// terms returns the sum of zⱼ² / (dⱼ − λ) over some of the poles, and its derivative, at λ = origin + offset.
func terms(d, z []float64, origin, offset float64) (sum, slope float64) {
	z = z[:len(d)]
	for j, pole := range d {
		ratio := z[j] / (pole - origin - offset)
		sum += z[j] * ratio
		slope += ratio * ratio
	}
	return sum, slope
}

// root returns root i, and sets gaps to the dⱼ − λ. For those to be accurate, it finds λ as an offset
// from the nearer pole. Each step solves a model of f that has only the two poles nearest the root.
func (s secular) root(i int, gaps []float64) (value float64, ok bool) {
	const mostSteps = 400
	d, z, last := s.d, s.z, len(s.d)-1
	if last == 0 {
		gaps[0] = -s.rho * z[0] * z[0]
		return d[0] - gaps[0], true
	}
	left, near := min(i, last-1), i // the model's first pole, and the origin
	lo, hi := 0.0, 2*s.rho          // the root's offset is between these
	if i < last {
		hi = d[i+1] - d[i]
	}
	offset, previous, exactWeight := hi/2, math.Inf(1), true
	for step := 0; step < mostSteps && !ok; step++ {
		below, belowSlope := terms(d[:left+1], z, d[near], offset)
		above, aboveSlope := terms(d[left+1:], z[left+1:], d[near], offset)
		f, slope := 1/s.rho+below+above, belowSlope+aboveSlope
		if step == 0 && i < last && f < 0 {
			near, lo, hi, offset = i+1, -hi, 0, offset-hi
		}
		if f < 0 {
			lo = offset
		} else {
			hi = offset
		}
		noise := eps * (2*(math.Abs(below)+math.Abs(above)+1/s.rho) + math.Abs(offset)*slope)
		if ok = math.Abs(f) <= noise || hi-lo <= 2*eps*math.Abs(offset); ok {
			break
		}
		// The slope is shared between the poles by their sides, or the origin has just its own.
		// If one way is slow, the other is tried.
		if math.Abs(f) > math.Abs(previous)/10 && f*previous > 0 {
			exactWeight = !exactWeight
		}
		if own := z[near] * z[near] / (offset * offset); exactWeight && near == left {
			belowSlope, aboveSlope = own, slope-own
		} else if exactWeight {
			belowSlope, aboveSlope = slope-own, own
		}
		first, second := d[left]-d[near]-offset, d[left+1]-d[near]-offset
		next := offset + modelStep(f, first, second, belowSlope, aboveSlope, i == last)
		if !(next > lo && next < hi) {
			next = lo/2 + hi/2
		}
		offset, previous = next, f
	}
	for j := range gaps {
		gaps[j] = d[j] - d[near] - offset
	}
	return d[near] + offset, ok
}

// modelStep returns the way to the root of c + s₁/(Δ₁ − η) + s₂/(Δ₂ − η), which has the value f and these
// slopes at η = 0. It takes the root between the poles, or the one beyond them.
func modelStep(f, first, second, firstSlope, secondSlope float64, beyond bool) float64 {
	// c η² − a η + b = 0
	a := (first+second)*f - first*second*(firstSlope+secondSlope)
	b := first * second * f
	c := f - first*firstSlope - second*secondSlope
	root := math.Sqrt(math.Abs(a*a - 4*b*c))
	if !beyond {
		root = -root
	}
	if a*root >= 0 {
		return (a + root) / (2 * c)
	}
	return 2 * b / (a - root)
}
