package backend

// Fn is the function of an OpMap or OpReduce. Each behaves as its namesake in
// C99 and NumPy, branch cuts included.
type Fn uint8

// Functions of OpMap.
const (
	Neg  Fn = iota
	Abs     // without overflow for a complex number
	Sign    // x/|x|, or 0 at 0; NaN stays NaN
	Conj
	Sqrt
	Exp
	Expm1
	Log
	Log1p
	Log2
	Log10
	Sin
	Cos
	Tan
	Asin
	Acos
	Atan
	Sinh
	Cosh
	Tanh
	Asinh
	Erf
	Floor
	Ceil
	Round     // ties to even
	RoundTF32 // as the function TF32 does
	RoundHalf // to the nearest float16

	Add
	Sub
	Mul
	Div // complex division scales, as Smith's does
	Pow // x⁰ = 1; a complex number to a whole power below 100 in size is multiplied out
	Mod // has the sign of the divisor; an Int64 divisor of 0 gives 0
	Atan2
	Maximum // NaN wins; on Bool, or
	Minimum // NaN wins; on Bool, and
	Equal
	NotEqual
	Less
	LessEqual

	MulAdd // In[0]*In[1] + In[2]
	Where  // In[1] if In[0], which is Bool, else In[2]
)

// Functions of OpReduce.
const (
	Sum Fn = Where + 1 + iota
	Prod
	Max    // NaN wins
	Min    // NaN wins
	ArgMax // the first of equals; the first NaN wins
	ArgMin // likewise
	SumAbs // of moduli
	MaxAbs // of moduli; NaN wins
	Norm2  // with no overflow or underflow on the way; NaN wins, then Inf
	Median // NaN wins
	NumFns
)

// Yield tells how a function's result dtype follows from its input's.
type Yield uint8

// The yields.
const (
	YieldSame Yield = iota
	YieldReal
	YieldBool
	YieldIndex
)

// FnInfo is a row of the table of functions.
type FnInfo struct {
	Name   string
	Arity  int // 0 for a reduction
	DTypes DTypes
	Yield  Yield
}

// Fns is the table of functions.
var Fns = [NumFns]FnInfo{
	Neg:   {"neg", 1, Numbers, YieldSame},
	Abs:   {"abs", 1, Numbers, YieldReal},
	Sign:  {"sign", 1, Numbers, YieldSame},
	Conj:  {"conj", 1, Complexes, YieldSame},
	Sqrt:  {"sqrt", 1, Fields, YieldSame},
	Exp:   {"exp", 1, Fields, YieldSame},
	Expm1: {"expm1", 1, Reals, YieldSame},
	Log:   {"log", 1, Fields, YieldSame},
	Log1p: {"log1p", 1, Reals, YieldSame},
	Log2:  {"log2", 1, Reals, YieldSame},
	Log10: {"log10", 1, Reals, YieldSame},
	Sin:   {"sin", 1, Fields, YieldSame},
	Cos:   {"cos", 1, Fields, YieldSame},
	Tan:   {"tan", 1, Reals, YieldSame},
	Asin:  {"asin", 1, Reals, YieldSame},
	Acos:  {"acos", 1, Reals, YieldSame},
	Atan:  {"atan", 1, Reals, YieldSame},
	Sinh:  {"sinh", 1, Reals, YieldSame},
	Cosh:  {"cosh", 1, Reals, YieldSame},
	Tanh:  {"tanh", 1, Fields, YieldSame},
	Asinh: {"asinh", 1, Reals, YieldSame},
	Erf:   {"erf", 1, Reals, YieldSame},
	Floor: {"floor", 1, Reals, YieldSame},
	Ceil:  {"ceil", 1, Reals, YieldSame},
	Round: {"round", 1, Reals, YieldSame},

	RoundTF32: {"roundtf32", 1, 1 << Float32, YieldSame},
	RoundHalf: {"roundhalf", 1, 1 << Float32, YieldSame},

	Add:       {"add", 2, Numbers, YieldSame},
	Sub:       {"sub", 2, Numbers, YieldSame},
	Mul:       {"mul", 2, Numbers, YieldSame},
	Div:       {"div", 2, Fields, YieldSame},
	Pow:       {"pow", 2, Fields, YieldSame},
	Mod:       {"mod", 2, Ints | Reals, YieldSame},
	Atan2:     {"atan2", 2, Reals, YieldSame},
	Maximum:   {"maximum", 2, Ordered, YieldSame},
	Minimum:   {"minimum", 2, Ordered, YieldSame},
	Equal:     {"equal", 2, Computed, YieldBool},
	NotEqual:  {"notequal", 2, Computed, YieldBool},
	Less:      {"less", 2, Ints | Reals, YieldBool},
	LessEqual: {"lessequal", 2, Ints | Reals, YieldBool},

	MulAdd: {"muladd", 3, Fields, YieldSame},
	Where:  {"where", 3, Computed, YieldSame},

	Sum:    {"sum", 0, Numbers, YieldSame},
	Prod:   {"prod", 0, Numbers, YieldSame},
	Max:    {"max", 0, Ordered, YieldSame},
	Min:    {"min", 0, Ordered, YieldSame},
	ArgMax: {"argmax", 0, Ints | Reals, YieldIndex},
	ArgMin: {"argmin", 0, Ints | Reals, YieldIndex},
	SumAbs: {"sumabs", 0, Fields, YieldReal},
	MaxAbs: {"maxabs", 0, Fields, YieldReal},
	Norm2:  {"norm2", 0, Fields, YieldReal},
	Median: {"median", 0, Reals, YieldSame},
}

func (f Fn) String() string {
	if f >= NumFns {
		return "unknown"
	}
	return Fns[f].Name
}

// Result is the dtype that f yields from inputs of dtype d.
func (f Fn) Result(d DType) DType {
	return [...]DType{YieldSame: d, YieldReal: d.Real(), YieldBool: Bool, YieldIndex: Int64}[Fns[f].Yield]
}

// Costly reports whether a function of each element takes much longer than reading the element.
func (f Fn) Costly() bool {
	switch f {
	case Neg, Abs, Conj, Add, Sub, Mul, Div, Maximum, Minimum, Equal, NotEqual, Less, LessEqual, MulAdd, Where:
		return false
	}
	return true
}
