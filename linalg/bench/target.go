package bench

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/eigenpad/eigenpad/internal/backend"
	"github.com/eigenpad/eigenpad/internal/measure"
	"github.com/eigenpad/eigenpad/internal/tensor"
	"github.com/eigenpad/eigenpad/linalg"
)

// A target is the device and dtype that are being measured. Its methods fail as array mathematics does.
type target struct {
	ctx     context.Context
	device  *linalg.Device
	dtype   linalg.DType
	options measure.Options
}

func fail(err error) { panic(&linalg.Error{Err: err}) }

func unwrapOwn(err error) error {
	if e, ok := errors.AsType[*linalg.Error](err); ok && e.Op == "" {
		return e.Err
	}
	return err
}

// time measures run, and returns what it gave last. Earlier results are dropped and
// not freed, as in a user's loop, so the time includes that of getting their memory back.
func (s target) time(run func() arrays) (t measure.Timing, out arrays) {
	t, err := measure.Time(s.ctx, func() {
		out = nil // so that run may have its memory
		out = run()
	}, s.options)
	if err != nil {
		fail(err)
	}
	return t, out
}

// free frees the arrays that share no memory with those to keep.
func free(list, keep arrays) {
	for _, a := range list {
		shares := func(b *linalg.Array) bool { return (*tensor.Tensor)(a).Shares((*tensor.Tensor)(b)) }
		if !slices.ContainsFunc(keep, shares) {
			a.Free()
		}
	}
}

func each(list arrays, f func(*linalg.Array) *linalg.Array) (results arrays) {
	for _, a := range list {
		results = append(results, f(a))
	}
	return results
}

func (s target) random() *linalg.Random { return linalg.NewRandom(1, s.dtype, s.device) }

func (s target) flops(op Op, n int) float64 {
	switch {
	case op.Flops == nil:
		return 0
	case s.dtype.IsComplex():
		return 4 * op.Flops(n)
	}
	return op.Flops(n)
}

func (s target) checkResidual(op Op, n int, residual float64) {
	computedIn := tensor.Field(backend.DType(s.dtype))
	limit := cmp.Or(op.Tolerance, 100*math.Sqrt(float64(n))*computedIn.Eps())
	if s.dtype == linalg.Float16 {
		limit += 8 * s.dtype.Eps() // for rounding the results
	}
	if !(residual <= limit) {
		fail(fmt.Errorf("the result is wrong: its residual is %.3g, and %.3g is allowed", residual, limit))
	}
}

func (s target) point(op Op, batch, n int) Point {
	in := op.Inputs(s.random(), batch, n)
	defer free(in, nil)
	s.checkPlacement(op, in)
	timing, out := s.time(func() arrays { return op.Run(in) })
	defer free(out, in)
	fetch := func(a *linalg.Array) *linalg.Array { return a.To(host()) }
	sent := each(in, fetch)
	p := s.checkedPoint(op, batch, n, timing, sent, each(out, fetch))
	p.Device = s.device.String()
	p.Emulated = p.Emulated || s.dtype == linalg.Float16

	if !(*tensor.Device)(s.device).IsHost() {
		trip, there := s.time(func() arrays {
			each(out, fetch)
			return each(sent, func(a *linalg.Array) *linalg.Array { return a.To(s.device) })
		})
		free(there, nil)
		p.TransferSeconds = trip.Median
	}
	return p
}

func host() *linalg.Device {
	cpu, err := linalg.Open("cpu")
	if err != nil {
		fail(err)
	}
	return cpu
}

// checkedPoint checks a call's results, which are on the host with its inputs. It returns
// all of the point but the device.
func (s target) checkedPoint(op Op, batch, n int, timing measure.Timing, in, out arrays) Point {
	p := Point{Op: op.Name, DType: s.dtype.String(), N: n, Batch: batch,
		Seconds: timing.Median, Spread: timing.Spread, Runs: timing.Runs, Loops: timing.Loops, Emulated: timing.Emulated}
	p.Flops = float64(batch) * s.flops(op, n)
	p.GFLOPS = p.Flops / p.Seconds / 1e9
	for _, a := range slices.Concat(in, out) {
		p.Bytes += int64(a.Size() * a.DType().Size())
	}
	widen := func(a *linalg.Array) *linalg.Array {
		if a.DType().IsComplex() {
			return a.As(linalg.Complex128)
		}
		return a.As(linalg.Float64)
	}
	p.Residual = op.Residual(each(in, widen), each(out, widen))
	s.checkResidual(op, n, p.Residual)
	return p
}

// checkPlacement runs op once, and fails if its work is not all done on this target.
func (s target) checkPlacement(op Op, in arrays) {
	recorder := measure.Start()
	defer recorder.Stop()
	free(op.Run(in), in)
	for _, row := range recorder.Stop().Rows {
		if row.Devices != s.device.String() {
			fail(fmt.Errorf("%s ran on %s, so its time is not %v's", row.Call, row.Devices, s.device))
		}
		if isDouble(row.DType) && !isDouble(s.dtype.String()) {
			fail(fmt.Errorf("%s computed in %s, so its time is not %v's", row.Call, row.DType, s.dtype))
		}
	}
}

// ceiling measures the best rates of a large product and of a large copy.
func (s target) ceiling() Ceiling {
	c := Ceiling{Device: s.device.String(), DType: s.dtype.String()}
	quick := s
	quick.options.Budget /= 8
	for n, seconds := 128, 0.0; n <= 8192 && seconds < s.options.Budget.Seconds()/16; n *= 2 {
		in := MatMul.Inputs(s.random(), 1, n)
		t, out := quick.time(func() arrays { return MatMul.Run(in) })
		s.checkResidual(MatMul, n, MatMul.Residual(in, out)) // where they lie, since fetching them would take longest
		free(append(in, out...), nil)
		c.GFLOPS, seconds = max(c.GFLOPS, s.flops(MatMul, n)/t.Low/1e9), t.Low
	}

	// Larger than any cache of today, unless the plan is in a hurry.
	bytes := min(256<<20, max(1<<20, int(s.options.Budget.Seconds()*(1<<30))))
	shape := []int{bytes / s.dtype.Size()}
	pair := arrays{linalg.Full(shape, 1, s.dtype, s.device), linalg.Full(shape, 2, s.dtype, s.device)}
	defer free(pair, nil)
	t, _ := s.time(func() arrays {
		pair[0].Assign(pair[1])
		return nil
	})
	c.GBPerSecond = 2 * float64(bytes) / t.Low / 1e9
	return c
}
