package backend

// OpInfo is a row of the table of operations. It holds all that other packages know
// of an operation, so none of them lists operations by name.
type OpInfo struct {
	// Name is how the wire and errors call it. It never changes.
	Name string
	// Inputs is the number of inputs. For OpMap, the function's row gives it.
	Inputs int
	// Variadic is set if every operand but the last is an input.
	Variadic bool
	// InPlace is how many of the outputs, from the first, are also read.
	InPlace int
	// Destroys reports whether Out[0] is only workspace. If it is nil, it never is.
	Destroys func(*Call) bool
	// Constants is set if an input may be a constant.
	Constants bool
	// Check reports whether the operands are those of the contract.
	Check func(*Call) bool

	// Failure is the usual kind of error that the data can cause, or nil if it can
	// cause none. The caller of such an operation waits for it.
	Failure error
	// Optional is set if callers compose the result when a backend lacks the
	// operation. Any other that it lacks is done on the host.
	Optional bool

	// A server cannot trust its clients to keep the contract, and these say what it
	// must check. Disjoint is set if the routine trusts what it has written, so that
	// an output must overlap nothing. Iterates is set if it might never end on NaN
	// in the part Read of Out[0].
	Disjoint, Iterates bool
	Read               Part
	Pivots             PivotKind
	// Compressed is set if the routine follows the indices of a sparse matrix, laid out as for OpSparseProduct.
	Compressed bool

	Cost Cost
}

// The limits of the optional operations.
const (
	MaxSmall        = 16
	MaxSmallRows    = 32
	MaxSmallColumns = 12
	MaxSmallEig     = 8
)

// PivotKind tells what In[1] holds, if it is pivots that the routine will follow.
type PivotKind uint8

// The kinds of pivots.
const (
	NoPivots    PivotKind = iota
	RowPivots             // row numbers
	BlockPivots           // row numbers, or one negative number twice for a 2×2 block
)

// Cost is what the device auto assumes of an operation, when it chooses where to
// run it. The numbers are round assumptions, not measurements. With no Flops, the
// operation stays where its operands are.
type Cost struct {
	// Flops counts the arithmetic for one real matrix.
	Flops func(*Call) float64
	// Host and GPU are the shares of the peak rate that it reaches on a processor and
	// on a card. With no share of a card, it goes only to another machine's processor.
	Host, GPU float64
	// Step is a card's seconds for each column, which no faster card shortens.
	Step float64
	// Batched is the largest order at which a batch pays for those steps only once.
	Batched float64
}

// Info returns the operation's row.
func (op Op) Info() *OpInfo { return &ops[op] }

func (op Op) String() string {
	if op >= NumOps {
		return "unknown"
	}
	return ops[op].Name
}

// Inputs is the number of inputs that the operation takes with this function, among so many operands.
func (op Op) Inputs(fn Fn, operands int) int {
	switch {
	case op == OpMap:
		return Fns[fn].Arity
	case ops[op].Variadic:
		return operands - 1
	}
	return ops[op].Inputs
}

func always(*Call) bool       { return true }
func hasVectors(c *Call) bool { return c.Vectors }

// sides returns the size of a matrix of Out[0].
func (c *Call) sides() (m, n float64) { return float64(c.Out[0].Shape[1]), float64(c.Out[0].Shape[2]) }

func product(c *Call) float64 {
	m, n := c.sides()
	return 2 * m * n * float64(c.In[0].Shape[2])
}

// substitution counts solves with a number of triangles.
func substitution(triangles float64) func(*Call) float64 {
	return func(c *Call) float64 {
		order, columns := c.sides()
		return triangles * order * order * columns
	}
}

func cubic(factor float64) func(*Call) float64 {
	return func(c *Call) float64 {
		m, n := c.sides()
		return factor * m * n * min(m, n)
	}
}

// spectral is cubic, with a third of the work for the values alone.
func spectral(factor float64, wantsVectors func(*Call) bool) func(*Call) float64 {
	withVectors := cubic(factor)
	return func(c *Call) float64 {
		if wantsVectors(c) {
			return withVectors(c)
		}
		return withVectors(c) / 3
	}
}
