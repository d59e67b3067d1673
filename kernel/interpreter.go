package kernel

import (
	"github.com/eigenpad/eigenpad/kernel/internal/cell"
	"github.com/eigenpad/eigenpad/kernel/internal/language"
)

// newInterpreter makes what runs the cells.
func newInterpreter() language.Interpreter { return cell.New() }
