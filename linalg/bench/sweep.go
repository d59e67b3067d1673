// Package bench times an operation over sizes, dtypes and devices, checks every
// result that it timed, and draws what it found.
//
//	r, err := bench.Sweep(bench.MatMul, bench.Plan{Sizes: []int{256, 1024}, Devices: []string{"cpu", "cuda"}})
//
// In the source, start reading at Sweep.
package bench

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/eigenpad/eigenpad/display"
	"github.com/eigenpad/eigenpad/internal/measure"
	"github.com/eigenpad/eigenpad/internal/tensor"
	"github.com/eigenpad/eigenpad/linalg"
)

// Sweep times op at every point of the plan, under a progress bar.
//
// A wrong result is an error. So is work that runs on another device, or in a
// wider dtype, than it would be listed under, and for that reason auto cannot be
// swept. A card or a peer that this machine lacks is left out with a warning, unless
// that leaves nothing. With an error the result has the points so far, and after an
// interrupt [Last] has them.
func Sweep(op Op, plan Plan) (*Result, error) {
	ctx, release := measure.Interruptible()
	defer release()
	s := &sweep{ctx: ctx, op: op, plan: plan, result: newResult()}
	// A stopped cell may never see Sweep return, so it is told at once where the points are.
	tell := sync.OnceFunc(func() {
		kept := tensor.Plural(int(s.points.Load()), "point")
		tensor.Warn("bench.Sweep", "stopped after %s, which bench.Last() returns", kept)
	})
	returned := false
	defer context.AfterFunc(ctx, tell)()
	defer func() {
		if !returned || ctx.Err() != nil {
			tell()
		}
	}()
	err := s.run()
	returned = true
	if err != nil {
		err = fmt.Errorf("bench.Sweep: %w", err)
	}
	return s.result, err
}

// last is a copy of the latest sweep's result, which is replaced after each point.
var last atomic.Pointer[Result]

// Last returns what the latest sweep has measured, even if it was stopped before it could return.
// Before any sweep, the result has no points.
func Last() *Result { return Join(last.Load()) }

// sweep is one call of Sweep.
type sweep struct {
	ctx    context.Context
	op     Op
	plan   Plan
	result *Result
	points atomic.Int64 // how many the result has
	bar    *display.ProgressBar
}

func (s *sweep) run() error {
	if op := s.op; op.Name == "" || op.Inputs == nil || op.Run == nil || op.Residual == nil {
		return errors.New("an Op needs a Name, Inputs, Run and Residual")
	}
	if err := s.plan.complete(); err != nil {
		return err
	}
	devices, err := s.plan.open()
	if err != nil {
		return err
	}
	s.publish()
	steps := len(s.plan.DTypes) * (len(s.plan.Sizes) + 1) // of each device
	s.bar = display.Progress(s.op.Name, len(devices)*steps)
	var failures, absences []error
	for _, d := range devices {
		var err error
		switch {
		case d.missing != nil:
		case d.own != nil:
			err = s.onDevice(d.own)
		default:
			d.missing, err = s.onPeer(d.name)
		}
		if s.ctx.Err() != nil || err != nil && d.own != nil {
			return errors.Join(append(failures, cmp.Or(err, context.Cause(s.ctx)))...)
		}
		failures = append(failures, err) // a peer's failure says nothing of the other devices
		if d.missing != nil {
			absences = append(absences, fmt.Errorf("%s was left out: %w", d.name, d.missing))
			s.bar.Add(steps)
		}
	}
	if len(absences) == len(devices) {
		return errors.Join(absences...)
	}
	for _, absence := range absences {
		tensor.Warn("bench.Sweep", "%v", absence)
		s.result.Notes = append(s.result.Notes, absence.Error())
	}
	s.publish()
	return errors.Join(failures...)
}

func (s *sweep) publish() {
	last.Store(Join(s.result))
	s.points.Store(int64(len(s.result.Points)))
}

func (s *sweep) target(device *linalg.Device, dtype linalg.DType) target {
	return target{s.ctx, device, dtype, measure.Options{Budget: s.plan.Time}}
}

func (s *sweep) onDevice(device *linalg.Device) error {
	s.result.Devices[device.String()] = device.Describe()
	for _, dtype := range s.plan.DTypes {
		t := s.target(device, dtype)
		point := func(n int) Point { return t.point(s.op, s.plan.Batch, n) }
		if err := s.overSizes(device.String(), dtype, point); err != nil {
			return err
		}
		if err := linalg.Try(func() { s.result.Ceilings = append(s.result.Ceilings, t.ceiling()) }); err != nil {
			return fmt.Errorf("ceilings of %v: %w", device, unwrapOwn(err))
		}
		s.publish()
		s.bar.Add(1)
	}
	return nil
}

// overSizes adds the point of each size to the result.
func (s *sweep) overSizes(device string, dtype linalg.DType, point func(n int) Point) error {
	for _, n := range s.plan.Sizes {
		if err := linalg.Try(func() { s.result.Points = append(s.result.Points, point(n)) }); err != nil {
			return fmt.Errorf("%s, %v on %s, n = %d: %w", s.op.Name, dtype, device, n, unwrapOwn(err))
		}
		s.publish()
		s.bar.Add(1)
	}
	return nil
}
