// This program times Eigenpad beside NumPy, in turns, on the same inputs and the
// same OpenBLAS. It checks that the answers agree, and prints the ratio of times.
//
//	EIGENPAD_PYTHON=.env/bin/python go run ./bench/linalg [-only REGEXP] [-rounds N] [-device NAME]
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
	// turn is about how long a side is timed for in one round.
	turn = 100 * time.Millisecond
	// pause lets one side's OpenBLAS threads stop spinning before the other starts.
	pause = 150 * time.Millisecond
)

func main() {
	only := flag.String("only", "", "run the cases whose names match this regular expression")
	rounds := flag.Int("rounds", 7, "turns for each side; the medians are compared")
	device := flag.String("device", "cpu", "cpu or go")
	flag.Parse()
	log.SetFlags(0)
	if err := run(*only, max(*rounds, 1), *device); err != nil {
		log.Fatal(err)
	}
}

// peer is the Python process.
type peer struct {
	requests *json.Encoder
	replies  *json.Decoder
	folder   string
}

func run(only string, rounds int, deviceName string) error {
	wanted, err := regexp.Compile(only)
	if err != nil {
		return err
	}
	folder, err := os.MkdirTemp("", "eigenpad-benchmarks")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(folder) }()
	python := exec.Command(cmp.Or(os.Getenv("EIGENPAD_PYTHON"), "python3"), "-c", peerScript)
	python.Stderr = os.Stderr
	in, errIn := python.StdinPipe()
	out, errOut := python.StdoutPipe()
	if err := errors.Join(errIn, errOut, python.Start()); err != nil {
		return err
	}
	defer func() { _, _ = in.Close(), python.Wait() }()
	p := peer{json.NewEncoder(in), json.NewDecoder(out), folder}
	device, err := p.greet(deviceName)
	if err != nil {
		return err
	}
	fmt.Printf("%-28s %12s %12s %7s\n", "float64", "Eigenpad", "NumPy", "ratio")
	for _, op := range operations {
		for _, shape := range op.shapes {
			if !wanted.MatchString(op.label(shape)) {
				continue
			}
			ours, theirs, err := p.race(op, shape, device, rounds)
			if err != nil {
				return fmt.Errorf("%s: %w", op.label(shape), err)
			}
			fmt.Printf("%-28s %9.4g ms %9.4g ms %7.2f\n", op.label(shape), 1e3*ours, 1e3*theirs, ours/theirs)
		}
	}
	return nil
}

// greet opens the device on the library that NumPy uses.
func (p peer) greet(deviceName string) (*linalg.Device, error) {
	var numpy struct{ Version, Library string }
	if err := p.replies.Decode(&numpy); err != nil {
		return nil, fmt.Errorf("NumPy did not start; set EIGENPAD_PYTHON: %w", err)
	}
	if numpy.Library != "" {
		if err := os.Setenv(openblas.PathVariable, numpy.Library); err != nil {
			return nil, err
		}
	}
	if _, err := openblas.Load(); err != nil && deviceName != "go" {
		return nil, fmt.Errorf("the two sides cannot share an OpenBLAS; use conda-forge's NumPy: %w", err)
	}
	device, err := linalg.Open(deviceName)
	if err == nil {
		fmt.Printf("Eigenpad on %v: %s\nNumPy %s on %s\n\n", device, device.Describe(), numpy.Version, cmp.Or(numpy.Library, "an unknown BLAS"))
	}
	return device, err
}

// race returns each side's median seconds for one call.
func (p peer) race(op operation, shape []int, device *linalg.Device, rounds int) (ours, theirs float64, err error) {
	a, b := op.inputs(shape, device)
	inputs, answerPath := filepath.Join(p.folder, "inputs.npz"), filepath.Join(p.folder, "answer.npy")
	if err := linalg.SaveAll(inputs, map[string]*array{"a": a, "b": b}); err != nil {
		return 0, 0, err
	}
	calls := 0
	for start := time.Now(); time.Since(start) < turn; calls++ {
		op.eigenpad(a, b)
	}
	var answer *array
	times := [2][]float64{make([]float64, rounds), make([]float64, rounds)}
	for round := range rounds {
		time.Sleep(pause)
		answer = op.eigenpad(a, b) // both sides warm up with one call
		start := time.Now()
		for range calls {
			op.eigenpad(a, b)
		}
		times[0][round] = time.Since(start).Seconds() / float64(calls)
		time.Sleep(pause)
		request := map[string]any{"Expression": op.numpy, "Inputs": inputs, "Answer": answerPath, "Calls": calls}
		if err := errors.Join(p.requests.Encode(request), p.replies.Decode(&times[1][round])); err != nil {
			return 0, 0, err
		}
	}
	want, err := linalg.Load(answerPath, device)
	if err != nil {
		return 0, 0, err
	}
	if gap := linalg.Norm(answer.Sub(want)).Div(linalg.Norm(want)).Float(); !(gap < 1e-11) || !slices.Equal(answer.Shape(), want.Shape()) {
		return 0, 0, fmt.Errorf("the answers differ by %.1e of NumPy's", gap)
	}
	slices.Sort(times[0])
	slices.Sort(times[1])
	return times[0][rounds/2], times[1][rounds/2], nil
}
