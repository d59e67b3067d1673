package figure

import (
	"github.com/eigenpad/eigenpad/internal/typeset"
)

// Draw returns the figure's picture.
func (f *Figure) Draw() *Drawing { return drawTogether([]*Figure{f})[0] }

// drawTogether draws figures on common axes. They have the same number of panels.
func drawTogether(figures []*Figure) []*Drawing {
	drawings := make([]*Drawing, len(figures))
	if figures[0].Panels == nil {
		fr := frameOf(figures...)
		for i, f := range figures {
			drawings[i] = f.draw(fr)
		}
		return drawings
	}
	parts := make([][]*Drawing, len(figures))
	for k := range figures[0].Panels {
		var same []*Figure
		for _, f := range figures {
			same = append(same, f.Panels[k])
		}
		for i, part := range drawTogether(same) {
			parts[i] = append(parts[i], part)
		}
	}
	for i, f := range figures {
		var lines []*Drawing
		if f.Title != "" {
			lines = append(lines, Phrase(typeset.Entry{Text: f.Title}, 17))
		}
		for _, note := range f.notes() {
			lines = append(lines, Phrase(typeset.Entry{Text: note, Colour: typeset.Faint}, 12))
		}
		drawings[i] = OnPaper(Above(append(lines, tiled(f.Columns, parts[i]))...))
	}
	return drawings
}

// Alike reports whether two figures can share their axes, as the frames of a film do.
func Alike(f, g *Figure) bool {
	if len(f.Panels) != len(g.Panels) || (f.Space == nil) != (g.Space == nil) {
		return false
	}
	for k := range f.Panels {
		if !Alike(f.Panels[k], g.Panels[k]) {
			return false
		}
	}
	return true
}
