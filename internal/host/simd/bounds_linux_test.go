package simd

import (
	"os"
	"slices"
	"syscall"
	"testing"

	"github.com/eigenpad/eigenpad/internal/backend"
)

// fenced returns a function that gives ones, with an unreadable page just after them.
func fenced[R float32 | float64](t *testing.T) func(n int) []R {
	size := 16 * os.Getpagesize()
	const readWrite = syscall.PROT_READ | syscall.PROT_WRITE
	pages, err := syscall.Mmap(-1, 0, size+os.Getpagesize(), readWrite, syscall.MAP_ANON|syscall.MAP_PRIVATE)
	if err == nil {
		err = syscall.Mprotect(pages[size:], syscall.PROT_NONE)
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = syscall.Munmap(pages) })
	all := backend.Slice[R](pages[:size])
	return func(n int) []R {
		x := all[len(all)-n:]
		for i := range x {
			x[i] = 1
		}
		return x
	}
}

func staysInBounds[R float32 | float64](t *testing.T, k *Kernels[R]) {
	left, right, out, spare := fenced[R](t), fenced[R](t), fenced[R](t), fenced[R](t)
	all := func(what string, x []R, want R) {
		t.Helper()
		if slices.Min(x) != want || slices.Max(x) != want {
			t.Fatalf("%s gave %v, not all %v", what, x, want)
		}
	}
	for n := 1; n < 100; n++ {
		x, y, z := left(n), right(n), out(n)
		k.Add(n, &z[0], &x[0], 1, &y[0], 1)
		k.Mul(n, &z[0], &z[0], 1, &y[n-1], 0)
		k.Axpy(n, 3, &x[0], &z[0])
		all("Add, Mul and Axpy", z, 5)
		k.Pow(n, &z[0], &x[0], 1, &z[n-1], 0)
		k.Atan2(n, &z[0], &y[n-1], 0, &z[0], 1)
		k.Ceil(n, &z[0], &z[0])
		all("Pow, Atan2 and Ceil", z, 1)
		all("Dot and the sums", []R{k.Dot(n, &x[0], &y[0]), k.Sum(n, &x[0]), k.SumAbs(n, &x[0])}, R(n))
		for lead := 1; lead <= k.Lanes && k.SymmetricColumn != nil; lead++ {
			col, sums := out(n), right(n)
			dot := k.SymmetricColumn(n, lead, &col[0], &x[0], &x[0], &x[0], &sums[0], 1, 2, 3)
			all("SymmetricColumn's column", col, -2)
			all("SymmetricColumn's sums", sums, -5)
			all("SymmetricColumn's dot product", []R{dot}, R(-2*n))
		}
		for lead := 1; lead <= k.Lanes && k.BidiagonalColumns != nil; lead++ {
			col, next, sums := out(n), right(n), spare(n)
			dot := k.BidiagonalColumns(n, lead, &col[0], &next[0], &x[0], &x[0], &sums[0], 3, 5, 4)
			all("BidiagonalColumns' column", col, -2)
			all("BidiagonalColumns' next column", next, -4)
			all("BidiagonalColumns' sums", sums, -7)
			all("BidiagonalColumns' dot product", []R{dot}, R(-4*n))
		}
		for before := range k.Lanes {
			const after = 3
			whole := out(before + n + after)
			k.Axpy(n, 3, &x[0], &whole[before])
			all("Axpy at any alignment", whole[before:][:n], 4)
			all("Axpy's neighbours", slices.Concat(whole[:before], whole[before+n:]), 1)
		}
	}
	const depth = 5
	height := TileVectors * k.Lanes
	for rows := 1; rows <= height; rows++ {
		for cols := 1; cols <= k.TileCols; cols++ {
			a, b, c, packed := left(rows*depth), right(depth*k.TileCols), out(rows*cols), make([]R, height*depth)
			k.Pack(&packed[0], &a[0], rows, rows, depth)
			k.Tile(rows, cols, depth, 2, &packed[0], &b[0], 1, depth, true, &c[0], rows)
			all("Tile", c, 2*depth+1)
			b = right(depth * cols)
			if rows <= k.Lanes {
				k.SmallProducts(1, rows, cols, depth, 1, &a[0], rows, 0, &b[0], 1, depth, 0, &c[0], rows, 0, false)
				all("SmallProducts", c, depth)
			}
		}
	}
}

func TestKernelsStayInBounds(t *testing.T) {
	requireKernels(t)
	staysInBounds(t, For[float32]())
	staysInBounds(t, For[float64]())
}
