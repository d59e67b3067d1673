package cell

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"maps"
	"slices"
	"strings"

	"github.com/eigenpad/eigenpad/kernel/internal/lower"
	"github.com/eigenpad/eigenpad/kernel/internal/symbols"
)

// Names with this mark cannot be typed, so they clash with none of the user's.
const (
	mark     = "·"
	cellFunc = mark + "cell"
)

// unit is one package for go/types: the cell, and what it needs from earlier
// ones. Its cost does not grow with the rest of the notebook.
type unit struct {
	*change
	pkg  *types.Package
	info *types.Info
	file *ast.File

	included  set
	variables map[string]*lower.Variable
	bodiless  []*ast.FuncDecl // functions whose bodies are not wanted
	aliases   int
}

func (c *change) newUnit() *unit {
	return &unit{
		change:    c,
		pkg:       types.NewPackage("main", "main"),
		info:      symbols.NewInfo(),
		file:      &ast.File{Name: ast.NewIdent("main")},
		included:  set{},
		variables: map[string]*lower.Variable{},
	}
}

func (u *unit) add(decl ast.Decl) { u.file.Decls = append(u.file.Decls, decl) }

// addFunc adds a function, with a body that checks if its own is not wanted.
func (u *unit) addFunc(fn *ast.FuncDecl, withBody bool) {
	if !withBody {
		endless := &ast.ForStmt{Body: &ast.BlockStmt{}}
		signature := *fn
		signature.Body = &ast.BlockStmt{List: []ast.Stmt{endless}}
		fn = &signature
		u.bodiless = append(u.bodiless, fn)
	}
	u.add(fn)
}

// addHostFunc declares a function that the session provides.
func (u *unit) addHostFunc(name string, parameterTypes ...ast.Expr) {
	parameters := &ast.FieldList{}
	for _, t := range parameterTypes {
		parameters.List = append(parameters.List, &ast.Field{Type: t})
	}
	u.addFunc(&ast.FuncDecl{Name: ast.NewIdent(name), Type: &ast.FuncType{Params: parameters}}, false)
}

// addCell adds the cell's declarations, and its statements as one function.
func (u *unit) addCell(statements []ast.Stmt, withBodies bool) {
	maps.Copy(u.included, u.own)
	body := &ast.BlockStmt{List: statements}
	needs := mentions(body)
	for _, decl := range u.cell.decls {
		maps.Copy(needs, mentions(decl))
		if fn, ok := decl.(*ast.FuncDecl); ok {
			u.addFunc(fn, withBodies)
		} else {
			u.add(decl)
		}
	}
	u.add(&ast.FuncDecl{Name: ast.NewIdent(cellFunc), Type: &ast.FuncType{Params: &ast.FieldList{}}, Body: body})
	for name := range u.own {
		if u.next.names[name].kind == token.TYPE {
			u.include(u.next.methodsOf(name)...)
		}
	}
	u.include(slices.Collect(maps.Keys(needs))...)
}

// addStale adds earlier functions with their bodies, to compile them again.
func (u *unit) addStale(stale set) {
	maps.Copy(u.included, stale)
	for name := range stale {
		u.addFunc(u.next.names[name].node.(*ast.FuncDecl), true)
	}
}

// include adds the earlier declarations and packages of these names.
func (u *unit) include(names ...string) {
	for _, name := range names {
		if u.included[name] || name[0] == '.' {
			continue
		}
		u.included[name] = true
		e := u.next.names[name]
		if e == nil || e.kind == token.VAR && u.hides(name) {
			if obj := u.next.library(name, u.pkg); obj != nil {
				u.pkg.Scope().Insert(obj)
			}
			continue
		}
		switch e.kind {
		case token.VAR:
			u.addVariable(name, e)
		case token.CONST:
			u.addConstant(name, e)
		case token.FUNC:
			u.addFunc(e.node.(*ast.FuncDecl), e.generic)
		case token.TYPE:
			u.add(e.node)
			u.include(u.next.methodsOf(name)...)
		}
		u.include(slices.Collect(maps.Keys(e.head))...)
	}
}

func (u *unit) valueDecl(kind token.Token, name string, t types.Type, values ...ast.Expr) *ast.GenDecl {
	spec := &ast.ValueSpec{Names: []*ast.Ident{ast.NewIdent(name)}, Type: u.typeExpr(t), Values: values}
	return &ast.GenDecl{Tok: kind, Specs: []ast.Spec{spec}}
}

func (u *unit) addVariable(name string, e *entry) {
	if u.variables[name] == nil {
		u.variables[name], u.included[name] = e.storage, true
		u.add(u.valueDecl(token.VAR, name, e.typ))
	}
}

var untyped = map[constant.Kind]types.BasicKind{
	constant.Bool: types.UntypedBool, constant.String: types.UntypedString,
	constant.Int: types.UntypedInt, constant.Float: types.UntypedFloat, constant.Complex: types.UntypedComplex,
}

func (u *unit) addConstant(name string, e *entry) {
	if b, ok := e.typ.(*types.Basic); ok && b.Info()&types.IsUntyped != 0 {
		u.pkg.Scope().Insert(types.NewConst(token.NoPos, u.pkg, name, b, e.constant))
		return
	}
	// A typed constant is declared from an untyped one, so that its type is this check's.
	untypedType := types.Typ[untyped[e.constant.Kind()]]
	u.pkg.Scope().Insert(types.NewConst(token.NoPos, u.pkg, name+mark, untypedType, e.constant))
	u.add(u.valueDecl(token.CONST, name, e.typ, ast.NewIdent(name+mark)))
}

// check returns the unit's errors. A name that is not used is none.
func (u *unit) check() (problems []problem) {
	config := &types.Config{GoVersion: symbols.GoVersion, Sizes: symbols.Sizes, Error: func(err error) {
		e := err.(types.Error)
		if !strings.Contains(e.Msg, "declared and not used") && !strings.HasPrefix(e.Msg, "\t") {
			problems = append(problems, u.problemAt(e.Pos, e.Msg))
		}
	}}
	_ = types.NewChecker(config, symbols.Fset, u.pkg, u.info).Files([]*ast.File{u.file})
	for _, fn := range u.bodiless {
		fn.Body = nil
	}
	for name := range u.included {
		if e := u.next.names[name]; e != nil && e.kind == token.TYPE {
			lower.SetIdentity(u.pkg, name, e.identity)
		}
	}
	slices.SortStableFunc(problems, func(a, b problem) int { return a.at.offset - b.at.offset })
	return problems
}
