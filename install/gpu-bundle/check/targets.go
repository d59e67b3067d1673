//go:build linux

package main

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

// The libraries that are timed.
const (
	eigenpad = "Eigenpad"
	cupy     = "CuPy"
	pytorch  = "PyTorch"
)

// A problem is one call to time.
type problem struct {
	op       string
	n, batch int
	dtype    string
}

func (p problem) String() string { return fmt.Sprintf("%s %s %dx%d", p.op, p.dtype, p.batch, p.n) }

func problems(op string, batch int, orders ...int) (list []problem) {
	for _, n := range orders {
		list = append(list, problem{op, n, batch, "float64"}, problem{op, n, batch, "float32"})
	}
	return list
}

// A target bounds Eigenpad's time over that of the fastest of some peers.
type target struct {
	work     string
	limit    float64
	against  []string
	problems [][]problem
}

var both = []string{cupy, pytorch}

// targets has the most important first, in case the time runs out.
var targets = []target{
	{"Batched Eigh, n ≤ 8", 0.5, both, [][]problem{problems("eigh", 100_000, 3, 4, 8)}},
	{"Large calls", 1.05, both, [][]problem{
		problems("matmul", 1, 8192), problems("eigh", 1, 4096), problems("svd", 1, 2048),
	}},
	{"Batched Eigh, n = 16 to 128", 1, both, [][]problem{
		problems("eigh", 2000, 16, 32), problems("eigh", 200, 64, 128),
	}},
	{"A 16×16 sum", 1, []string{cupy}, [][]problem{problems("add", 1, 16)}},
	{"Fused expressions", 1.05, []string{cupy}, [][]problem{problems("fuse", 1, 4096), problems("fuse-sum", 1, 4096)}},
}

// withoutTarget are timed after those, and have no target.
var withoutTarget = []target{
	{"Lower precisions", math.Inf(1), both, [][]problem{{
		{"matmul-tf32", 4096, 1, "float32"}, {"matmul-half", 4096, 1, "float32"}, {"matmul", 4096, 1, "float16"},
	}}},
	{"Solve", math.Inf(1), both, [][]problem{problems("solve", 1, 64, 4096), problems("solve", 100_000, 8)}},
	{"Sparse matrices", math.Inf(1), []string{cupy}, [][]problem{problems("spmv", 1, 300, 2000), problems("cg", 1, 1000)}},
}

// hasPeer reports whether a library can be timed on the problem. PyTorch has no conjugate
// gradients, and fuses only with a compiler that takes longer than the bundle has.
func (p problem) hasPeer(name string) bool {
	return name != pytorch || !slices.Contains([]string{"spmv", "cg", "fuse", "fuse-sum"}, p.op)
}

// A timing is the seconds of each library that gave any, by name.
type timing map[string]float64

// The verdicts on a target, or on one of its problems.
const (
	met      = "met"
	missed   = "MISSED"
	unjudged = "not judged"
)

// compare returns the ratio to the fastest peer that gave a time, or 0. One peer is
// enough to miss a target, but it takes all of them to meet it.
func (t target) compare(seconds timing) (ratio float64, verdict string) {
	whole := true
	for _, name := range t.against {
		theirs, timed := seconds[name]
		whole = whole && timed
		if timed {
			ratio = max(ratio, seconds[eigenpad]/theirs)
		}
	}
	switch {
	case ratio > t.limit:
		return ratio, missed
	case ratio > 0 && whole:
		return ratio, met
	}
	return ratio, unjudged
}

// summary returns the verdict on the whole target, and the count of each on its problems.
func (t target) summary(timings map[problem]timing) (verdict, counts string) {
	tally := map[string]int{}
	for _, p := range slices.Concat(t.problems...) {
		_, verdict := t.compare(timings[p])
		tally[verdict]++
	}
	var parts []string
	for _, v := range []string{met, unjudged, missed} { // the last that occurs decides
		if tally[v] > 0 {
			verdict = v
			parts = append(parts, fmt.Sprint(tally[v], " ", strings.ToLower(v)))
		}
	}
	return verdict, strings.Join(parts, ", ")
}
