package lower

import (
	"go/token"
	"go/types"

	"golang.org/x/tools/go/ssa"
)

// operationOf names what an instruction does, for the sites that it becomes: a function by its full
// name, an operator by its symbol, and the rest by Go's word for it.
func operationOf(instr ssa.Instruction) string {
	switch v := instr.(type) {
	case *ssa.Call:
		switch callee := v.Call.Value.(type) {
		case *ssa.Builtin:
			return callee.Name()
		case *ssa.Function:
			return callee.String()
		}
		return "func"
	case *ssa.BinOp:
		if is(v.X.Type(), types.IsString) {
			return "string"
		}
		return v.Op.String()
	case *ssa.Convert:
		if is(v.X.Type(), types.IsNumeric) && is(v.Type(), types.IsNumeric) {
			return "conversion"
		}
		return "string"
	case *ssa.UnOp:
		if v.Op == token.ARROW {
			return "chan"
		}
	case *ssa.Store:
		return "store"
	case *ssa.MakeSlice:
		return "make"
	case *ssa.MakeMap, *ssa.Lookup, *ssa.MapUpdate, *ssa.Range:
		return "map"
	case *ssa.MakeChan, *ssa.Send, *ssa.Select:
		return "chan"
	case *ssa.MakeInterface, *ssa.ChangeInterface, *ssa.TypeAssert:
		return "interface"
	case *ssa.MakeClosure:
		return "func"
	case *ssa.Go:
		return "go"
	case *ssa.Defer:
		return "defer"
	case *ssa.Panic:
		return "panic"
	}
	return ""
}
