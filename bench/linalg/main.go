//go:build linux

// This program runs Eigenpad, NumPy and plain gonum in turns, on the same inputs,
// with NumPy's own OpenBLAS behind the cpu device. It checks that the answers agree,
// and prints their times and peak memory as a Markdown table. It needs Linux.
//
//	EIGENPAD_PYTHON=.env/bin/python go run ./bench/linalg [-only REGEXP] [-rounds N] [-gonum=false]
//
// To read the source, start with measureRow. cases.go, vectors.go, course.go and sparse.go list the rows.
// Each library runs in a worker process, which process.go drives, and whose own code is worker.go or peer.py.
package main

import (
	"cmp"
	_ "embed"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"time"

	"github.com/eigenpad/eigenpad/internal/host/openblas"
	"github.com/eigenpad/eigenpad/linalg"
)

//go:embed peer.py
var peerScript string

const (
	// turn is about how long a worker is timed for in one round.
	turn = 150 * time.Millisecond
	// fewestRounds is for rows that take over a second.
	fewestRounds = 3
	// gonum takes minutes to factor a matrix beyond this order.
	gonumLargestOrder = 512
)

var (
	only      = flag.String("only", "", "run the rows whose names match this regular expression")
	rounds    = flag.Int("rounds", 9, "turns for each side; the medians are compared")
	withGonum = flag.Bool("gonum", true, "time gonum too")
	jobText   = flag.String("job", "", "be one side (the benchmark passes this to itself)")

	python = []string{cmp.Or(os.Getenv("EIGENPAD_PYTHON"), "python3"), "-c", peerScript}
)

func main() {
	flag.Parse()
	log.SetFlags(0)
	run := table
	if *jobText != "" {
		run = func() error { return work(*jobText) }
	}
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func table() error {
	wanted, err := regexp.Compile(*only)
	if err != nil {
		return err
	}
	if err := shareOpenBLAS(); err != nil {
		return err
	}
	folder, err := os.MkdirTemp("", "eigenpad-benchmarks")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(folder) }()
	fmt.Println("| Work | ms | NumPy, ms | Speed | gonum's | MiB | Memory | In a loop | MiB more |")
	fmt.Println("|---|--:|--:|--:|--:|--:|--:|--:|--:|")
	for _, r := range allRows() {
		if !wanted.MatchString(r.String()) {
			continue
		}
		if err := measureRow(r, folder); err != nil {
			return fmt.Errorf("%v: %w", r, err)
		}
	}
	return nil
}

// shareOpenBLAS points this process, and its children, at NumPy's library.
func shareOpenBLAS() error {
	var numpy struct{ Version, Library string }
	text, err := exec.Command(python[0], python[1:]...).Output()
	if err := cmp.Or(err, json.Unmarshal(text, &numpy)); err != nil {
		return fmt.Errorf("NumPy did not start; set EIGENPAD_PYTHON: %w", err)
	}
	if err := os.Setenv(openblas.PathVariable, numpy.Library); err != nil {
		return err
	}
	if _, err := openblas.Load(); err != nil || numpy.Library == "" {
		return errors.Join(errors.New("the two sides cannot share an OpenBLAS; use conda-forge's NumPy"), err)
	}
	cpu, err := linalg.Open("cpu")
	if err == nil {
		fmt.Printf("Eigenpad on %s\nNumPy %s on the same\n\n", cpu.Describe(), numpy.Version)
	}
	return err
}

// measureRow starts a worker for each library, checks their answers, times them and prints the row.
func measureRow(r row, folder string) error {
	op := operations[r.Operation]
	a, b := op.inputs(linalg.NewRandom(1), r.Shape)
	j := job{
		Row:        r,
		Expression: op.numpy,
		A:          filepath.Join(folder, "a.npy"),
		B:          filepath.Join(folder, "b.npy"),
		Answer:     filepath.Join(folder, "x.npy"),
	}
	if r.Operation == "LoadTable" {
		j.Table = filepath.Join(folder, "table.csv")
		if err := writeTable(j.Table, r.Shape[0]); err != nil {
			return err
		}
	}
	save := func(path string, x *array) error {
		if r.Single {
			x = x.As(linalg.Float32)
		}
		return linalg.Save(path, x.Copy())
	}
	if err := errors.Join(save(j.A, a), save(j.B, b)); err != nil {
		return err
	}
	if r.Matrix != "" {
		j.Matrix = filepath.Join(folder, "matrix")
		if err := writeMatrix(j); err != nil {
			return err
		}
	}
	libraries := []string{"numpy", "eigenpad"}
	slow := a.Dim(-1) > gonumLargestOrder && slices.Contains([]string{"QR", "Eigh", "SVD", "Eig"}, r.Operation)
	if *withGonum && op.gonum != nil && !r.Single && !slow {
		libraries = append(libraries, "gonum")
	}
	var (
		workers []*worker
		want    *array
	)
	for _, library := range libraries {
		j.Library = library
		command := []string{os.Args[0], "-job"}
		if j.Library == "numpy" {
			command = python
		}
		w, err := startWorker(j, command...)
		if err != nil {
			return err
		}
		defer w.stop()
		w.freeze()
		workers = append(workers, w)
		answer, err := linalg.Load(j.Answer)
		if err != nil {
			return err
		}
		want = cmp.Or(want, answer)
		if err := op.agree(r, answer, want); err != nil {
			return fmt.Errorf("%s: %w", j.Library, err)
		}
	}
	for round := range max(*rounds, 1) {
		if round >= fewestRounds && workers[0].seconds[0] > 1 {
			break
		}
		for i := range workers {
			// The order alternates, so that neither worker always follows the other.
			w := workers[(i+round)%len(workers)]
			isGonum := w != workers[0] && w != workers[1]
			if isGonum && round > 0 && w.seconds[0] > 0.5 {
				continue // gonum is too far behind for another turn to matter
			}
			if err := w.timeTurn(); err != nil {
				return err
			}
		}
	}
	report(r, workers)
	return nil
}

// agree allows for the condition of the worst of many random systems.
func (op operation) agree(r row, answer, want *array) error {
	if answer.Size() != want.Size() {
		return fmt.Errorf("the answer has %d elements, and NumPy's %d", answer.Size(), want.Size())
	}
	answer = answer.Reshape(want.Shape()...)
	if op.unique != nil {
		answer, want = op.unique(answer), op.unique(want)
	}
	limit := 1e-9
	if want.DType() == linalg.Float32 || r.Matrix != "" {
		limit = 1e-5
	}
	difference := linalg.Norm(answer.Sub(want).Reshape(-1))
	gap := difference.Div(linalg.Norm(want.Reshape(-1))).Float()
	if !(gap < limit) { // NaN fails too
		return fmt.Errorf("the answer differs by %.1e of NumPy's", gap)
	}
	return nil
}

func report(r row, workers []*worker) {
	median := func(w *worker) float64 { return slices.Sorted(slices.Values(w.seconds))[len(w.seconds)/2] }
	numpy, ours := workers[0], workers[1]
	gonum := ""
	if len(workers) > 2 {
		gonum = fmt.Sprintf("%.2f", median(numpy)/median(workers[2]))
	}
	share := func(ours, theirs float64) string {
		if theirs < 1<<20 {
			return "" // too little to tell from the pages of code that the call touches
		}
		return fmt.Sprintf("%.2f", ours/theirs)
	}
	speed := median(numpy) / median(ours)
	fmt.Printf("| %v | %s | %s | %.2f | %s | %.1f | %s | %s | %.0f |\n",
		r, milliseconds(median(ours)), milliseconds(median(numpy)), speed, gonum,
		ours.peak/(1<<20), share(ours.peak, numpy.peak), share(ours.peakInLoop, numpy.peakInLoop),
		(ours.peakInLoop-numpy.peakInLoop)/(1<<20))
}

func milliseconds(seconds float64) string {
	if seconds >= 1 {
		return fmt.Sprintf("%.0f", 1e3*seconds)
	}
	return fmt.Sprintf("%.3g", 1e3*seconds)
}
