package display_test

import (
	"encoding/json"
	"testing"

	"github.com/eigenpad/eigenpad/display"
	"github.com/eigenpad/eigenpad/internal/frontend"
	"github.com/eigenpad/eigenpad/linalg"
)

// Compare the bytes allocated with the 160 MB that the points themselves take.
func BenchmarkTenMillionPoints(b *testing.B) {
	const n = 10_000_000
	x := linalg.Linspace(0, 100, n)
	y := x.Mul(x).Mul(1000).Sin().Mul(x)
	for name, plot := range map[string]func(...any) *display.Figure{"Line": display.Line, "Scatter": display.Scatter, "Stem": display.Stem} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				plot(x, y).Render()
			}
		})
	}
}

// These draw noise, which is the slowest and largest case.
func BenchmarkAMillionPoints(b *testing.B) {
	const side = 1000
	r, grid := linalg.NewRandom(1), linalg.Linspace(0, 1, side)
	x, y, z := r.Normal(side*side), r.Normal(side*side), r.Normal(side*side)
	for name, plot := range map[string]func() *display.Figure{
		"Line":      func() *display.Figure { return display.Line(x, y) },
		"Columns":   func() *display.Figure { return display.Line(x.Reshape(-1, 200)) },
		"ColorBy":   func() *display.Figure { return display.Scatter(x, y).ColorBy(z) },
		"Line3D":    func() *display.Figure { return display.Line3D(x, y, z) },
		"Scatter3D": func() *display.Figure { return display.Scatter3D(x, y, z) },
		"Surface":   func() *display.Figure { return display.Surface(grid, grid, z.Reshape(side, side)) },
		"Contour":   func() *display.Figure { return display.Contour(grid, grid, z.Reshape(side, side)) },
		"HeatmapXY": func() *display.Figure { return display.HeatmapXY(grid, grid, z.Reshape(side, side)) },
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				d := plot().Render()
				message, _ := json.Marshal(d.Transient[frontend.LayoutKey].(frontend.Layout).Outputs(d, 1))
				b.ReportMetric(float64(len(message))/1000, "KB")
			}
		})
	}
}
