package display

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/eigenpad/eigenpad/internal/figure"
	"github.com/eigenpad/eigenpad/internal/sheet"
	"github.com/eigenpad/eigenpad/linalg"
)

// Animation is a loop of figures on common axes. It is one SVG image, which
// plays with no kernel and no script.
type Animation struct {
	frames  []*figure.Figure
	seconds float64
}

// Animate calls frame for k = 0, 1, ..., n-1, where n is at most 500, and shows
// the figures at five a second. They take the first one's size and kinds of axis.
func Animate(n int, frame func(k int) *Figure) *Animation {
	if n < 1 || n > 500 {
		fail("Animate", linalg.ErrArgument, "need 1 to 500 frames, not %d", n)
	}
	a := &Animation{seconds: 0.2}
	for k := range n {
		f := frame(k)
		if f == nil {
			fail("Animate", linalg.ErrArgument, "frame %d is nil", k)
		}
		a.frames = append(a.frames, f.inner())
		if !figure.Alike(a.frames[0], f.inner()) {
			fail("Animate", linalg.ErrArgument, "frame %d differs from the first in its panels or its dimensions", k)
		}
	}
	return a
}

// FPS returns the animation at another rate, from 0.1 to 60 frames a second.
func (a *Animation) FPS(rate float64) *Animation {
	if !(rate >= 0.1 && rate <= 60) {
		fail("FPS", linalg.ErrArgument, "need 0.1 to 60 frames a second, not %g", rate)
	}
	return &Animation{a.frames, 1 / rate}
}

// Render returns the moving picture.
func (a *Animation) Render() Data {
	return sheet.Bundle(figure.Film(a.frames, a.seconds), a.String())
}

// String describes the last frame.
func (a *Animation) String() string {
	return fmt.Sprintf("animation of %d frames, which ends with:\n%s", len(a.frames), a.frames[len(a.frames)-1])
}

// Save writes the animation, on white, to an .svg file.
func (a *Animation) Save(path string) error {
	if extension := filepath.Ext(path); !strings.EqualFold(extension, ".svg") {
		return fmt.Errorf("an animation is saved as .svg, not %q", extension)
	}
	return save(figure.Film(a.frames, a.seconds), path)
}
