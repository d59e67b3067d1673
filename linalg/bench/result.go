package bench

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"github.com/eigenpad/eigenpad/display"
	"github.com/eigenpad/eigenpad/internal/atomicfile"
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
	Spread  float64 `json:"spread"`  // their median distance from that
	Runs    int     `json:"runs"`
	Loops   int     `json:"loops"` // calls in a run
	// TransferSeconds is what sending the inputs and fetching the results adds. On the host it is 0.
	TransferSeconds float64 `json:"transfer_seconds"`

	Flops    float64 `json:"flops"`
	GFLOPS   float64 `json:"gflops"`
	Bytes    int64   `json:"bytes"` // in the inputs and the results
	Residual float64 `json:"residual"`
}

// Ceiling is the best that a device was measured to do in a dtype.
type Ceiling struct {
	_ struct{} // literals must name their fields, so that more can be added

	Device      string  `json:"device"`
	DType       string  `json:"dtype"`
	GFLOPS      float64 `json:"gflops"`        // in a large product
	GBPerSecond float64 `json:"gb_per_second"` // read plus written, in a large copy
}

func newResult() *Result {
	processor := runtime.GOARCH
	info, _ := os.ReadFile("/proc/cpuinfo")
	if m := regexp.MustCompile(`(?m)^model name\s*: (.*)`).FindSubmatch(info); m != nil {
		processor = string(m[1])
	}
	host := fmt.Sprintf("%s, %d threads, %s", processor, runtime.GOMAXPROCS(0), runtime.GOOS)
	return &Result{Version: version.String(), Host: host, Devices: map[string]string{}}
}

// Join returns the points of several results of one machine together, with the
// highest ceilings that any measured.
func Join(results ...*Result) *Result {
	all := newResult()
	for _, r := range results {
		all.Version, all.Host = r.Version, r.Host
		maps.Copy(all.Devices, r.Devices)
		all.Points = append(all.Points, r.Points...)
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
			p.Op, p.Device, p.DType, fmt.Sprint(p.N), fmt.Sprint(p.Batch),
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
	return t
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
	for _, draw := range []func() (*display.Figure, bool){r.time, r.rate, r.crossover, r.transfer, r.roofline} {
		if f, drawn := draw(); drawn {
			charts = append(charts, sheet.Of(f.Render()))
		}
	}
	return sheet.Column(sheet.Row(charts...), sheet.Apart(sheet.Report(r.table()))).Bundle(r.String())
}

// Save writes a .json file of the whole result, or a .csv file with a row for
// each point. Both name the hardware.
func (r *Result) Save(path string) error {
	var data bytes.Buffer
	var err error
	switch strings.ToLower(filepath.Ext(path)) {
	case ".json":
		encoder := json.NewEncoder(&data)
		encoder.SetIndent("", "  ")
		err = encoder.Encode(r)
	case ".csv":
		err = csv.NewWriter(&data).WriteAll(r.records())
	default:
		return fmt.Errorf("bench: cannot save %s: the name must end in .csv or .json", path)
	}
	if err != nil {
		return err
	}
	return atomicfile.Write(path, &data, 0o644)
}

func (r *Result) records() [][]string {
	const header = "op device dtype n batch seconds spread runs loops transfer_seconds " +
		"flops gflops bytes residual hardware host version"
	records := [][]string{strings.Fields(header)}
	for _, p := range r.Points {
		var record []string
		values := []any{
			p.Op, p.Device, p.DType, p.N, p.Batch, p.Seconds, p.Spread, p.Runs, p.Loops, p.TransferSeconds,
			p.Flops, p.GFLOPS, p.Bytes, p.Residual, r.Devices[p.Device], r.Host, r.Version,
		}
		for _, value := range values {
			// A spreadsheet would run a name that looks like a formula.
			if text, ok := value.(string); ok && strings.IndexAny(text, "=+-@\t\r") == 0 {
				value = "'" + text
			}
			record = append(record, fmt.Sprint(value))
		}
		records = append(records, record)
	}
	return records
}
