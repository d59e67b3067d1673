package display

import (
	"errors"

	"github.com/eigenpad/eigenpad/internal/typeset"
)

// Check shows whether an exercise's claim holds. A false one does not stop the notebook.
//
//	display.Check("x solves A x = b", linalg.AllClose(A.MatMul(x), b))
func Check(claim string, holds bool) Data {
	if holds {
		return verdict(typeset.Good, "✓ Correct: "+claim)
	}
	return verdict(typeset.Alert, "✗ Not yet: "+claim)
}

// Require is [Check] for work that is marked: a false claim fails the cell, with a
// *linalg.Error. It shows a true one at once, so a cell may require several things.
func Require(claim string, holds bool) {
	if !holds {
		check("Require", errors.New("not yet: "+claim))
	}
	Show(Check(claim, true))
}
