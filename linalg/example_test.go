package linalg_test

import (
	"errors"
	"fmt"

	"github.com/eigenpad/eigenpad/linalg"
)

func Example() {
	A := linalg.Parse("2 -1 0; -1 2 -1; 0 -1 2")
	w, V := linalg.Eigh(A)
	fmt.Println(w)
	fmt.Println(linalg.Norm(A.MatMul(V).Sub(V.Mul(w))).Float() < 1e-14)
	fmt.Println(linalg.Solve(A, linalg.Vector(1, 0, 1)))
	fmt.Println(linalg.Inv(A))
	fmt.Printf("%.3f\n", linalg.Det(A))
	// Output:
	// [0.58578644 2 3.4142136]
	// true
	// [1 1 1]
	// [[0.75 0.5 0.25]
	//  [0.5  1   0.5 ]
	//  [0.25 0.5 0.75]]
	// 4.000
}

func ExampleTry() {
	batch := linalg.Stack([]*linalg.Array{linalg.Eye(2), linalg.Parse("1 2; 2 4")})
	err := linalg.Try(func() { linalg.Inv(batch) })
	fmt.Println(errors.Is(err, linalg.ErrSingular))
	fmt.Println(err)
	// Output:
	// true
	// linalg.Inv: singular matrix: pivot 2 is exactly zero [batch index (1,); shape (2, 2, 2)]
}

func ExampleArray_Slice() {
	A := linalg.Arange(0, 12, 1).Reshape(3, 4)
	fmt.Println(A.Slice("1:, ::-2"))
	A.Col(0).Assign(-1)
	fmt.Println(A.Take(A.Col(1).Greater(4)))
	// Output:
	// [[ 7 5]
	//  [11 9]]
	// [[-1 5  6  7]
	//  [-1 9 10 11]]
}
