//go:build linux

package main

import (
	"slices"
	"testing"
)

// Package cuda's tests run the notebook itself, on the test double.
func TestGoKernelsAreJudgedWithTheirChecks(t *testing.T) {
	got := goKernelRows([]string{"saxpy: simulated on the host", "timed saxpy 64 0.0019 0.002 0.0019", "timed product 8 1 2 1"})
	want := []string{
		"Go kernel saxpy, n = 64: 0.95 of the speed of CUDA C, which takes 0.0019 s (target 0.9: met); unchecked, 1.00",
		"Go kernel product, n = 8: 0.50 of the speed of CUDA C, which takes 1 s (target 0.9: MISSED); unchecked, 1.00",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}
