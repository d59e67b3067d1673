package measure

import (
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/eigenpad/eigenpad/internal/backend"
	"github.com/eigenpad/eigenpad/internal/memory"
)

// Table is rows of text under a header.
type Table struct {
	Header []string
	Rows   [][]string
	// Words is how many of the first columns are aligned left. The rest hold numbers.
	Words int
	Notes []string
}

// String aligns the columns with spaces.
func (t Table) String() string {
	rows := slices.Concat([][]string{t.Header}, t.Rows)
	widths := make([]int, len(t.Header))
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], utf8.RuneCountInString(cell))
		}
	}
	var lines []string
	for _, row := range rows {
		var cells []string
		for i, cell := range row {
			width := widths[i]
			if i < t.Words {
				width = -width
			}
			cells = append(cells, fmt.Sprintf("%*s", width, cell))
		}
		lines = append(lines, strings.TrimRight(strings.Join(cells, "  "), " "))
	}
	return strings.Join(append(lines, t.Notes...), "\n")
}

// Table has a row for each kind of call.
func (p Profile) Table() Table {
	header := []string{"call", "shapes", "dtype", "ran on", "calls", "time", "share", "read + written", "transferred"}
	t := Table{Header: header, Words: 4}
	var total time.Duration
	for _, r := range p.Rows {
		total += r.Elapsed
	}
	for _, r := range p.Rows {
		share := fmt.Sprintf("%.0f%%", 100*float64(r.Elapsed)/float64(max(total, 1)))
		dtype := r.DType
		if r.Emulated != backend.FullPrecision {
			dtype += fmt.Sprintf(" (%v, emulated)", r.Emulated)
		}
		t.Rows = append(t.Rows, []string{
			r.Call, r.Shapes, dtype, r.Devices, fmt.Sprint(r.Count), Seconds(r.Elapsed.Seconds()), share,
			memory.Format(r.Touched), memory.Format(r.Transferred),
		})
	}
	inOperations, inAll := Seconds(total.Seconds()), Seconds(p.Wall.Seconds())
	t.Notes = []string{fmt.Sprintf("%s in array operations, of %s in all", inOperations, inAll)}
	return t
}

// String is the profile as a plain table.
func (p Profile) String() string { return p.Table().String() }
