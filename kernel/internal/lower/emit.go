package lower

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"reflect"
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"

	"github.com/eigenpad/eigenpad/kernel/internal/rt"
)

// emitter prints one function.
type emitter struct {
	*lowerer
	fn   *ssa.Function
	code *rt.Code

	body      strings.Builder
	globals   []string // declarations
	locals    []string // declarations, the parameters first
	typeNames map[reflect.Type]string
	constants map[any]*expr

	exprs   map[ssa.Value]*expr
	tuples  map[ssa.Value][]*expr
	pending []ssa.Value // not yet computed; see fuse.go
	skipped map[ssa.Instruction]bool

	statements map[token.Pos]ast.Node

	rank     map[*ssa.BasicBlock]int
	loops    bool
	rounds   *expr // counts to roundsPerYield
	idle     *expr // a variable that nothing reads
	watched  []string
	watchers map[*rt.Probe]string
}

// siteMark stands for the site variable until its form is known.
const siteMark = "\x00"

// maxParameters is below reflect's limit on a function type.
const maxParameters = 100

func (l *lowerer) emit(fn *ssa.Function) *rt.Code {
	e := &emitter{
		lowerer: l, fn: fn,
		code: &rt.Code{
			Name: l.traceName(fn), Pos: fn.Pos(), Wrapper: fn.Syntax() == nil,
			Types: map[string]reflect.Type{}, Values: map[string]func() reflect.Value{}, Sites: []rt.Site{{}},
		},
		typeNames: map[reflect.Type]string{}, constants: map[any]*expr{},
		exprs: map[ssa.Value]*expr{}, tuples: map[ssa.Value][]*expr{}, skipped: map[ssa.Instruction]bool{},
		rank: map[*ssa.BasicBlock]int{}, watchers: map[*rt.Probe]string{}, statements: statementsOf(fn),
	}
	for _, p := range fn.Params {
		e.variableFor(p)
	}
	for _, v := range fn.FreeVars {
		e.variableFor(v)
	}
	arguments := len(e.locals)
	blocks := e.order()
	for i, b := range blocks {
		var next *ssa.BasicBlock
		if i+1 < len(blocks) {
			next = blocks[i+1]
		}
		e.block(b, next)
	}
	e.watchResults()
	e.code.Source = e.source(arguments)
	return e.code
}

// traceName names a function of the user's, and no other.
func (l *lowerer) traceName(fn *ssa.Function) string {
	if parent := fn.Parent(); parent != nil {
		name := l.traceName(parent)
		if name == "" || fn.Synthetic != "" {
			return name
		}
		return "a function literal in " + strings.TrimPrefix(name, "a function literal in ")
	}
	if fn.Pkg != nil && (fn == fn.Pkg.Func("init") || strings.HasPrefix(fn.Name(), "·")) {
		return "the cell"
	}
	if fn.Syntax() == nil || fn.Object().Pkg() != l.unit.Pkg {
		return ""
	}
	if recv := fn.Signature.Recv(); recv != nil {
		return strings.TrimPrefix(types.TypeString(recv.Type(), types.RelativeTo(l.unit.Pkg)), "*") + "." + fn.Object().Name()
	}
	return fn.Object().Name()
}

// order lists the blocks in reverse postorder, where an edge that goes backwards
// closes a loop. It leaves out the block that returns after a recovery.
func (e *emitter) order() []*ssa.BasicBlock {
	var blocks []*ssa.BasicBlock
	seen := map[*ssa.BasicBlock]bool{}
	var visit func(*ssa.BasicBlock)
	visit = func(b *ssa.BasicBlock) {
		if !seen[b] {
			seen[b] = true
			for _, s := range slices.Backward(b.Succs) {
				visit(s)
			}
			blocks = append(blocks, b)
		}
	}
	visit(e.fn.Blocks[0])
	slices.Reverse(blocks)
	for i, b := range blocks {
		e.rank[b] = i
	}
	return blocks
}

func (e *emitter) printf(format string, args ...any) {
	fmt.Fprintf(&e.body, format, args...)
	e.body.WriteByte('\n')
}

func (e *emitter) block(b, next *ssa.BasicBlock) {
	if len(b.Preds) > 0 {
		e.printf("L%d:", b.Index)
	}
	e.delayReads(b)
	e.findSingleAppends(b)
	for _, instr := range b.Instrs {
		switch instr := instr.(type) {
		case *ssa.Jump:
			e.edge(b, b.Succs[0], next)
		case *ssa.If:
			cond := e.take(instr.Cond)
			e.flush()
			e.site(cond)
			e.printf("if %s {", cond.text)
			if b.Succs[0] == next && !hasPhis(next) {
				e.printf("} else {")
				e.edge(b, b.Succs[1], nil)
				e.printf("}")
				break
			}
			e.edge(b, b.Succs[0], nil)
			e.printf("}")
			e.edge(b, b.Succs[1], next)
		case *ssa.Return:
			e.ret(instr)
		default:
			if !e.skipped[instr] {
				e.instruction(instr)
			}
		}
	}
}

func hasPhis(b *ssa.BasicBlock) bool {
	_, ok := b.Instrs[0].(*ssa.Phi)
	return ok
}

func (e *emitter) ret(r *ssa.Return) {
	results := e.operands(r.Results)
	e.flush()
	if len(results) == 0 {
		// A bare return that two blocks reach overflows yaegi's stack.
		if e.idle == nil {
			e.idle = e.variable(intShape)
		}
		e.printf("%s = 0", e.idle.text)
	}
	e.printf("return %s", join(results))
}

// edge gives the target's phis their values, all at once, and goes there.
func (e *emitter) edge(from, to, next *ssa.BasicBlock) {
	type move struct{ to, from *expr }
	var moves []move
	for _, instr := range to.Instrs {
		if phi, ok := instr.(*ssa.Phi); ok {
			if m := (move{e.variableFor(phi), e.take(phi.Edges[slices.Index(to.Preds, from)])}); m.to != m.from {
				moves = append(moves, m)
			}
		}
	}
	e.flush()
	for len(moves) > 0 {
		free := slices.IndexFunc(moves, func(m move) bool {
			return !slices.ContainsFunc(moves, func(o move) bool { return o != m && slices.Contains(o.from.reads, m.to.text) })
		})
		if free >= 0 {
			e.assign(moves[free].to, moves[free].from)
			moves = slices.Delete(moves, free, free+1)
			continue
		}
		for i, m := range moves { // a cycle
			moves[i].from = e.variable(m.from.shape)
			e.assign(moves[i].from, m.from)
		}
	}
	if e.rank[to] <= e.rank[from] {
		e.loop()
	}
	// Yaegi does not find a label that directly follows another.
	if to != next || strings.HasSuffix(e.body.String(), ":\n") {
		e.printf("goto L%d", to.Index)
	}
}

// roundsPerYield is how often a loop gives way where nothing preempts it.
const roundsPerYield = 256

// loop lets an interrupt in before the next round.
func (e *emitter) loop() {
	e.loops = true
	if !rt.Cooperative {
		e.poll()
		return
	}
	if e.rounds == nil {
		e.rounds = e.variable(intShape)
	}
	e.printf("%[1]s++\nif %[1]s > %d { %[1]s = 0; %[3]s() }", e.rounds.text, roundsPerYield, e.helper("yield", rt.Yield).text)
}

// poll stops an interrupted thread. The flag is behind a pointer because yaegi
// reads a compiled variable only once.
func (e *emitter) poll() {
	e.code.TakesStop = true
	e.printf("if *stop { %s() }", e.helper("halt", rt.Halt).text)
}

// watchResults lets the runtime read the results after deferred calls have run.
func (e *emitter) watchResults() {
	if e.fn.Recover == nil {
		return
	}
	instrs := e.fn.Recover.Instrs
	for _, result := range instrs[len(instrs)-1].(*ssa.Return).Results {
		e.code.Results = append(e.code.Results, e.watchVariable(e.exprs[result.(*ssa.UnOp).X].text))
	}
}

func (e *emitter) watchVariable(name string) int {
	if !slices.Contains(e.watched, name) {
		e.watched = append(e.watched, name)
	}
	return slices.Index(e.watched, name)
}

func (e *emitter) source(arguments int) string {
	body, extra := e.body.String(), []string(nil)
	ownSite := e.loops || len(e.watched) > 0
	switch {
	case ownSite:
		// A variable is cheaper to set than a pointer, but dearer to announce.
		watch := e.helper("watch", rt.Watch).text + "(&" + strings.Join(append([]string{"site"}, e.watched...), ", &") + ")\n"
		body = watch + strings.ReplaceAll(body, siteMark, "site")
		e.locals = append(e.locals, "site int")
	case strings.Contains(body, siteMark):
		body = strings.ReplaceAll(body, siteMark, "*site")
		e.code.TakesSite, extra = true, append(extra, "site *int")
	}
	if e.code.TakesStop {
		extra = append(extra, "stop *bool")
	}
	var results []string
	for _, shape := range e.shapes(e.fn.Signature.Results()) {
		results = append(results, e.typeName(shape))
	}
	// Yaegi allocates a declared variable twice and a parameter once, so locals
	// are parameters that no caller passes.
	locals := slices.Insert(e.locals, arguments, extra...)
	split := min(len(locals), max(maxParameters, arguments+len(extra)))
	var s strings.Builder
	s.WriteString("package main\n")
	if len(e.code.Types) > 0 {
		s.WriteString("import \"h\"\n")
	}
	for _, g := range e.globals {
		fmt.Fprintf(&s, "var %s\n", g)
	}
	fmt.Fprintf(&s, "func F(%s) (%s) {\n", strings.Join(locals[:split], ", "), strings.Join(results, ", "))
	for _, v := range locals[split:] {
		fmt.Fprintf(&s, "var %s\n", v)
	}
	return s.String() + body + "}\n"
}

func (e *emitter) typeName(shape reflect.Type) string {
	if shape == rt.Scalar(shape.Kind()) {
		return shape.String()
	}
	name, ok := e.typeNames[shape]
	if !ok {
		name = fmt.Sprint("T", len(e.typeNames))
		e.typeNames[shape], e.code.Types[name] = name, shape
	}
	return "h." + name
}

// site records where the next statement is, if its operands can fail.
func (e *emitter) site(operands ...*expr) {
	all := combine(nil, "", operands...)
	if all.faults {
		e.setSite(rt.Site{Pos: all.pos, Direct: true, Indexes: all.indexes})
	}
}

// before prepares for a side effect that can fail.
func (e *emitter) before(pos token.Pos) {
	e.flush()
	e.setSite(rt.Site{Pos: pos})
}

func (e *emitter) setSite(s rt.Site) {
	for _, probe := range s.Indexes {
		e.watch(probe)
	}
	e.printf("%s = %d", siteMark, e.newSite(s))
}

func (e *emitter) newSite(s rt.Site) int {
	e.code.Sites = append(e.code.Sites, s)
	return len(e.code.Sites) - 1
}

func (e *emitter) watch(p *rt.Probe) {
	if p == nil {
		return
	}
	if p.Op == rt.ProbeWatched {
		p.N = e.watchVariable(e.watchers[p])
	}
	e.watch(p.Base)
	e.watch(p.Index)
}
