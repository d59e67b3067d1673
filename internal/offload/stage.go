package offload

import (
	"fmt"
	"slices"

	"github.com/eigenpad/eigenpad/internal/backend"
)

// span returns the bytes that a view of host memory lies in.
func span(v *backend.View) []byte {
	lo, hi := v.Span()
	return v.Buf.(*backend.HostBuffer).Bytes[lo*v.DType.Size() : hi*v.DType.Size()]
}

// wanted reports whether Out[i] holds a result afterwards.
func wanted(c *backend.Call, i int) bool {
	scratch := c.Op == backend.OpSVD || c.Op == backend.OpEig || c.Op == backend.OpEigh && !c.Vectors
	return i > 0 || !scratch
}

// gapped reports whether an output shares its span with other elements, which
// copying the span back would overwrite.
func gapped(v backend.View) bool { return len(span(&v)) != v.Len()*v.DType.Size() }

// traffic returns the bytes that Stage sends and fetches.
func traffic(c *backend.Call) (up, down int) {
	for i := range c.In {
		up += len(span(&c.In[i]))
	}
	for i := range c.Out {
		if c.Reads(i) {
			up += len(span(&c.Out[i]))
		}
		if wanted(c, i) {
			down += len(span(&c.Out[i]))
		}
	}
	return up, down
}

// Stage runs a call on host arrays on another device. Its outputs must have no
// gaps. Unless spoiled is true, a failure has left them as they were.
func Stage(device backend.Backend, c *backend.Call) (spoiled bool, err error) {
	views := slices.Concat(c.In, c.Out)
	for i := range views {
		v := &views[i]
		if v.Buf == nil {
			continue
		}
		data := span(v)
		lo, _ := v.Span()
		if v.Buf, err = device.Alloc(len(data)); err != nil {
			return false, err
		}
		defer device.Free(v.Buf)
		v.Offset -= lo
		if i < len(c.In) || c.Reads(i-len(c.In)) {
			if err := device.Write(v.Buf, 0, data); err != nil {
				return false, err
			}
		}
	}
	staged := backend.Call{Op: c.Op, In: views[:len(c.In)], Out: views[len(c.In):], Attr: c.Attr}
	if err := device.Run(&staged); err != nil {
		return false, err
	}
	if err := device.Sync(); err != nil {
		return false, err
	}
	for i := range c.Out {
		if wanted(c, i) {
			if err := device.Read(span(&c.Out[i]), staged.Out[i].Buf, 0); err != nil {
				return true, fmt.Errorf("fetching the result: %w", err)
			}
		}
	}
	return false, nil
}
