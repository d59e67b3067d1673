package bench

import (
	"fmt"
	"maps"
	"os"
	"regexp"
	"runtime"
	"slices"
	"sync"

	"github.com/eigenpad/eigenpad/display"
	"github.com/eigenpad/eigenpad/internal/measure"
	"github.com/eigenpad/eigenpad/internal/sheet"
	"github.com/eigenpad/eigenpad/internal/version"
)

// Result is what sweeps measured. As the value of a cell it draws itself.
type Result struct {
	_ struct{} // literals must name their fields, so that more can be added

	Version  string            `json:"version"` // of Eigenpad
	Host     string            `json:"host"`    // the processor
	Devices  map[string]string `json:"devices"` // each one's hardware and libraries, by name
	Points   []Point           `json:"points"`
	Ceilings []Ceiling         `json:"ceilings"`
	Notes    []string          `json:"notes,omitempty"` // which devices were left out, and why
}

// Point is the timing of one call, with its operands already on the device.
type Point struct {
	_ struct{} // literals must name their fields, so that more can be added

	Op     string `json:"op"`
	Device string `json:"device"`
	DType  string `json:"dtype"`
	N      int    `json:"n"`
	Batch  int    `json:"batch"`

	Seconds float64 `json:"seconds"` // the median of the runs
	Spread  float64 `json:"spread"`  // their median distance from that, in seconds
	Runs    int     `json:"runs"`
	Loops   int     `json:"loops"` // calls in a run
	// TransferSeconds is what sending the inputs and fetching the results adds. On the host it is 0.
	TransferSeconds float64 `json:"transfer_seconds"`

	Flops    float64 `json:"flops"`
	GFLOPS   float64 `json:"gflops"`
	Bytes    int64   `json:"bytes"` // in the inputs and the results
	Residual float64 `json:"residual"`
	// Emulated is set if the device imitated a lower precision by rounding and computing in
	// float32. The residual is then like that of hardware for the precision, and the time is not.
	Emulated bool `json:"emulated,omitempty"`
}

// Ceiling is the best that a device was measured to do in a dtype.
type Ceiling struct {
	_ struct{} // literals must name their fields, so that more can be added

	Device      string  `json:"device"`
	DType       string  `json:"dtype"`
	GFLOPS      float64 `json:"gflops"`        // in a large product
	GBPerSecond float64 `json:"gb_per_second"` // read plus written, in a large copy
}

var processor = sync.OnceValue(func() string {
	info, _ := os.ReadFile("/proc/cpuinfo")
	if m := regexp.MustCompile(`(?m)^model name\s*: (.*)`).FindSubmatch(info); m != nil {
		return string(m[1])
	}
	return runtime.GOARCH
})

func newResult() *Result {
	host := fmt.Sprintf("%s, %d threads, %s", processor(), runtime.GOMAXPROCS(0), runtime.GOOS)
	return &Result{Version: version.String(), Host: host, Devices: map[string]string{}}
}

// Join returns the points of several results of one machine together, with the
// highest ceilings that any measured. Where a point was measured more than once, the charts
// and [Compare] take the median, and count the disagreement as noise.
func Join(results ...*Result) *Result {
	all := newResult()
	for _, r := range results {
		if r == nil {
			continue
		}
		all.Version, all.Host = r.Version, r.Host
		maps.Copy(all.Devices, r.Devices)
		all.Points = append(all.Points, r.Points...)
		for _, note := range r.Notes {
			if !slices.Contains(all.Notes, note) {
				all.Notes = append(all.Notes, note)
			}
		}
		for _, c := range r.Ceilings {
			if known := all.ceiling(c.Device, c.DType); known != nil {
				known.GFLOPS, known.GBPerSecond = max(known.GFLOPS, c.GFLOPS), max(known.GBPerSecond, c.GBPerSecond)
			} else {
				all.Ceilings = append(all.Ceilings, c)
			}
		}
	}
	return all
}

func (r *Result) ceiling(device, dtype string) *Ceiling {
	for i, c := range r.Ceilings {
		if c.Device == device && c.DType == dtype {
			return &r.Ceilings[i]
		}
	}
	return nil
}

func (r *Result) table() measure.Table {
	header := []string{"op", "device", "dtype", "n", "batch", "time", "spread", "GFLOP/s", "transfer", "residual"}
	t := measure.Table{Header: header, Words: 3}
	for _, p := range r.Points {
		rate, transfer := "", ""
		if p.Flops > 0 {
			rate = number(p.GFLOPS)
		}
		if p.TransferSeconds > 0 {
			transfer = measure.Seconds(p.TransferSeconds)
		}
		spread := fmt.Sprintf("±%.1f%%", 100*p.Spread/p.Seconds)
		t.Rows = append(t.Rows, []string{
			p.Op, p.deviceLabel(), p.DType, fmt.Sprint(p.N), fmt.Sprint(p.Batch),
			measure.Seconds(p.Seconds), spread, rate, transfer, fmt.Sprintf("%.0e", p.Residual),
		})
	}
	t.Notes = []string{"host: " + r.Host}
	for _, name := range slices.Sorted(maps.Keys(r.Devices)) {
		t.Notes = append(t.Notes, name+": "+r.Devices[name])
	}
	for _, c := range r.Ceilings {
		rates := fmt.Sprintf("%s GFLOP/s, %s GB/s", number(c.GFLOPS), number(c.GBPerSecond))
		t.Notes = append(t.Notes, fmt.Sprintf("ceilings of %s in %s: %s", c.Device, c.DType, rates))
	}
	t.Notes = append(t.Notes, r.caveats()...)
	return t
}

func (p Point) deviceLabel() string {
	if p.Emulated {
		return p.Device + " (emulated)"
	}
	return p.Device
}

// caveats says what a reader might otherwise take the points for.
func (r *Result) caveats() (notes []string) {
	if slices.ContainsFunc(r.Points, func(p Point) bool { return p.Emulated }) {
		notes = append(notes, "emulated: rounded, and computed in float32; the time says nothing of tensor cores")
	}
	unrounded := func(p Point) bool { return isDouble(p.DType) && (p.Op == MatMulTF32.Name || p.Op == MatMulHalf.Name) }
	if slices.ContainsFunc(r.Points, unrounded) {
		notes = append(notes, "float64 and complex128 factors are never rounded, so those products have full precision")
	}
	return append(notes, r.Notes...)
}

// number gives three digits, and all of a larger whole number.
func number(x float64) string {
	if x >= 100 {
		return fmt.Sprintf("%.0f", x)
	}
	return fmt.Sprintf("%.3g", x)
}

// String is a table of the points, and the hardware.
func (r *Result) String() string { return r.table().String() }

// Render returns every chart that has something to show, and the table.
func (r *Result) Render() display.Data {
	var charts []sheet.Block
	drawers := []func() (*display.Figure, bool){r.time, r.rate, r.crossover, r.transfer, r.roofline}
	if r.variesPrecision() {
		drawers = append(drawers, r.accuracy)
	}
	for _, draw := range drawers {
		if f, drawn := draw(); drawn {
			charts = append(charts, sheet.Of(f.Render()))
		}
	}
	return sheet.Column(sheet.Row(charts...), sheet.Apart(sheet.Report(r.table()))).Bundle(r.String())
}
