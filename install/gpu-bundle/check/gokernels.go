//go:build linux

package main

import (
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
)

// The cells of a notebook that compares kernels written in Go with the same in CUDA C.
var (
	//go:embed kernels/1-kernels.txt
	kernelsCell string
	//go:embed kernels/2-compare.txt
	compareCell string
)

// goKernelTarget is the share of the speed of CUDA C that a kernel in Go should reach.
const goKernelTarget = 0.9

// timeGoKernels runs that notebook, which fails if any kernel's result is wrong.
func (b *bundle) timeGoKernels(ctx context.Context) {
	const name = "go-kernels.ipynb"
	s, path := b.report.begin("kernels in Go"), filepath.Join(b.report.logs, name)
	settings := fmt.Sprintf("const rehearse, budget = %v, %v", b.rehearse, b.budget().Seconds()/2)
	var lines []string
	err := writeNotebook(path, settings, kernelsCell, compareCell)
	if err == nil {
		lines, err = b.output(ctx, b.limits.whole, name, b.path("eigenpad"), "run", path)
	}
	b.report.describe(goKernelRows(lines)...)
	b.report.endCommand(ctx, s, err, lines)
}

func writeNotebook(path string, sources ...string) error {
	type object = map[string]any
	var cells []object
	for _, source := range sources {
		cells = append(cells, object{
			"cell_type": "code", "source": source, "metadata": object{}, "outputs": []any{}, "execution_count": nil,
		})
	}
	text, err := json.Marshal(object{"nbformat": 4, "nbformat_minor": 4, "metadata": object{}, "cells": cells})
	if err != nil {
		return err
	}
	return os.WriteFile(path, text, 0o644)
}

// goKernelRows judges each timing that the notebook printed. The target is for a kernel with its checks.
func goKernelRows(lines []string) (rows []string) {
	for _, line := range lines {
		var name string
		var n int
		var inC, checked, unchecked float64
		if _, err := fmt.Sscanf(line, "timed %s %d %g %g %g", &name, &n, &inC, &checked, &unchecked); err != nil {
			continue
		}
		verdict := "met"
		if inC/checked < goKernelTarget {
			verdict = "MISSED"
		}
		const format = "Go kernel %s, n = %d: %.2f of the speed of CUDA C, which takes %s s (target %v: %s); unchecked, %.2f"
		rows = append(rows, fmt.Sprintf(format, name, n, inC/checked, figure(inC), goKernelTarget, verdict, inC/unchecked))
	}
	return rows
}
