//go:build !js

package bench

import (
	"context"
	"errors"
	"fmt"

	"github.com/eigenpad/eigenpad/internal/measure"
	"github.com/eigenpad/eigenpad/internal/tensor"
	"github.com/eigenpad/eigenpad/linalg"
	"github.com/eigenpad/eigenpad/linalg/bench/internal/python"
)

// onPeer sweeps a library in Python, or returns why it is missing. If it fails in one
// dtype, as NumPy's solvers do in float16, it goes on to the next.
func (s *sweep) onPeer(name string) (missing, failure error) {
	if s.op.Python == "" {
		return fmt.Errorf("the Op %s has no Python", s.op.Name), nil
	}
	for i, dtype := range s.plan.DTypes {
		peer, err := python.Open(s.ctx, name)
		if err != nil && i == 0 {
			return err, nil
		}
		if err == nil {
			err = s.onOpenPeer(peer, name, dtype)
		}
		failure = errors.Join(failure, err)
		if s.ctx.Err() != nil {
			break
		}
		s.bar.Add(1) // for the ceilings, which a peer does not have
	}
	return nil, failure
}

func (s *sweep) onOpenPeer(peer *python.Peer, name string, dtype linalg.DType) error {
	defer peer.Close()
	s.result.Devices[name] = peer.Description
	return s.overSizes(name, dtype, func(n int) Point {
		p := s.target(host(), dtype).peerPoint(peer, s.op, s.plan.Batch, n)
		p.Device = name
		return p
	})
}

// peerPoint times a peer on inputs that are made on the target's device, which is the host.
func (s target) peerPoint(peer *python.Peer, op Op, batch, n int) Point {
	in := op.Inputs(s.random(), batch, n)
	var sent []*tensor.Tensor
	for _, a := range in {
		sent = append(sent, (*tensor.Tensor)(a))
	}
	emulated := orFail(peer.Prepare(s.ctx, op.Python, sent))
	time := func(run func(context.Context, int) (float64, error)) measure.Timing {
		return orFail(measure.TimeRuns(func(loops int) (float64, error) { return run(s.ctx, loops) }, s.options))
	}
	timing := time(peer.Compute)
	timing.Emulated = emulated

	var out arrays
	for _, t := range orFail(peer.Results(s.ctx)) {
		if isDouble(t.DType().String()) && !isDouble(s.dtype.String()) {
			fail(fmt.Errorf("it computed in %v, so its time is not %v's", t.DType(), s.dtype))
		}
		out = append(out, (*linalg.Array)(t))
	}
	p := s.checkedPoint(op, batch, n, timing, in, out)
	if peer.OnCard {
		p.TransferSeconds = time(peer.Transfer).Median
	}
	return p
}

func orFail[T any](value T, err error) T {
	if err != nil {
		fail(err)
	}
	return value
}
