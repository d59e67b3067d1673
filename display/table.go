package display

import (
	"slices"
	"strings"

	"github.com/eigenpad/eigenpad/internal/format"
	"github.com/eigenpad/eigenpad/internal/sheet"
	"github.com/eigenpad/eigenpad/internal/tensor"
	"github.com/eigenpad/eigenpad/internal/typeset"
	"github.com/eigenpad/eigenpad/linalg"
)

// tableData shows the corners of a table that was loaded from a file.
func tableData(t *linalg.Table) Data {
	const mostRows, mostColumns, longestText = 10, 12, 60
	columns := (*format.Columns)(t).List()
	g := grid{rows: places(t.Len(), mostRows), numbered: true}
	g.cells = make([][]entry, len(g.rows))
	for _, j := range places(len(columns), mostColumns) {
		name := "⋯"
		if j != gap {
			name = typeset.Clip(columns[j].Name, longestText)
		}
		g.header = append(g.header, name)
		for k, i := range g.rows {
			var cell entry
			switch {
			case i == gap:
				cell.Text = "⋮"
			case j == gap:
				cell.Text = "⋯"
			case columns[j].IsMissing(i):
				cell = entry{Text: "NaN", Colour: typeset.Alert}
			default:
				cell.Text = typeset.Clip(columns[j].StringAt(i), longestText)
			}
			g.cells[k] = append(g.cells[k], cell)
		}
	}
	about := tensor.Plural(t.Len(), "row") + " of " + tensor.Plural(len(columns), "column")
	text := strings.Join(typeset.Grid(slices.Insert(g.texts(), 0, g.header)), "\n")
	return sheet.Column(g.table(), sheet.Caption(about)).Bundle(text + "\n" + about)
}

func startsWithTable(values []any) bool {
	if len(values) == 0 {
		return false
	}
	_, ok := values[0].(*linalg.Table)
	return ok
}

// tableItems returns the named columns of a table, or else all, as if each had been given after its name.
func tableItems(op string, t *linalg.Table, names []any) (list []item) {
	as(op, func() {
		all := t.Names()
		if len(names) == 0 {
			for _, name := range all {
				names = append(names, name)
			}
		}
		for _, name := range names {
			name, ok := name.(string)
			if !ok {
				fail(op, linalg.ErrArgument, "only the names of its columns may follow a table")
			}
			if j := slices.Index(all, name); j >= 0 && (*format.Columns)(t).List()[j].IsText() {
				list = append(list, item{name, t.Strings(name)})
			} else {
				list = append(list, item{name, t.Array(name)})
			}
		}
	})
	return list
}

// withoutGroups takes from a list of series a last one of text, which sorts the points into groups.
func withoutGroups(list []item) (series []item, groups []string) {
	if len(list) > 1 {
		if groups, ok := list[len(list)-1].value.([]string); ok {
			return list[:len(list)-1], groups
		}
	}
	return list, nil
}
