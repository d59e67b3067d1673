package display_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"image/png"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/eigenpad/eigenpad/display"
	"github.com/eigenpad/eigenpad/linalg"
)

type node struct {
	name string
	next *node
}

type bold struct{ s string }

func (b bold) HTML() string  { return "<b>" + b.s + "</b>" }
func (b bold) Latex() string { return "$" + b.s + "$" }

type simple struct{}

func (simple) SimpleRender() display.MIMEMap { return display.MIMEMap{"text/markdown": "*a*"} }

func TestPlainTextIsWhatFmtPrints(t *testing.T) {
	for _, v := range []any{
		nil, 42, 0.1, float32(0.1), 2i, "a\nb", true, 'x', []int{1, 2}, [2]string{"a", "b"}, []byte("hi"), []any{1, nil},
		map[int]string{10: "x", 9: "y"}, map[[2]int]int{{10, 1}: 1, {9, 2}: 2}, map[string]int(nil), node{name: "a"}, &node{name: "a"},
		(*node)(nil), (*linalg.Array)(nil), (*bold)(nil), time.Second, []time.Duration{5}, errors.New("bad"), linalg.Float32,
	} {
		if got, want := text(v), fmt.Sprint(v); got != want {
			t.Errorf("%T: got %s, want %s", v, got, want)
		}
	}
}

func TestPlainTextIsBounded(t *testing.T) {
	ring, list, table := &node{name: "a"}, []any{1, nil}, map[string]any{}
	ring.next, list[1], table["self"] = &node{"b", ring}, list, table
	for want, v := range map[string]any{"&{a &{b <cycle>}}": ring, "[1 <cycle>]": list, "map[self:<cycle>]": table} {
		if got := text(v); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	var tree any = 1
	for range 100 {
		tree = []any{tree, tree, tree, tree, tree}
	}
	for _, v := range []any{make([]int, 1e6), strings.Repeat("λ", 1e6), tree, make([][500]int, 500)} {
		if got := text(v); len(got) > 50_000 || !strings.Contains(got, "…") {
			t.Errorf("%T: %d bytes", v, len(got))
		}
	}
}

func TestGroup(t *testing.T) {
	if d := display.Group(1, "a", []string{"b"}); len(d.Data) != 1 || text(d) != `1 "a" ["b"]` {
		t.Errorf("got %v", d)
	}
	A := linalg.Parse("2 1; 1 2")
	w, V := linalg.Eigh(A)
	contains(t, text(display.Group(w, V)), "eigenvalues:\n[1 3]", "eigenvectors:\n")
	P, L, U := linalg.LU(A)
	contains(t, markup(display.Group(P, L, U)), "A = P L U", "<b>L</b>", `1 &amp; 0 \\ 0.5 &amp; 1`)
}

func TestValuesRenderThemselves(t *testing.T) {
	if b := (bold{"x"}); markup(b) != "<b>x</b>" || latex(b) != "$x$" || text(b) != "{x}" {
		t.Errorf("got %v", display.Auto(b))
	}
	contains(t, part(display.Auto(simple{}), display.MIMETypeMarkdown), "*a*")
	encoded := display.Auto(image.NewGray(image.Rect(0, 0, 3, 2))).Data[display.MIMETypePNG].([]byte)
	if c, err := png.DecodeConfig(bytes.NewReader(encoded)); err != nil || c.Width != 3 {
		t.Errorf("got %v, %v", c, err)
	}
	contains(t, text(encoded), "image/png, ")
}

func TestConstructors(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a.svg")
	if err := os.WriteFile(path, []byte("<svg/>"), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		d          display.Data
		mime, want string
	}{
		{display.Latex("x"), display.MIMETypeLatex, `"$x$"`},
		{display.Latex(`5\$`), display.MIMETypeLatex, `"$5\\$ $"`},
		{display.Math("$x$"), display.MIMETypeLatex, `"$$x$$"`},
		{display.JSON(map[string]any{"a": 1}), display.MIMETypeJSON, `{"a":1}`},
		{display.PDF([]byte("abc")), display.MIMETypePDF, `"YWJj"`},
		{display.File(display.MIMETypeSVG, path), display.MIMETypeSVG, `"\u003csvg/\u003e"`},
		{display.Any(display.MIMETypeMarkdown, strings.NewReader("a")), display.MIMETypeMarkdown, `"a"`},
		{display.Any(display.MIMETypeJSON, []byte("[1]")), display.MIMETypeJSON, `[1]`},
	} {
		if got, _ := json.Marshal(c.d.Data[c.mime]); string(got) != c.want || text(c.d) == "" {
			t.Errorf("got %s, want %s", got, c.want)
		}
	}
	contains(t, text(display.File(display.MIMETypePNG, path+"x")), "error: ", "a.svgx")
}
