package bench

import (
	"encoding/csv"
	"encoding/json"
	"encoding/xml"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/eigenpad/eigenpad/display"
	"github.com/eigenpad/eigenpad/internal/frontend"
	"github.com/eigenpad/eigenpad/internal/measure"
	"github.com/eigenpad/eigenpad/internal/testenv"
	"github.com/eigenpad/eigenpad/linalg"
)

var (
	all    = []Op{MatMul, MatMulTF32, MatMulHalf, Add, Solve, Inv, Cholesky, QR, Eigh, SVD}
	fields = []linalg.DType{linalg.Float32, linalg.Float64, linalg.Complex64, linalg.Complex128}
)

func hurried(sizes ...int) Plan {
	return Plan{Sizes: sizes, Devices: []string{"cpu"}, Time: time.Microsecond}
}

var wantError = testenv.WantError

func TestEveryOpPassesItsCheck(t *testing.T) {
	plan := hurried(20, 1, 3)
	plan.Batch, plan.DTypes = 30, fields
	for _, op := range all {
		r, err := Sweep(op, plan)
		if err != nil || len(r.Points) != 12 || len(r.Ceilings) != 4 {
			t.Fatalf("%s: %v, %v", op.Name, r, err)
		}
		p := r.Points[11]
		if p.N != 20 || p.DType != "complex128" || p.Flops != 4*30*op.Flops(20) || p.GFLOPS != p.Flops/p.Seconds/1e9 || p.TransferSeconds != 0 {
			t.Errorf("got %+v", p)
		}
	}
}

func TestFloat16IsSweptAndChecked(t *testing.T) {
	plan := hurried(2, 40)
	plan.DTypes = []linalg.DType{linalg.Float16, linalg.Float32}
	for _, op := range all {
		r, err := Sweep(op, plan)
		if err != nil || !r.Points[1].Emulated || r.Points[1].Residual < 1e-5 {
			t.Fatalf("%s: %v, %v", op.Name, r, err)
		}
		if chart := r.Accuracy().String(); !strings.Contains(chart, "cpu (emulated) float16") {
			t.Errorf("%s: got %s", op.Name, chart)
		}
	}
	nearly := MatMul
	nearly.Run = func(in arrays) arrays { return arrays{in[0].MatMul(in[1]).Mul(1.02)} }
	plan.Sizes = []int{100}
	_, err := Sweep(nearly, plan)
	wantError(t, err, "float16 on cpu, n = 100: the result is wrong")
}

// One element of one result, in the last matrix, and only once the timing has begun.
func TestAWrongResultIsRefused(t *testing.T) {
	plan := hurried(40)
	plan.Batch, plan.DTypes = 3, fields[:1]
	for _, op := range all {
		for output := range len(op.Run(op.Inputs(linalg.NewRandom(1), 1, 2))) {
			for _, fault := range []float64{3, math.NaN()} {
				calls, faulty := 0, op
				faulty.Run = func(in arrays) arrays {
					out := op.Run(in)
					if calls++; calls > 2 {
						corner := out[output].Index(-1).Slice(linalg.Span(0, 1))
						corner.Assign(corner.Add(fault))
					}
					return out
				}
				_, err := Sweep(faulty, plan)
				wantError(t, err, op.Name+", float32 on cpu, n = 40: the result is wrong")
			}
		}
	}
}

func TestStrayWorkIsRefused(t *testing.T) {
	other, _ := linalg.Open("go")
	plan := hurried(4)
	plan.DTypes = fields[:1]
	for complaint, run := range map[string]func(arrays) arrays{
		"ran on go":           func(in arrays) arrays { return Add.Run(arrays{in[0].To(other), in[1]}) },
		"computed in float64": func(in arrays) arrays { return Add.Run(arrays{in[0].As(linalg.Float64), in[1]}) },
		"linalg.Cholesky: ":   func(in arrays) arrays { return arrays{linalg.Cholesky(in[0].Mul(0))} },
	} {
		op := Add
		op.Run = run
		_, err := Sweep(op, plan)
		wantError(t, err, complaint)
	}
}

func TestBadPlans(t *testing.T) {
	for complaint, plan := range map[string]Plan{
		"must be positive": {Sizes: []int{4, 0}},
		"wider type":       {DTypes: []linalg.DType{linalg.Int64}},
		"auto moves work":  {Devices: []string{"auto"}},
		"unknown device":   {Devices: []string{"tpu"}},
		"listed twice":     {Devices: []string{"go", "go"}},
		"out of memory":    hurried(1 << 24),
	} {
		_, err := Sweep(Add, plan)
		wantError(t, err, complaint)
	}
	_, err := Sweep(Op{Name: "unchecked", Inputs: Add.Inputs, Run: Add.Run}, Plan{})
	wantError(t, err, "Residual")
}

type notebook struct {
	frontend.Frontend
	sync.Mutex
	shown []string
}

func (n *notebook) Display(d frontend.Data) error { return n.Update(d) }

func (n *notebook) Update(d frontend.Data) error {
	n.Lock()
	defer n.Unlock()
	n.shown = append(n.shown, d.Data["text/html"].(string))
	return nil
}

func TestProgressAndInterrupt(t *testing.T) {
	n := &notebook{Frontend: frontend.Current()}
	defer frontend.Attach(n)()
	op := Op{Name: "<view>", Inputs: Add.Inputs, Residual: func(in, out arrays) float64 { return distance(out[0], in[0].T()) }}
	op.Run = func(in arrays) arrays {
		if in[0].Dim(1) == 3 {
			measure.Interrupt()
		}
		return arrays{in[0].T()} // which must not be freed
	}
	r, err := Sweep(op, hurried(2, 3, 4))
	if wantError(t, err, "interrupted"); len(r.Points) != 1 {
		t.Errorf("got %v", r)
	}
	if _, err := Sweep(Add, hurried(2, 3)); err != nil {
		t.Errorf("the interrupt outlasts its sweep: %v", err)
	}
	n.Lock()
	defer n.Unlock()
	if shown := strings.Join(n.shown, "\n"); !strings.Contains(shown, "&lt;view&gt;") || !strings.Contains(shown, "3/3 in") {
		t.Errorf("got %s", shown)
	}
}

// invented is a result from a formula, for the drawing code. It describes no hardware.
func invented() *Result {
	r := &Result{Version: "v", Host: "a host", Devices: map[string]string{"near": "one device", "far": "another, with a comma"}}
	for i, device := range []string{"near", "far"} {
		peak, delay := []float64{50, 2000}[i], []float64{1e-6, 2e-5}[i]
		r.Ceilings = append(r.Ceilings, Ceiling{Device: device, DType: "float64", GFLOPS: peak, GBPerSecond: peak / 4})
		for n := 16; n <= 2048; n *= 2 {
			p := Point{Op: "=a<b", Device: device, DType: "float64", N: n, Batch: 1, Flops: MatMul.Flops(n), Bytes: int64(24 * n * n)}
			p.Seconds, p.TransferSeconds = delay+p.Flops/peak/1e9, float64(i)*(delay+float64(p.Bytes)/5e9)
			p.GFLOPS = p.Flops / p.Seconds / 1e9
			r.Points = append(r.Points, p)
		}
	}
	return r
}

func TestCharts(t *testing.T) {
	r := invented()
	one := &Result{Points: r.Points[:1]}
	for chart, texts := range map[*display.Figure][]string{
		r.Time():           {"Time: =a&lt;b, float64", ">far<"},
		r.Rate():           {"GFLOP/s", ">near<"},
		r.Crossover():      {"times faster than near", "far: ahead from n = 128", "far with transfer: ahead from n = 256"},
		r.Transfer():       {"far compute", "far transfer"},
		r.Roofline():       {"far float64 roof", "flops per byte"},
		one.Time():         {">near<"},
		one.Crossover():    {"needs two devices"},
		one.Transfer():     {"not transferred"},
		one.Roofline():     {"needs ceilings"},
		new(Result).Time(): {"no points"},
	} {
		svg := chart.Render().Data[display.MIMETypeSVG].(string)
		if err := xml.Unmarshal([]byte(svg), new(struct{})); err != nil || strings.Contains(svg, "NaN") {
			t.Errorf("%v: %v", chart, err)
		}
		for _, text := range texts {
			if !strings.Contains(svg, text) {
				t.Errorf("%v lacks %q", chart, text)
			}
		}
	}
	html := func(r *Result) string { return r.Render().Data[display.MIMETypeHTML].(string) }
	if page := html(r); strings.Count(page, "<img ") != 5 || strings.Contains(page, "a<b") || strings.Count(html(one), "<img ") != 2 {
		t.Errorf("got %.300s", page)
	}
}

func TestSaveAndJoin(t *testing.T) {
	r, dir := invented(), t.TempDir()
	saved := func(name string) []byte {
		path := filepath.Join(dir, name)
		if err := r.Save(path); err != nil {
			t.Fatal(err)
		}
		data, _ := os.ReadFile(path)
		return data
	}
	back := new(Result)
	if err := json.Unmarshal(saved("r.json"), back); err != nil || !reflect.DeepEqual(back, r) {
		t.Errorf("got %v, %v", back, err)
	}
	rows, err := csv.NewReader(strings.NewReader(string(saved("r.CSV")))).ReadAll()
	if err != nil || len(rows) != 17 || rows[16][0] != "'=a<b" || rows[0][14] != "hardware" || rows[16][14] != r.Devices["far"] {
		t.Errorf("got %v, %v", rows, err)
	}
	wantError(t, r.Save(filepath.Join(dir, "r.txt")), ".csv or .json")

	back.Ceilings[0].GFLOPS = 60
	if both := Join(r, back); len(both.Points) != 32 || len(both.Ceilings) != 2 || both.Ceilings[0].GFLOPS != 60 || r.Ceilings[0].GFLOPS != 50 {
		t.Errorf("got %v", both)
	}
}
