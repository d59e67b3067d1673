package remote

import (
	"slices"

	"github.com/eigenpad/eigenpad/internal/backend"
)

// maxSweeps bounds the Jacobi method, which needs about ten.
const maxSweeps = 1000

// vet checks all that a backend takes on trust from the front.
func (c *session) vet(call *backend.Call, views []backend.View) error {
	if err := call.Validate(); err != nil {
		return err
	}
	for i, v := range views {
		isOutput := i >= len(call.In)
		switch {
		// Strides of zero could otherwise ask for endless work in no memory.
		case v.Len() > c.ClientMemory, isOutput && v.Len()*v.DType.Size() > v.Buf.Size():
			return invalid("operand %d has more elements than the host allows", i)
		// A factorisation trusts what it has written, pivots above all.
		case isOutput && call.Op > backend.OpGemm && slices.ContainsFunc(views[:i], func(w backend.View) bool { return overlap(v, w) }):
			return invalid("operand %d overlaps another", i)
		}
	}
	switch call.Op {
	case backend.OpGetrs, backend.OpSytrs:
		return c.vetPivots(call.In[1], call.Op == backend.OpSytrs)
	case backend.OpEigh, backend.OpSVD, backend.OpEig:
		if call.Sweeps > maxSweeps {
			return invalid("the host allows at most %d sweeps", maxSweeps)
		}
		// Native iterations may never end on NaN.
		screen := backend.Call{Op: backend.OpScreen, In: call.Out[:1]}
		if call.Op == backend.OpEigh {
			screen.Part = backend.Lower
		}
		return c.Device.Run(&screen)
	}
	return nil
}

func overlap(v, w backend.View) bool {
	vLo, vHi := v.Span()
	wLo, wHi := w.Span()
	return v.Buf == w.Buf && vLo*v.DType.Size() < wHi*w.DType.Size() && wLo*w.DType.Size() < vHi*v.DType.Size()
}

// vetPivots checks the row numbers that a solver will follow. With pairs, a
// 2×2 pivot is the same negative number twice.
func (c *session) vetPivots(v backend.View, pairs bool) error {
	pivots := make([]int64, v.Len())
	if err := c.Device.Read(backend.Slice[byte](pivots), v.Buf, v.Offset*v.DType.Size()); err != nil {
		return err
	}
	for row := range slices.Chunk(pivots, v.Shape[1]) {
		for i := 0; i < len(row); i++ {
			p := row[i]
			if pairs && p < 0 && i+1 < len(row) && row[i+1] == p {
				p, i = -p, i+1
			}
			if p < 1 || p > int64(len(row)) {
				return invalid("%d is not a pivot of a matrix of order %d", row[i], len(row))
			}
		}
	}
	return nil
}
