package portable

import (
	"math"

	"gonum.org/v1/gonum/lapack"
	"gonum.org/v1/gonum/lapack/gonum"

	"github.com/eigenpad/eigenpad/internal/host/dense"
)

// Balance chooses a similarity for the n×n matrix A whose moduli are given by rows:
//
//	B[i,j] = A[order[i],order[j]] · 2^(exponents[j] - exponents[i])
//
// B is as near upper triangular as a reordering can make it, and the rest of it has
// rows and columns of like norms (Parlett and Reinsch, Numer. Math. 13, 1969). The
// moduli become those of B.
func Balance(moduli []float64, n int) (order, exponents []int) {
	return balanceBy(lapack.PermuteScale, moduli, n)
}

func balanceBy(job lapack.BalanceJob, moduli []float64, n int) (order, exponents []int) {
	record := make([]float64, n)
	lo, hi := gonum.Implementation{}.Dgebal(job, n, moduli, n, record)
	both := make([]int, 2*n)
	order, exponents = both[:n], both[n:]
	for i := range order {
		order[i] = i
	}
	// The record holds scales from lo to hi, and exchanges on either side.
	exchange := func(i int) {
		j := int(record[i])
		order[i], order[j] = order[j], order[i]
	}
	for i := n - 1; i > hi; i-- {
		exchange(i)
	}
	for i := range lo {
		exchange(i)
	}
	for i := lo; i <= hi; i++ {
		exponents[i] = math.Ilogb(record[i])
	}
	return order, exponents
}

// balance sets b to the balanced a. The workspace has as many elements as they have.
func balance[W double](b, a dense.Matrix[W], work []float64) (order, exponents []int) {
	n := a.Cols
	for i := range n {
		for j := range n {
			work[i*n+j] = dense.Abs(*a.At(i, j))
		}
	}
	order, exponents = Balance(work, n)
	for j := range n {
		for i := range n {
			element := *a.At(order[i], order[j])
			if exponents[j] != exponents[i] {
				element = dense.Narrow[W](dense.Ldexp(dense.Widen(element), exponents[j]-exponents[i]))
			}
			*b.At(i, j) = element
		}
	}
	return order, exponents
}
