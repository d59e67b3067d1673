package display_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/eigenpad/eigenpad/display"
	"github.com/eigenpad/eigenpad/internal/frontend"
	"github.com/eigenpad/eigenpad/linalg"
	"github.com/eigenpad/eigenpad/linalg/steps"
)

// sent lists the MIME types of what a notebook gets for d, besides plain text.
func sent(d display.Data, most int) string {
	var outputs []string
	for _, output := range d.Transient[frontend.LayoutKey].(frontend.Layout).Outputs(d, most) {
		types := slices.DeleteFunc(slices.Sorted(maps.Keys(output.Data)), func(t string) bool { return t == display.MIMETypeText })
		outputs = append(outputs, strings.Join(types, "+"))
	}
	return strings.Join(outputs, " ")
}

func TestResultsTravelInFormsThatSurviveAnExport(t *testing.T) {
	const picture, formula, table = "application/pdf+image/svg+xml", "text/latex", "text/html+text/latex"
	A, f := linalg.Eye(2), display.Line([]int{1, 2})
	changed := f.Render()
	changed.Data[display.MIMETypeHTML] = "mine"
	for i, c := range []struct {
		value any
		most  int
		want  string
	}{
		{f, 9, picture}, {A, 9, formula}, {linalg.Eye(20), 9, picture}, {display.Table(A), 9, table},
		{display.Row("A", A, "f", f, "n", 1), 9, picture}, {display.Group(linalg.LU(A)), 9, formula},
		{display.Row(display.HTML("<i>a</i>"), A), 9, table}, {steps.RREF(A), 9, formula},
		{steps.Jacobi(A, 1), 9, formula + " " + picture},
		{display.Row(f, display.Markdown("*a*"), f), 9, picture + " text/markdown " + picture},
		{display.Row(f, display.Markdown("*a*"), f), 2, picture + " text/markdown"},
		{display.Row(f, display.Latex("x")), 1, "text/html"},
		{changed, 9, "image/svg+xml+text/html"},
	} {
		if got := sent(display.Auto(c.value), c.most); got != c.want {
			t.Errorf("case %d is sent as %s, not %s", i, got, c.want)
		}
	}
}
