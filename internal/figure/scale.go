package figure

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/eigenpad/eigenpad/internal/typeset"
)

// scale maps an axis to [0, 1]. gonum sees only that interval, so no data can
// overflow or stall its arithmetic. On a log axis, lo and hi are logarithms.
type scale struct {
	Axis
	lo, hi float64
}

func (a Axis) warp(v float64) float64 {
	if a.Log {
		return math.Log10(v)
	}
	return v
}

func (s scale) unit(v float64) float64 { return s.place(s.warp(v)) }

func (s scale) place(warped float64) float64 {
	u := (warped/2 - s.lo/2) / s.half()
	if s.Flip {
		return 1 - u
	}
	return u
}

// linear returns a scale with the same ends that is not logarithmic.
func (s scale) linear() scale {
	if s.Log {
		s.Log, s.lo, s.hi = false, math.Pow(10, s.lo), math.Pow(10, s.hi)
	}
	return s
}

// half is half the range, which cannot overflow.
func (s scale) half() float64 { return s.hi/2 - s.lo/2 }

func (s *scale) include(v float64) {
	v = s.warp(v)
	if Finite(v) {
		s.lo, s.hi = min(s.lo, v), max(s.hi, v)
	}
}

func (s *scale) widen(by float64) {
	s.lo, s.hi = max(s.lo-by, -math.MaxFloat64), min(s.hi+by, math.MaxFloat64)
}

// settle turns the extent of the data into the range to draw.
func (s *scale) settle(pad bool) {
	if lo, hi := s.warp(s.Lo), s.warp(s.Hi); lo < hi && Finite(lo) {
		s.lo, s.hi, pad = lo, hi, false
	}
	size := max(math.Abs(s.lo), math.Abs(s.hi))
	switch {
	case s.lo > s.hi:
		s.lo, s.hi = 0, 1
	case size < 1e-300 || s.Log && s.half() < 1e-9:
		s.widen(1)
	case s.half() < 1e-11*size:
		s.widen(size / 2)
	case pad:
		s.widen(s.half() / 10)
	}
}

// scales returns ranges that hold the data of all the figures, on the first one's axes.
func scales(figures ...*Figure) (x, y, z scale) {
	first := figures[0]
	x, y = scale{first.X, math.Inf(1), math.Inf(-1)}, scale{first.Y, math.Inf(1), math.Inf(-1)}
	z = scale{lo: math.Inf(1), hi: math.Inf(-1)}
	if first.Space != nil {
		z.Axis = first.Space.Z
	}
	grounded, padded := false, first.Raster == nil
	for _, f := range figures {
		if r := f.Raster; r != nil {
			x.include(r.X0)
			x.include(r.X1)
			y.include(r.Y0)
			y.include(r.Y1)
		}
		for _, m := range f.Marks {
			if m.Loose {
				continue
			}
			for i, v := range m.Y {
				switch {
				case m.Kind == Level:
					y.include(v)
				case m.Kind == Upright:
					x.include(m.X[i])
				case m.Kind == Columns:
					x.include(m.X[i] - m.Breadth/2)
					x.include(m.X[i] + m.Breadth/2)
					y.include(v)
					y.include(0)
				case Finite(x.warp(m.X[i])) && Finite(y.warp(v)) && (m.Z == nil || Finite(m.Z[i])):
					x.include(m.X[i])
					y.include(v)
					if m.Z != nil {
						z.include(m.Z[i])
					}
				}
			}
			padded = padded && !m.Edged
			if m.Kind == Bars && len(m.X) > 0 {
				x.include(m.X[len(m.X)-1])
			}
			grounded = grounded || m.Kind == Bars || m.Kind == Stems || m.Kind == Columns
		}
	}
	noneNegative, rangeIsFree := y.lo >= 0 && y.lo <= y.hi, y.Lo >= y.Hi
	grounded = grounded && !y.Log && noneNegative && rangeIsFree
	if grounded {
		y.lo, y.hi = 0, y.hi*1.05
	}
	x.settle(padded)
	y.settle(padded && !grounded)
	z.settle(true)
	return x, y, z
}

// ticks returns about n round values, and enough of them to read the scale by.
func (s scale) ticks(n int) (ticks []tick) {
	for more := n; more == n || len(ticks) < 3 && more < 8; more++ {
		ticks = slices.DeleteFunc(s.candidates(more), func(t tick) bool { return !(t.at >= -slack && t.at <= 1+slack) })
	}
	return ticks
}

func (s scale) candidates(n int) []tick {
	if s.Hidden {
		return nil
	}
	var ticks []tick
	if s.Names != nil {
		for i, name := range s.Names {
			ticks = append(ticks, tick{s.unit(float64(i)), name})
		}
		return ticks
	}
	if s.Log && s.hi-s.lo >= 1.5 {
		for _, e := range multiples(s.lo, s.hi, max(1, roundStep(s.half(), n))) {
			ticks = append(ticks, tick{s.place(e), "10" + typeset.Superscript(int(e))})
		}
		if len(ticks) >= 3 || s.hi-s.lo > 3 {
			return ticks
		}
		ticks = nil
		for e := math.Floor(s.lo); e <= s.hi; e++ {
			for _, m := range []float64{1, 3} {
				if v := m * math.Pow10(int(e)); s.warp(v) >= s.lo-1e-9 && s.warp(v) <= s.hi+1e-9 {
					ticks = append(ticks, tick{s.unit(v), tickLabel(v, v/m, v)})
				}
			}
		}
		return ticks
	}
	lo, hi := s.lo, s.hi
	if s.Log {
		lo, hi = math.Pow(10, lo), min(math.Pow(10, hi), math.MaxFloat64)
	}
	step := roundStep(hi/2-lo/2, n)
	size := max(math.Abs(lo), math.Abs(hi))
	if size > 1e5*step { // the labels will be long
		step = roundStep(hi/2-lo/2, n/2)
	}
	if s.Whole {
		step = max(step, 1)
	}
	for _, v := range multiples(lo, hi, step) {
		ticks = append(ticks, tick{s.unit(v), tickLabel(v, step, size)})
	}
	return ticks
}

// roundStep returns 1, 2 or 5 times a power of ten, which cuts twice half into at most n parts.
func roundStep(half float64, n int) float64 {
	least := half / float64(max(n, 3)) * 2
	power := math.Pow(10, math.Floor(math.Log10(least)))
	for _, m := range []float64{1, 2, 5} {
		if m*power >= least {
			return m * power
		}
	}
	return 10 * power
}

func multiples(lo, hi, step float64) []float64 {
	var values []float64
	for k := math.Ceil(lo/step - 1e-9); k <= hi/step+1e-9 && len(values) < 50; k++ {
		values = append(values, k*step)
	}
	return values
}

func tickLabel(v, step, size float64) string {
	if v == 0 {
		return "0"
	}
	last := int(math.Floor(math.Log10(step) + 1e-9))
	label := strconv.FormatFloat(v, 'f', max(0, -last), 64)
	if size >= 1e6 || size < 1e-3 {
		first := int(math.Floor(math.Log10(math.Abs(v)) + 1e-9))
		mantissa, e, _ := strings.Cut(strconv.FormatFloat(v, 'e', max(0, first-last), 64), "e")
		exponent, _ := strconv.Atoi(e)
		label = mantissa + "·10" + typeset.Superscript(exponent)
	}
	return strings.Replace(label, "-", "−", 1)
}
