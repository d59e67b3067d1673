package lapack

import (
	"errors"
	"fmt"
	"testing"

	"github.com/eigenpad/eigenpad/linalg"
)

// The numerical checks are in the conformance suite.

func TestFailureOverwritesNothing(t *testing.T) {
	a, b := linalg.Parse("1 2; 2 4"), linalg.Vector(1, 1)
	errOf := func(_ *linalg.Array, err error) error { return err }
	for i, c := range []struct{ err, kind error }{
		{errOf(Gesv(a, b)), linalg.ErrSingular},
		{Sysv(a, b), linalg.ErrSingular},
		{Posv(a, b), linalg.ErrNotPositiveDefinite},
		{errOf(Sygvd(a, a)), linalg.ErrNotPositiveDefinite},
		{errOf(Gesv(a, linalg.Ones(3))), linalg.ErrShape},
		{errOf(Gesv(a, b.As(linalg.Float32))), linalg.ErrDType},
		{errOf(Getrf(a.As(linalg.Int64))), linalg.ErrDType},
		{errOf(Syev(a, linalg.IndexRange(0, 1))), linalg.ErrShape},
		{errOf(Syev(a, linalg.Thin)), linalg.ErrArgument},
		{Ormqr(a, linalg.Ones(3), b), linalg.ErrShape},
	} {
		if !errors.Is(c.err, c.kind) {
			t.Errorf("case %d: got %v, want %v", i, c.err, c.kind)
		}
	}
	if got := fmt.Sprint(a.Floats(), b); got != "[1 2 2 4] [1 1]" {
		t.Errorf("the operands became %s", got)
	}
}

func ExamplePotrf() {
	a := linalg.Parse("4 2; 2 -1")
	fmt.Println(Potrf(a))
	a.Set(10, 1, 1)
	err := Potrf(a, linalg.Upper)
	fmt.Println(a, err)
	// Output:
	// lapack.Potrf: matrix is not positive definite: the leading minor of order 2 is not positive [shape (2, 2)]
	// [[2 1]
	//  [2 3]] <nil>
}
