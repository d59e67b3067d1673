//go:build !js

package cell

import (
	"go/token"
	"strings"

	"github.com/eigenpad/eigenpad/internal/gokernel"
	"github.com/eigenpad/eigenpad/kernel/internal/simt"
)

// offerKernels lets cuda.Run read this session's functions. What it has translated lasts for one cell.
func (s *Session) offerKernels() { gokernel.BeginCell(simt.NewCompiler(s.lineAt)) }

func (s *Session) lineAt(pos token.Pos) simt.Line {
	at := s.locate(pos)
	if at.source == nil {
		return simt.Line{Place: "a library"}
	}
	return simt.Line{Place: at.describe(), Code: strings.TrimSpace(at.excerpt()[0])}
}
