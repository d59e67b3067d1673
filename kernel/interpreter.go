package kernel

import "github.com/eigenpad/eigenpad/kernel/internal/language"

// newInterpreter makes what runs the cells.
var newInterpreter func() language.Interpreter
