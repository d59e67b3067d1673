package cell

import (
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"slices"
	"strings"

	"github.com/eigenpad/eigenpad/kernel/internal/lower"
	"github.com/eigenpad/eigenpad/kernel/internal/symbols"
)

// The functions through which a cell's statements report to the session.
const (
	showFunc = mark + "show"
	stepFunc = mark + "step"
)

// checked is a run of Go without errors.
type checked struct {
	*unit
	declared history
	// statements assign to the variables in bindings.
	statements []ast.Stmt
	bindings   map[types.Object]*binding
	// bound is the change before the new variables could break earlier declarations.
	bound *change
}

// A reading is one way to take a cell's variables. Go's own rules come first, and
// the problems that they find are the ones reported.
type reading struct {
	// inOrder declares variables one after another, as "var x = x + 1" needs.
	inOrder bool
	// hideShadowing keeps from functions a variable that has the name of something
	// else, such as min or time.
	hideShadowing bool
}

// nextReading returns another reading that could mend this one's faults, if any could.
func (c *change) nextReading(problems []problem) (next reading, ok bool) {
	if c.cell.packaged {
		return reading{inOrder: true}, c.orderMatters(problems)
	}
	return reading{inOrder: true, hideShadowing: true}, !c.hideShadowing && c.couldHide()
}

// compile checks and lowers src.text[within]. The notebook changes only when the
// program runs.
func (s *Session) compile(src *source, within span) (*program, []problem) {
	var parses []*parsed
	var best *checked
	var bestProblems []problem
	defer func() {
		for _, cell := range parses {
			if best == nil || len(bestProblems) > 0 || cell != best.cell {
				s.forget(cell.files...)
			}
		}
	}()
	for way, again := (reading{}), true; again; {
		cell, problems := s.parse(src, within, way.inOrder)
		parses = append(parses, cell)
		if len(problems) > 0 {
			return nil, problems[:1]
		}
		c, problems := s.newChange(cell, way.hideShadowing)
		if len(problems) > 0 {
			return nil, problems
		}
		result, problems := c.check()
		if len(problems) == 0 && len(c.notices) == 0 && !c.readsDisplaced {
			best, bestProblems = result, nil
			break
		}
		if len(parses) == 1 || len(bestProblems) > 0 && len(problems) == 0 {
			best, bestProblems = result, problems
		}
		way, again = c.nextReading(problems)
	}
	if len(bestProblems) > 0 {
		return nil, bestProblems
	}
	return best.program()
}

func (c *change) check() (*checked, []problem) {
	statements := ungrouped(c.cell.statements)
	var inferred *unit
	var bindings map[types.Object]*binding
	problems := c.earlyLengths(statements)
	if len(problems) > 0 {
		return nil, problems
	}
	for again := true; again; again = c.retireBroken(problems) {
		c.propagate()
		inferred, bindings, problems = c.infer(statements, false)
	}
	// An expression at the top level need not be used.
	problems = slices.DeleteFunc(problems, func(p problem) bool {
		atTopLevel := slices.ContainsFunc(statements, func(s ast.Stmt) bool { return s.Pos() == p.pos })
		return atTopLevel && strings.HasSuffix(p.message, " is not used")
	})
	if len(problems) > 0 {
		return nil, problems
	}
	result := &checked{declared: c.bind(inferred, statements, bindings), bindings: bindings}
	result.statements = assignments(useExpressions(statements, inferred.info), inferred.info, bindings)
	result.bound = c.fork()
	result.unit, problems = c.checkAll(result.statements, bindings)
	return result, problems
}

// checkAll checks the cell together with the earlier functions that it affects.
func (c *change) checkAll(statements []ast.Stmt, bindings map[types.Object]*binding) (u *unit, problems []problem) {
	for again := true; again; again = c.retireBroken(problems) {
		u = c.assemble(statements, bindings, c.propagate())
		problems = u.check()
	}
	return u, problems
}

func (c *change) assemble(statements []ast.Stmt, bindings map[types.Object]*binding, stale set) *unit {
	u := c.newUnit()
	maps.Copy(u.included, c.own)
	u.addStale(stale)
	for _, b := range bindings {
		u.addVariable(b.alias, b.entry)
	}
	for name := range c.own {
		if e := c.next.names[name]; e.kind == token.VAR {
			u.variables[name] = e.storage
		}
	}
	u.addHostFunc(showFunc, &ast.Ellipsis{Elt: &ast.InterfaceType{Methods: &ast.FieldList{}}})
	u.addHostFunc(stepFunc, u.alias(types.Typ[types.Int]))
	u.addHostFunc(droppedFunc, u.alias(types.Typ[types.String]), u.alias(errorType))
	u.addCell(statements, true)
	for name := range stale {
		u.include(slices.Collect(maps.Keys(c.next.names[name].uses))...)
	}
	for name := range c.changed { // their method sets may have changed
		if c.next.names[name] != nil {
			u.include(name)
		}
	}
	return u
}

// useExpressions shows the last statement if it has values, and discards the
// values of other expressions, which Go would refuse.
func useExpressions(statements []ast.Stmt, info *types.Info) []ast.Stmt {
	for i, s := range statements {
		s, ok := s.(*ast.ExprStmt)
		if !ok || info.Types[s.X].IsVoid() {
			continue
		}
		results, several := info.TypeOf(s.X).(*types.Tuple)
		_, errorPlace := errorResult(s.X, info)
		switch {
		case i < len(statements)-1 && (several || errorPlace >= 0):
		case i < len(statements)-1:
			statements[i] = &ast.AssignStmt{Lhs: []ast.Expr{ast.NewIdent("_")}, Tok: token.ASSIGN, Rhs: []ast.Expr{s.X}}
		case several && countsBytes(results):
			err := ast.NewIdent(mark + "err")
			statements[i] = &ast.BlockStmt{List: []ast.Stmt{
				&ast.AssignStmt{Lhs: []ast.Expr{ast.NewIdent("_"), err}, Tok: token.DEFINE, Rhs: []ast.Expr{s.X}},
				show(ast.NewIdent(err.Name), s.Pos()),
			}}
		default:
			statements[i] = show(s.X, s.Pos())
		}
	}
	return statements
}

func show(x ast.Expr, pos token.Pos) ast.Stmt {
	return &ast.ExprStmt{X: &ast.CallExpr{Fun: ast.NewIdent(showFunc), Lparen: pos, Args: []ast.Expr{x}}}
}

// countsBytes recognises the results of fmt.Println and its kin, whose count
// nobody wants to see.
func countsBytes(results *types.Tuple) bool {
	if results.Len() != 2 {
		return false
	}
	n, err := results.At(0), results.At(1)
	return n.Name() == "n" && err.Name() == "err" && n.Pkg().Path() != "main" && !symbols.Ours(n.Pkg().Path())
}

func (c *checked) program() (*program, []problem) {
	p := &program{session: c.Session, declared: c.declared, warnings: c.advice(c.statements)}
	entries := []string{cellFunc}
	if c.own["main"] && c.next.names["main"].kind == token.FUNC && !slices.ContainsFunc(c.cell.statements, isAction) {
		entries = append(entries, "main")
	}
	host := map[string]any{showFunc: p.keep, stepFunc: p.reach, droppedFunc: c.dropped}
	last, problems := c.lower(host, entries...)
	if len(problems) > 0 {
		return nil, problems
	}
	p.body = last.code.Run

	for _, decl := range c.cell.decls {
		p.cleared = append(p.cleared, c.withoutValues(decl)...)
	}
	for name := range c.own {
		e := c.next.names[name]
		if obj, ok := c.pkg.Scope().Lookup(name).(*types.Const); ok {
			e.typ, e.constant = obj.Type(), obj.Val()
		} else if e.kind == token.FUNC {
			e.head, e.uses = references(e.head, e.node, c.info), references(e.uses, e.node, c.info)
		}
	}
	p.stages, problems = c.stages(last, host)
	return p, problems
}

func (u *unit) lower(host map[string]any, entries ...string) (stage, []problem) {
	defer u.watchErrors()()
	code, err := u.world.Lower(lower.Unit{
		Pkg: u.pkg, Files: []*ast.File{u.file}, Info: u.info,
		Variables: u.variables, Entries: entries, Redefines: u.redefines, Host: host,
	})
	if err != nil {
		return stage{}, []problem{u.problemAt(err.Pos, err.Message)}
	}
	return stage{scope: u.next, code: code, notices: u.notices, unit: u}, nil
}

func isAction(s ast.Stmt) bool {
	_, declares := s.(*ast.DeclStmt)
	return !declares
}

// withoutValues returns the package variables that decl does not initialise.
func (c *checked) withoutValues(decl ast.Decl) (variables []*lower.Variable) {
	if decl, ok := decl.(*ast.GenDecl); ok && decl.Tok == token.VAR {
		for _, spec := range decl.Specs {
			for _, id := range spec.(*ast.ValueSpec).Names {
				if len(spec.(*ast.ValueSpec).Values) == 0 && id.Name != "_" {
					variables = append(variables, c.variables[id.Name])
				}
			}
		}
	}
	return variables
}
