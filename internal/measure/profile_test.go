package measure_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/eigenpad/eigenpad/internal/measure"
	"github.com/eigenpad/eigenpad/internal/sheet"
	"github.com/eigenpad/eigenpad/linalg"
	"github.com/eigenpad/eigenpad/linalg/blas"
)

func TestProfileListsEachCall(t *testing.T) {
	device, err := linalg.Open("go")
	if err != nil {
		t.Fatal(err)
	}
	a, x := linalg.Eye(10, device, linalg.Float32), linalg.Ones(10).To(device)
	outer := measure.Start()
	a.Exp()
	recorder := measure.Start()
	for range 3 {
		a.MatMul(a.T())
	}
	linalg.Solve(a, x)
	if linalg.Try(func() { linalg.Cholesky(a.Neg()) }) == nil {
		t.Error("Cholesky did not fail")
	}
	linalg.NewRandom(1, device).Normal(5)
	for range 2 {
		if _, err := blas.Nrm2(x); err != nil {
			t.Error(err)
		}
	}
	p := recorder.Stop()
	if rows := outer.Stop().Rows; len(rows) != len(p.Rows)+1 {
		t.Errorf("the outer profile has %v", rows)
	}
	a.Sin()

	var got []string
	for _, r := range recorder.Stop().Rows {
		got = append(got, strings.Join([]string{r.Call, r.Shapes, r.DType, r.Devices, strings.Repeat("x", r.Count)}, "|"))
	}
	want := []string{
		"linalg.MatMul|(10, 10) (10, 10)|float32|go|xxx",
		"linalg.Solve|(10, 10) (10,)|float64|go|x",
		"linalg.Neg|(10, 10)|float32|go|x",
		"linalg.Cholesky|(10, 10)|float32|go|x",
		"linalg.Random.Normal|(5,)|float64|go|x",
		"blas.Nrm2|(10,)|float64|go|xx",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got\n%s", strings.Join(got, "\n"))
	}
	if r := p.Rows[0]; r.Touched != 3*3*400 || r.Transferred != 0 || r.Elapsed > p.Wall {
		t.Errorf("got %+v", r)
	}
	if !strings.Contains(p.String(), "3.516 KiB") || !strings.Contains(html(p.Table()), ">linalg.Solve</td>") {
		t.Errorf("got\n%v\n%s", p, html(p.Table()))
	}
}

func html(t measure.Table) string { return sheet.Report(t).Bundle("").Data["text/html"].(string) }

func TestProfileIsBounded(t *testing.T) {
	a := linalg.Ones(2000)
	recorder := measure.Start()
	for n := range 2000 {
		a.Slice(linalg.Span(0, n+1)).Neg()
	}
	if rows := recorder.Stop().Rows; len(rows) != 501 || rows[500].Count != 1500 {
		t.Errorf("%d rows, the last %+v", len(rows), rows[len(rows)-1])
	}
}

func TestTableKeepsTextAsText(t *testing.T) {
	table := measure.Table{Header: []string{"name", "µs"}, Rows: [][]string{{"<b>", "1"}}, Words: 1, Notes: []string{"<i>"}}
	if html := html(table); strings.Contains(html, "<b></td>") || strings.Contains(html, "<i>") || table.String() != "name  µs\n<b>    1\n<i>" {
		t.Errorf("got %s\n%v", html, table)
	}
}
