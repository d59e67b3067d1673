package cell

import (
	"slices"
	"strings"
	"testing"

	"github.com/eigenpad/eigenpad/kernel/internal/language"
)

const declarations = `
// Norm is the length of p.
func (p *Point) Norm() float64 { return math.Hypot(p.X, p.y) }
type Named struct{ Name string }
type Point struct { X, y float64; Named }
points := []Point{{}}
größe := 2
A := linalg.Eye(2)`

func TestComplete(t *testing.T) {
	n := newNotebook(t)
	n.must(declarations)
	for code, want := range map[string]string{
		"poi|":                              "points",
		"x := \"é\" + grö|":                 "größe",
		"lin|":                              "linalg",
		"linalg.Eigv|":                      "Eigvals Eigvalsh",
		"A.T().MatM|(A)":                    "MatMul",
		"points[0].|":                       "Name Named Norm X y",
		"fmt.Println(1, points[0].N|":       "Name Named Norm",
		"for _, each := range points { ea|": "each",
		"if points[0].No|":                  "Norm",
		"func f(radius int) int {\n\treturn rad|\n}": "radius",
		"w, V := linalg.Eigh(A)\nV.Sha|":             "Shape",
		"var b strings.Builder\nb.|":                 "Cap Grow Len Reset String Write WriteByte WriteRune WriteString",
		"import s \"sort\"\ns.Ints|":                 "Ints IntsAreSorted",
		"slices.SortF|":                              "SortFunc",
		"q := Point{Nam|":                            "Name Named",
		"fallt|":                                     "fallthrough",
		"%tim|":                                      "time timeit",
		"%timeit linalg.Sol|":                        "Solve",
		"%cd /tmp\npoi|":                             "points",
		"os.Open(\"testd|\")":                        "testdata/",
		"f(`testdata/programs/n|":                    "names.go nilarrays.go",
		"f(\"testd\", nop|":                          "",
		"\"poi|":                                     "",
		"// poi|":                                    "",
		"nope.|":                                     "",
		")]}.|":                                      "",
	} {
		cursor := strings.Index(code, "|")
		c := n.Complete(strings.Replace(code, "|", "", 1), cursor)
		var got []string
		for _, m := range c.Matches {
			got = append(got, m.Text)
		}
		if !slices.Equal(got, strings.Fields(want)) || len(got) > 0 && (c.End != cursor || !strings.HasPrefix(got[0], code[c.Start:c.End])) {
			t.Errorf("%q: got %v for [%d:%d], want %s", code, got, c.Start, c.End, want)
		}
	}
}

func TestInspect(t *testing.T) {
	n := newNotebook(t)
	n.must(declarations)
	for code, want := range map[string][]string{
		"math.Hy|pot(1, 2)":            {"func math.Hypot(p float64, q float64) float64"},
		"linalg.Eigh(A.T(), |":         {"func linalg.Eigh(a *linalg.Array", "eigenvalues", "Example:", "// [1 3]"},
		"A.MatMul(|)":                  {"MatMul(b *linalg.Array", "MatMul returns", "// [[ 7 10]"},
		"linalg.Eigh(A.T())|":          {"func linalg.Eigh("},
		"linalg.Inv(A.T()|)":           {"T() *linalg.Array"},
		"linalg.Inv((A)|)":             {"func linalg.Inv("},
		"linalg.Upper|":                {"triangle"},
		"linalg.Array|":                {"type linalg.Array struct{/* unexported fields */}"},
		"lin|alg":                      {"Package linalg"},
		"points[0].Norm|":              {"func (*Point).Norm() float64", "Norm is the length of p."},
		"poi|nts":                      {"var points []Point"},
		"math.Pi|":                     {"= 3.14159"},
		"x := 1.5\nfmt.Println(x|, 2)": {"var x float64"},
		"nope|":                        nil,
		"1 + |":                        nil,
	} {
		found := n.Inspect(strings.Replace(code, "|", "", 1), strings.Index(code, "|"))
		if (found == nil) != (want == nil) {
			t.Errorf("%q: got %v", code, found)
			continue
		}
		for _, part := range want {
			if text := found.Data["text/plain"].(string); !strings.Contains(text, part) {
				t.Errorf("%q: no %q in\n%s", code, part, text)
			}
		}
	}
}

func TestIsComplete(t *testing.T) {
	n := newNotebook(t)
	for code, want := range map[string]language.State{
		"": language.Complete, "x := 1 // note": language.Complete, "%who\n!ls (": language.Complete, "func f() {\n}\nf()": language.Complete,
		"1 +": language.Incomplete, "f(1,\n": language.Incomplete, "/* a": language.Incomplete, "s := `a\n%b": language.Incomplete,
		"x := := 1": language.Invalid, "f())": language.Invalid, `s := "a`: language.Invalid,
	} {
		if got, _ := n.IsComplete(code); got != want {
			t.Errorf("%q: got %s, want %s", code, got, want)
		}
	}
}
