package blas

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/eigenpad/eigenpad/linalg"
)

// The numerical checks are in the conformance suite.

func TestMisuseIsReturnedAndWritesNothing(t *testing.T) {
	a, x := linalg.Parse("1 2; 3 4"), linalg.Vector(1, 2)
	z := x.Mul(1i)
	_, dotErr := Dot(z, z)
	for _, c := range []struct {
		err, kind error
		op        string
	}{
		{Axpy(1, linalg.Ones(3), x), linalg.ErrShape, "blas.Axpy"},
		{Axpy(1, z, x), linalg.ErrDType, "blas.Axpy"},
		{Scal(2i, x), linalg.ErrDType, "blas.Scal"},
		{Scal(0.5, x.As(linalg.Int64)), linalg.ErrDType, "blas.Scal"},
		{Scal("two", x), linalg.ErrArgument, "blas.Scal"},
		{Scal(2, nil), linalg.ErrArgument, "blas.Scal"},
		{Copy(z, x), linalg.ErrDType, "blas.Copy"},
		{Swap(a, x.BroadcastTo(2, 2)), linalg.ErrArgument, "blas.Swap"},
		{dotErr, linalg.ErrDType, "blas.Dot"},
		{Ger(1, x, linalg.Ones(3), a), linalg.ErrShape, "blas.Ger"},
		{Gemm(1, linalg.Ones(3, 2, 2), a, 0, a), linalg.ErrShape, "blas.Gemm"},
		{Gemv(1, a, x, 0, x, linalg.Upper), linalg.ErrArgument, "blas.Gemv"},
		{Trsm(1, a, x), linalg.ErrArgument, "blas.Trsm"},
		{Tbsv(linalg.Parse("1 0; 1 1"), x, linalg.Lower), linalg.ErrSingular, "blas.Tbsv"},
	} {
		if !errors.Is(c.err, c.kind) || !strings.HasPrefix(c.err.Error(), c.op+": ") {
			t.Errorf("got %v; want %v from %s", c.err, c.kind, c.op)
		}
	}
	if got := fmt.Sprint(a.Floats(), x); got != "[1 2 3 4] [1 2]" {
		t.Errorf("the operands became %s", got)
	}
}

func Example() {
	a := linalg.Parse("1 2; 3 4", linalg.Float16)
	err := Axpy(-3, a.Row(0), a.Row(1))
	fmt.Println(a, err)
	fmt.Println(Iamax(a.Col(1)))
	fmt.Println(Iamax(linalg.Vector()))
	// Output:
	// [[1  2]
	//  [0 -2]] <nil>
	// 0 <nil>
	// -1 <nil>
}
