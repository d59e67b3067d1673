package lower

import (
	"go/token"
	"go/types"
	"reflect"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/eigenpad/eigenpad/kernel/internal/ir"
	"github.com/eigenpad/eigenpad/kernel/internal/rt"
)

// regs is the registers that hold one value, in the order of its layout.
type regs = []ir.Reg

// translator turns a function that has been printed for yaegi into package ir's form too.
// What it makes outlives the cell's syntax, so no closure in it may hold the translator.
type translator struct {
	*lowerer
	b       *ir.Builder
	printed *emitter
	result  *rt.Compilable

	values map[ssa.Value]regs
	tuples map[ssa.Value][]regs
	places map[ssa.Value]place

	blocks map[*ssa.BasicBlock]*ir.Block
	// arrivals holds the blocks of the forward edges into each block, which go just before it.
	arrivals map[*ssa.BasicBlock][]*ir.Block
	// latches holds the block that polls at the end of each loop's round, by the loop's header.
	latches map[*ssa.BasicBlock]*ir.Block
	depths  []int
	// pos is the last position that an instruction had.
	pos token.Pos

	updated   map[*ssa.MapUpdate]place // see updateAfter
	deferrals []*deferral
	// returnTo, if set, is where a return statement goes, having put the results of a literal in returned.
	returnTo *ir.Block
	returned regs
	// calm is set if no panic can be recovered.
	calm bool
}

func newTranslator(e *emitter, b *ir.Builder, result *rt.Compilable) *translator {
	return &translator{
		lowerer: e.lowerer, b: b, printed: e, result: result, depths: e.loopDepths(),
		values: map[ssa.Value]regs{}, tuples: map[ssa.Value][]regs{}, places: map[ssa.Value]place{},
		blocks: map[*ssa.BasicBlock]*ir.Block{}, arrivals: map[*ssa.BasicBlock][]*ir.Block{},
		latches: map[*ssa.BasicBlock]*ir.Block{}, updated: map[*ssa.MapUpdate]place{},
	}
}

// translate gives the code a compilable form, unless it will never be hot.
func (e *emitter) translate() {
	eager := e.code.Loops || rt.CurrentMode() == rt.CompileAll || e.isImported(e.fn)
	if !eager && e.code.Name == cellName && e.fn.Parent() == nil {
		return
	}
	t := newTranslator(e, ir.NewBuilder(e.code), &rt.Compilable{Eager: eager})
	if t.deferrals = deferralsIn(e.blocks, t.depths); t.deferrals != nil {
		t.returnTo = new(ir.Block)
	} else if e.code.Defers {
		t.result.OwnFrame, t.result.DefersInGo = true, true
	}
	t.enter()
	t.body()
	if t.deferrals != nil {
		t.epilogue()
		t.landing()
	}
	t.result.Body = t.b.Func
	e.code.Compilable = t.result
}

func (t *translator) body() {
	order := t.printed.blocks
	for i, block := range order {
		_, panics := block.Instrs[len(block.Instrs)-1].(*ssa.Panic)
		t.blocks[block] = &ir.Block{Depth: t.depths[i], Rare: panics}
	}
	t.b.Jump(t.blocks[order[0]])
	for _, block := range order {
		t.block(block)
	}
}

// loopDepths counts the loops around each block. A loop is the blocks from the target of a
// backward edge to the last source of one.
func (e *emitter) loopDepths() []int {
	depths := make([]int, len(e.blocks))
	for first, header := range e.blocks {
		for i := e.lastSource(header); i >= first; i-- {
			depths[i]++
		}
	}
	return depths
}

// lastSource returns the rank of the last block that leads to one, or -1.
func (e *emitter) lastSource(b *ssa.BasicBlock) int {
	last := -1
	for _, source := range b.Preds {
		last = max(last, e.rank[source])
	}
	return last
}

// enter defines the parameters and the free variables.
func (t *translator) enter() {
	fn := t.printed.fn
	var params regs
	for _, p := range fn.Params {
		t.values[p] = t.b.NewFor(t.layout(p.Type()))
		params = append(params, t.values[p]...)
		t.result.Parameters = append(t.result.Parameters, p.Name())
	}
	if len(fn.FreeVars) > 0 {
		params = append(params, t.b.New(ir.Pointer))
		t.result.Captures = fn.FreeVars[0].Name()
	}
	t.b.Emit(ir.Instr{Op: ir.Enter, Results: params})
	for _, d := range t.deferrals {
		d.pending = t.b.Pin(regs{t.b.Int(0)})[0]
	}
	if makesCalls(fn) {
		t.poll() // a recursion needs no loop
	}
	if len(fn.FreeVars) == 0 {
		return
	}
	bindings, record := rt.Bindings(params[len(params)-1]), t.record(fn)
	for i, v := range fn.FreeVars {
		t.values[v] = t.load(place{Address: bindings.Plus(int32(record.Field(i).Offset))}, t.layout(v.Type()))
	}
}

func makesCalls(fn *ssa.Function) bool {
	return slices.ContainsFunc(fn.Blocks, func(b *ssa.BasicBlock) bool {
		return slices.ContainsFunc(b.Instrs, func(instr ssa.Instruction) bool {
			_, isCall := instr.(ssa.CallInstruction)
			return isCall
		})
	})
}

// record returns the struct that holds a closure's bindings.
func (t *translator) record(fn *ssa.Function) reflect.Type {
	var shapes []reflect.Type
	for _, v := range fn.FreeVars {
		shapes = append(shapes, t.shape(v.Type()))
	}
	return rt.RecordOf(shapes)
}

func (t *translator) poll() {
	t.b.Emit(ir.Instr{Op: ir.Poll, Site: &ir.Site{Pos: t.pos, Handler: rt.GiveWay, Stops: true}})
}

func (t *translator) layout(of types.Type) *ir.Layout { return ir.LayoutOf(t.shape(of)) }

// value returns the registers of an operand.
func (t *translator) value(v ssa.Value) regs {
	switch v := v.(type) {
	case *ssa.Const:
		return t.b.Value(t.literalValue(v))
	case *ssa.Global:
		if t.values[v] == nil {
			t.values[v] = t.b.Variable(v.Name(), t.layout(v.Type()), t.global(v))
		}
	case *ssa.Function:
		return t.b.Late(t.layout(v.Type()), t.staticValue(v))
	case *ssa.Phi:
		if t.values[v] == nil {
			t.values[v] = t.b.NewFor(t.layout(v.Type()))
		}
	}
	return t.values[v]
}

// scalar is value for an operand of one part.
func (t *translator) scalar(v ssa.Value) ir.Reg { return t.value(v)[0] }

func (t *translator) flatten(values ...ssa.Value) (all regs) {
	for _, v := range values {
		all = append(all, t.value(v)...)
	}
	return all
}

func (t *translator) block(block *ssa.BasicBlock) {
	t.b.Blocks = append(t.b.Blocks, t.arrivals[block]...)
	t.b.Begin(t.blocks[block])
	for _, instr := range block.Instrs {
		if _, isPhi := instr.(*ssa.Phi); !isPhi && instr.Pos().IsValid() {
			t.pos = instr.Pos()
		}
		t.b.Pos, t.b.What = t.pos, operationOf(instr)
		switch instr := instr.(type) {
		case *ssa.Jump:
			t.b.Jump(t.edge(block, 0))
		case *ssa.If:
			t.b.Branch(t.condition(instr.Cond), t.edge(block, 0), t.edge(block, 1))
		case *ssa.Return:
			t.ret(instr)
		default:
			if !t.printed.skipped[instr] {
				t.instruction(instr)
			}
		}
	}
	t.closeLoops(block)
}

func (t *translator) ret(v *ssa.Return) {
	switch {
	case t.returnTo != nil:
		if t.returned != nil {
			t.b.Assign(t.returned, t.flatten(v.Results...))
		}
		t.b.Jump(t.returnTo)
	case t.result.DefersInGo: // the runtime reads the results, when the deferred calls have run
		t.b.Emit(ir.Instr{Op: ir.Return})
	default:
		t.b.Emit(ir.Instr{Op: ir.Return, Args: t.flatten(v.Results...)})
	}
}

// closeLoops appends the latch of each loop that ends with a block.
func (t *translator) closeLoops(block *ssa.BasicBlock) {
	for _, header := range block.Succs {
		latch := t.latches[header]
		if latch != nil && latch.Instrs == nil && t.printed.lastSource(header) == t.printed.rank[block] {
			t.b.Begin(latch)
			t.poll()
			t.b.Jump(t.blocks[header])
		}
	}
}

// edge returns a block that sets the phis of a successor and goes there.
func (t *translator) edge(from *ssa.BasicBlock, successor int) *ir.Block {
	to, source := from.Succs[successor], t.b.At
	edge := &ir.Block{Depth: min(source.Depth, t.blocks[to].Depth), Rare: source.Rare}
	t.b.At = edge
	defer func() { t.b.At = source }()

	var phis, incoming regs
	for _, instr := range to.Instrs {
		if phi, ok := instr.(*ssa.Phi); ok {
			phis = append(phis, t.value(phi)...)
			incoming = append(incoming, t.value(phi.Edges[slices.Index(to.Preds, from)])...)
		}
	}
	t.b.Assign(phis, incoming)
	if t.printed.rank[to] > t.printed.rank[from] {
		t.arrivals[to] = append(t.arrivals[to], edge)
		t.b.Jump(t.blocks[to])
		return edge
	}
	if t.latches[to] == nil {
		t.latches[to] = &ir.Block{Depth: t.blocks[to].Depth}
	}
	t.b.Blocks = append(t.b.Blocks, edge)
	t.b.Jump(t.latches[to])
	return edge
}

func (t *translator) instruction(instr ssa.Instruction) {
	switch v := instr.(type) {
	case *ssa.Phi, *ssa.DebugRef, *ssa.RunDefers:
	case *ssa.Extract:
		t.values[v] = t.tuples[v.Tuple][v.Index]
	case *ssa.Alloc:
		t.alloc(v)
	case *ssa.Store:
		t.assignment(v)
	case *ssa.UnOp:
		t.unary(v)
	case *ssa.BinOp:
		t.values[v] = t.binary(v)
	case *ssa.FieldAddr:
		t.definePlace(v, t.field(t.deref(v.X, v.Pos()), pointee(v.X), v.Field))
	case *ssa.Field:
		t.values[v] = t.load(t.field(t.placeOf(v.X), v.X.Type(), v.Field), t.layout(v.Type()))
	case *ssa.IndexAddr:
		t.definePlace(v, t.elementPlace(v))
	case *ssa.Index:
		t.values[v] = t.element(v)
	case *ssa.Convert:
		t.convert(v)
	case *ssa.ChangeType:
		t.values[v] = t.value(v.X)
		if types.IsInterface(v.Type()) {
			t.changeInterface(v, v.X)
		}
	case *ssa.Call:
		t.call(v)
	case *ssa.Go:
		t.later(v.Common(), v.Pos(), nil)
	case *ssa.Defer:
		switch {
		case t.deferrals != nil:
			t.postpone(v)
		case v.DeferStack != nil:
			t.later(v.Common(), v.Pos(), t.value(v.DeferStack))
		default:
			t.later(v.Common(), v.Pos(), regs{t.b.Nil()})
		}
	case *ssa.MakeClosure:
		if t.deferralOf(v) == nil && searchWith(v) == nil {
			t.closure(v)
		}
	case *ssa.Panic:
		if v.Pos().IsValid() {
			t.request(v.Pos(), rt.Throw, t.value(v.X))
		} else {
			t.help(v.Pos(), rt.BadIterator, t.value(v.X)...)
		}
		t.b.Emit(ir.Instr{Op: ir.Unreachable})
	default:
		t.container(instr)
	}
}
