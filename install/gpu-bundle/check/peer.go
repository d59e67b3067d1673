//go:build linux

package main

import (
	"bufio"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/eigenpad/eigenpad/internal/benchsuite"
	"github.com/eigenpad/eigenpad/internal/frontend"
	"github.com/eigenpad/eigenpad/linalg"
	"github.com/eigenpad/eigenpad/linalg/bench"
)

// peerCommand is the first argument with which the bundle runs this program again, to time one peer.
// A process for each problem, as Eigenpad has, would spend most of its time importing the library.
const peerCommand = "peer"

// peerDevices gives each peer's name in a sweep: on the card, and in a rehearsal.
var peerDevices = map[string][2]string{cupy: {"cupy", "numpy"}, pytorch: {"torch:cuda", "torch:cpu"}}

// withoutProgress keeps the progress bars out of the answers.
type withoutProgress struct{ frontend.Frontend }

func (withoutProgress) Display(frontend.Data) error { return nil }
func (withoutProgress) Update(frontend.Data) error  { return nil }

// servePeer sweeps a device. It prints "ready DESCRIPTION", and then answers each
// line "OP N BATCH DTYPE NANOSECONDS" with "seconds TIME". Any answer may be "failed REASON".
func servePeer(device string, problems io.Reader) {
	defer frontend.Attach(withoutProgress{frontend.Current()})()
	failed := func(err error) { fmt.Println("failed", strings.ReplaceAll(err.Error(), "\n", "; ")) }
	r, err := sweepOne(device, problem{"add", 2, 1, "float32"}, time.Microsecond)
	if err != nil {
		failed(err)
		return
	}
	fmt.Println("ready", r.Devices[device])
	for lines := bufio.NewScanner(problems); lines.Scan(); {
		var p problem
		var budget time.Duration
		_, err := fmt.Sscan(lines.Text(), &p.op, &p.n, &p.batch, &p.dtype, &budget)
		if err == nil {
			r, err = sweepOne(device, p, budget)
		}
		if err != nil {
			failed(err)
		} else {
			fmt.Println("seconds", r.Points[0].Seconds)
		}
	}
}

func sweepOne(device string, p problem, budget time.Duration) (*bench.Result, error) {
	op := slices.IndexFunc(benchsuite.All, func(b benchsuite.Benchmark) bool { return b.Op.Name == p.op })
	dtype := slices.IndexFunc(benchsuite.DTypes, func(d linalg.DType) bool { return d.String() == p.dtype })
	if op < 0 || dtype < 0 {
		return nil, fmt.Errorf("%v is no benchmark", p)
	}
	return bench.Sweep(benchsuite.All[op].Op, bench.Plan{
		Sizes: []int{p.n}, Batch: p.batch, DTypes: benchsuite.DTypes[dtype : dtype+1],
		Devices: []string{device}, Time: budget,
	})
}
