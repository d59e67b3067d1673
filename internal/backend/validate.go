package backend

import (
	"fmt"
	"math"
	"slices"
)

// Validate checks that every view lies inside its buffer, and that the operands
// have the count, dtypes, shapes and layouts of the operation's contract. It
// does not look at overlap, nor at values such as pivots. The front builds only
// valid calls, so backends need not call it; tests and servers do.
func (c *Call) Validate() error {
	if c.Op >= NumOps || c.Fn >= NumFns || c.Part > Upper {
		return fmt.Errorf("%w: unknown operation or attribute", ErrInvalid)
	}
	for i, v := range slices.Concat(c.In, c.Out) {
		mayBeConstant := i < len(c.In) && (c.Op == OpCopy || c.Op == OpMap)
		if v.Buf == nil && !mayBeConstant || !v.inBounds() {
			return fmt.Errorf("%w: operand %d of %v is empty or outside its buffer", ErrInvalid, i, c.Op)
		}
	}
	if !ops[c.Op].check(c) {
		return fmt.Errorf("%w: the operands break the contract of %v: in %v, out %v", ErrInvalid, c.Op, c.In, c.Out)
	}
	return nil
}

func (v View) String() string {
	return fmt.Sprintf("%v%v/%v+%d", v.DType, v.Shape, v.Strides, v.Offset)
}

func (v *View) inBounds() bool {
	if v.DType >= NumDTypes || len(v.Shape) > MaxRank || len(v.Shape) != len(v.Strides) {
		return false
	}
	size := 1
	if v.Buf != nil {
		size = v.Buf.Size() / v.DType.Size()
	}
	count := 1
	for i, n := range v.Shape {
		if n < 1 || n > math.MaxInt/count {
			return false
		}
		count *= n
		if n > 1 && (v.Strides[i] > size/(n-1) || v.Strides[i] < -size/(n-1)) {
			return false
		}
	}
	lo, hi := v.Span()
	return v.Offset >= 0 && v.Offset < size && lo >= 0 && hi <= size
}

func (c *Call) counts(in, out int) bool { return len(c.In) == in && len(c.Out) == out }

func (v *View) is(d DType, shape ...int) bool { return v.DType == d && slices.Equal(v.Shape, shape) }

func (v *View) isList(d DType, batch, n int) bool { return v.is(d, batch, n) && v.Contiguous() }

func (v *View) isPacked(d DType, batch, m, n int) bool { return v.is(d, batch, m, n) && v.Packed() }

// dims returns zeros, which no operand matches, unless v is a stack of matrices over a field.
func (v *View) dims() (d DType, batch, m, n int) {
	if len(v.Shape) != 3 || !Fields.Has(v.DType) {
		return 0, 0, 0, 0
	}
	return v.DType, v.Shape[0], v.Shape[1], v.Shape[2]
}

func checkCopy(c *Call) bool {
	return c.counts(1, 1) && slices.Equal(c.In[0].Shape, c.Out[0].Shape)
}

func checkMap(c *Call) bool {
	fn := Fns[c.Fn]
	if fn.Arity == 0 || !c.counts(fn.Arity, 1) {
		return false
	}
	d := c.In[fn.Arity-1].DType
	for i, in := range c.In {
		want := d
		if c.Fn == Where && i == 0 {
			want = Bool
		}
		if !in.is(want, c.Out[0].Shape...) {
			return false
		}
	}
	return fn.DTypes.Has(d) && c.Out[0].DType == c.Fn.Result(d)
}

func checkReduce(c *Call) bool {
	if !c.counts(1, 1) || Fns[c.Fn].Arity != 0 || len(c.In[0].Shape) == 0 {
		return false
	}
	in := c.In[0]
	return Fns[c.Fn].DTypes.Has(in.DType) && c.Out[0].is(c.Fn.Result(in.DType), in.Shape[:len(in.Shape)-1]...)
}

func checkGather(c *Call) bool {
	if !c.counts(2, 1) || c.Axis < 0 || c.Axis >= min(len(c.In[0].Shape), len(c.Out[0].Shape)) {
		return false
	}
	shape := slices.Clone(c.In[0].Shape)
	shape[c.Axis] = c.Out[0].Shape[c.Axis]
	return Computed.Has(c.In[0].DType) && c.In[1].is(Int64, shape...) && c.Out[0].is(c.In[0].DType, shape...)
}

func checkArgSort(c *Call) bool {
	return c.counts(1, 1) && len(c.In[0].Shape) == 2 && Ordered.Has(c.In[0].DType) &&
		c.Out[0].isList(Int64, c.In[0].Shape[0], c.In[0].Shape[1])
}

func checkTriangle(c *Call) bool {
	return c.counts(0, 1) && len(c.Out[0].Shape) == 3 && Computed.Has(c.Out[0].DType) && c.Part != Whole
}

func checkRandom(c *Call) bool {
	return c.counts(0, 1) && len(c.Out[0].Shape) == 1 && Reals.Has(c.Out[0].DType) && c.Out[0].Contiguous()
}

func checkScreen(c *Call) bool {
	if !c.counts(1, 0) {
		return false
	}
	_, batch, m, n := c.In[0].dims()
	return batch > 0 && (c.Tol == 0 || m == n)
}

func checkGemm(c *Call) bool {
	if !c.counts(2, 1) {
		return false
	}
	d, batch, m, k := c.In[0].dims()
	_, _, _, n := c.Out[0].dims()
	if !c.In[1].is(d, batch, k, n) || !c.Out[0].is(d, batch, m, n) {
		return false
	}
	_, _, okA := c.In[0].Layout()
	_, _, okB := c.In[1].Layout()
	_, _, okC := c.Out[0].Layout()
	return okA && okB && okC && c.Alpha != 0
}

func checkTrsm(c *Call) bool {
	if !c.counts(1, 1) {
		return false
	}
	d, batch, n, r := c.Out[0].dims()
	return c.Out[0].isPacked(d, batch, n, r) && c.In[0].isPacked(d, batch, n, n) && c.Part != Whole
}

func checkTbsv(c *Call) bool {
	if !c.counts(1, 1) {
		return false
	}
	d, _, bands, n := c.In[0].dims()
	return c.In[0].isPacked(d, 1, bands, n) && c.Out[0].isPacked(d, 1, n, 1) && c.Part != Whole
}

// factored returns the dimensions of Out[0], if the counts are right and it is packed.
func (c *Call) factored(in, out int) (d DType, batch, m, n int, ok bool) {
	if !c.counts(in, out) {
		return 0, 0, 0, 0, false
	}
	d, batch, m, n = c.Out[0].dims()
	return d, batch, m, n, c.Out[0].isPacked(d, batch, m, n)
}

func checkGetrf(c *Call) bool {
	_, batch, m, n, ok := c.factored(0, 2)
	return ok && c.Out[1].isList(Int64, batch, min(m, n))
}

func checkFactoredSolve(c *Call) bool {
	d, batch, n, _, ok := c.factored(2, 1)
	return ok && c.In[0].isPacked(d, batch, n, n) && c.In[1].isList(Int64, batch, n)
}

func checkPotrf(c *Call) bool {
	_, _, m, n, ok := c.factored(0, 1)
	return ok && m == n
}

func checkSytrf(c *Call) bool { return checkGetrf(c) && c.Out[0].Shape[1] == c.Out[0].Shape[2] }

func checkGeqrf(c *Call) bool {
	d, batch, m, n, ok := c.factored(0, 2)
	return ok && c.Out[1].isList(d, batch, min(m, n))
}

func checkOrgqr(c *Call) bool {
	d, batch, m, q, ok := c.factored(1, 1)
	if !ok {
		return false
	}
	k := c.In[0].Len() / batch
	return m >= q && q >= k && c.In[0].isList(d, batch, k)
}

func checkOrmqr(c *Call) bool {
	d, batch, m, k, ok := c.factored(1, 2)
	return ok && m >= k && c.In[0].isList(d, batch, k) && c.Out[1].isPacked(d, batch, m, c.Out[1].Len()/(batch*m))
}

func checkEigh(c *Call) bool {
	d, batch, m, n, ok := c.factored(0, 2)
	return ok && m == n && c.Out[1].isList(d.Real(), batch, n) && (!c.Jacobi || c.Sweeps >= 1 && c.Tol >= 0)
}

func checkSVD(c *Call) bool {
	outs := 2
	if c.Vectors {
		outs = 4
	}
	d, batch, m, n, ok := c.factored(0, outs)
	if !ok || m < n || !c.Out[1].isList(d.Real(), batch, n) {
		return false
	}
	return !c.Vectors ||
		(c.Out[2].isPacked(d, batch, m, n) || c.Out[2].isPacked(d, batch, m, m)) && c.Out[3].isPacked(d, batch, n, n)
}

func checkEig(c *Call) bool {
	d, batch, m, n, ok := c.factored(0, min(max(len(c.Out), 2), 4))
	return ok && m == n && c.Out[1].isList(d.Complex(), batch, n) &&
		!slices.ContainsFunc(c.Out[2:], func(v View) bool { return !v.isPacked(d.Complex(), batch, n, n) })
}
