package display

import (
	"fmt"
	"math"
	"math/bits"
	"math/cmplx"
	"strings"

	"github.com/eigenpad/eigenpad/internal/figure"
	"github.com/eigenpad/eigenpad/internal/typeset"
	"github.com/eigenpad/eigenpad/linalg"
)

// Transformation shows what a real 2×2 matrix does to the grid and the unit circle, or a 3×3
// one to the unit cube and sphere. Arrows show where it sends its real unit eigenvectors, and in
// the plane its right singular vectors v, which land on the axes σu of the ellipse. The matrix may be text.
//
//	display.Transformation("2 1; 1 2")
func Transformation(a any) *Figure {
	const op = "Transformation"
	var f figure.Figure
	as(op, func() {
		given := matrix(op, a)
		n := given.Dim(0)
		if n != given.Dim(1) || n != 2 && n != 3 {
			fail(op, linalg.ErrShape, "need a 2×2 or 3×3 matrix, not %s", shapeText(given))
		}
		f = euclidean(n)
		A := linalg.From(reals(op, given), host()).Reshape(n, n)
		if !A.IsFinite().All().Bool() {
			f.Note = "nothing to draw: the matrix holds NaN or Inf"
			return
		}
		_, s, vh := linalg.SVD(A)
		if n == 2 {
			f.Summary = "the map of the plane by\n" + A.String()
			f.Marks = append(planeImages(A),
				through(figure.Mark{Kind: figure.Arrow, Style: figure.Ink, Label: "singular vectors v"}, columnsOf(vh.T())...),
				through(figure.Mark{Kind: figure.Arrow, Style: 2, Label: "Av = σu"}, columnsOf(A.MatMul(vh.T()))...))
		} else {
			f.Summary, f.Marks = "the map of space by\n"+A.String(), spaceImages(A)
		}
		values, spaces := eigenspaces(A, given.DType().Eps())
		f.Note = fmt.Sprintf("λ = %s;  σ = %s;  det = %s",
			listed(values), listed(s.Complexes()), typeset.Real(determinant(A.Floats()), 3, 64))
		drawEigenspaces(&f, spaces, n)
	})
	return newFigure(f)
}

func listed(values []complex128) string {
	var texts []string
	for _, z := range values {
		texts = append(texts, typeset.Complex(z, 3, 64))
	}
	return strings.Join(texts, ", ")
}

// determinant expands by cofactors, which is exact for small whole numbers.
func determinant(e []float64) float64 {
	if len(e) == 4 {
		return e[0]*e[3] - e[1]*e[2]
	}
	return e[0]*(e[4]*e[8]-e[5]*e[7]) - e[1]*(e[3]*e[8]-e[5]*e[6]) + e[2]*(e[3]*e[7]-e[4]*e[6])
}

// mapped returns m through the images of points. They hold NaN, which linalg.CheckFinite would object to.
func mapped(a *linalg.Array, points [][]float64, m figure.Mark) figure.Mark {
	entries, n := a.Floats(), a.Dim(0)
	for _, point := range points {
		image := make([]float64, n)
		for k, entry := range entries {
			image[k/n] += entry * point[k%n]
		}
		m = through(m, image)
	}
	return m
}

// planeImages draws the image of the grid, and the unit circle with its image.
func planeImages(a *linalg.Array) []figure.Mark {
	const reach = 4
	var grid, circle [][]float64
	for k := -float64(reach); k <= reach; k += 0.5 {
		grid = append(grid, []float64{k, -reach}, []float64{k, reach}, lifted(2))
		grid = append(grid, []float64{-reach, k}, []float64{reach, k}, lifted(2))
	}
	x, y := figure.Circle(0, 1)
	for i := range x {
		circle = append(circle, []float64{x[i], y[i]})
	}
	return []figure.Mark{
		mapped(a, grid, figure.Mark{Faint: true, Loose: true, Label: "image of the grid"}),
		through(figure.Mark{Style: figure.Grey, Label: "unit circle"}, circle...),
		mapped(a, circle, figure.Mark{Kind: figure.Area, Label: "its image"}),
	}
}

// spaceImages draws the unit cube with its image, and the images of three great circles of the unit sphere.
func spaceImages(a *linalg.Array) []figure.Mark {
	var faces, circles [][]float64
	// turned returns the point whose coordinates, from an axis on, are these.
	turned := func(axis int, coordinates ...float64) []float64 {
		return append(coordinates[(3-axis)%3:3:3], coordinates[:(3-axis)%3]...)
	}
	x, y := figure.Circle(0, 1)
	for axis := range 3 {
		for _, side := range []float64{0, 1} {
			for _, corner := range [][2]float64{{0, 0}, {1, 0}, {1, 1}, {0, 1}, {0, 0}} {
				faces = append(faces, turned(axis, side, corner[0], corner[1]))
			}
			faces = append(faces, lifted(3))
		}
		for i := range x {
			circles = append(circles, turned(axis, 0, x[i], y[i]))
		}
		circles = append(circles, lifted(3))
	}
	return []figure.Mark{
		through(figure.Mark{Style: figure.Grey, Label: "unit cube"}, faces...),
		mapped(a, faces, figure.Mark{Kind: figure.Area, Label: "its image"}),
		mapped(a, circles, figure.Mark{Style: 2, Solid: true, Faint: true, Label: "image of the unit sphere"}),
	}
}

// eigenspace belongs to a real eigenvalue.
type eigenspace struct {
	value        float64
	multiplicity int
	basis        [][]float64
}

// eigenspaces returns the eigenvalues of a small matrix, whose entries are known to eps, and the
// spaces of the real ones. Rounding splits a repeated eigenvalue, by as much as ∛ε, and may make it
// complex. The mean μ of its k parts stays accurate, and (A − μI)ᵏ then has k singular values near zero.
func eigenspaces(a *linalg.Array, eps float64) (values []complex128, spaces []eigenspace) {
	size := max(a.Abs().Max().Float(), math.SmallestNonzeroFloat64)
	a, n := a.Div(size), a.Dim(0)
	values, noise := linalg.Eigvals(a).Complexes(), 16*max(eps, linalg.Float64.Eps())
	taken := 0
	// The sets of eigenvalues are given as bits, the largest first.
	for _, set := range []int{0b111, 0b011, 0b101, 0b110, 0b001, 0b010, 0b100} {
		if set >= 1<<n || set&taken != 0 {
			continue
		}
		k := bits.OnesCount(uint(set))
		mean, spread := centre(values, set)
		if math.Abs(imag(mean)) > noise || spread > 4*math.Pow(noise, 1/float64(k)) {
			continue
		}
		shifted := a.Sub(linalg.Eye(n, host()).Mul(real(mean)))
		_, s, vh := linalg.SVD(shifted)
		smallest := linalg.Svdvals(linalg.MatrixPower(shifted, k)).At(n - k)
		if k > 1 && smallest > noise*math.Pow(s.At(0), float64(k-1)) {
			continue
		}
		dimension := max(1, min(k, s.LessEqual(noise).Sum().Int()))
		value := real(mean)
		if k > 1 {
			value = math.Round(value*size*1e12) / 1e12 / size
			if math.Abs(value-real(mean)) > noise { // it was not a short number
				value = real(mean)
			}
		}
		spaces, taken = append(spaces, eigenspace{value * size, k, columnsOf(vh.T())[n-dimension:]}), taken|set
		for i := range values {
			if set>>i&1 == 1 {
				values[i] = complex(value, 0)
			}
		}
	}
	for i, z := range values {
		values[i] = complex(real(z)*size, imag(z)*size)
	}
	return values, spaces
}

// centre returns the mean of a set of the values, and how far from it the furthest is.
func centre(values []complex128, set int) (mean complex128, spread float64) {
	for i, z := range values {
		if set>>i&1 == 1 {
			mean += z / complex(float64(bits.OnesCount(uint(set))), 0)
		}
	}
	for i, z := range values {
		if set>>i&1 == 1 {
			spread = max(spread, cmplx.Abs(z-mean))
		}
	}
	return mean, spread
}

func drawEigenspaces(f *figure.Figure, spaces []eigenspace, n int) {
	arrows := figure.Mark{Kind: figure.Arrow, Style: 1, Label: "Ax = λx"}
	labels := []string{"", "eigenvector lines", "plane of eigenvectors"}
	for _, space := range spaces {
		value, dimension := typeset.Real(space.value, 3, 64), len(space.basis)
		if dimension == n {
			f.Note = lines(f.Note, "every vector is an eigenvector")
			return
		}
		if dimension < space.multiplicity {
			f.Note = lines(f.Note, fmt.Sprintf("defective: λ = %s has only a %s of eigenvectors",
				value, []string{"line", "plane"}[dimension-1]))
		}
		m := figure.Mark{Style: 1, Dash: choice("Dash", "dashed", figure.DashNames), Loose: true, Label: labels[dimension]}
		f.Marks, labels[dimension] = append(f.Marks, flat(make([]float64, n), space.basis, m)[0]), ""
		for _, x := range space.basis {
			arrows = through(arrows, scaled(space.value, x))
		}
	}
	if spaces != nil {
		f.Marks = append(f.Marks, arrows)
	}
}
