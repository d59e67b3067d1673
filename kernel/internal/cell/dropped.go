package cell

import (
	"fmt"
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"strconv"

	"golang.org/x/tools/go/types/typeutil"
)

// Go lets a call stand alone though it returns an error. In a notebook, whose user has
// never been told that Save can fail, such an error is shown if it is not nil.

const droppedFunc = mark + "dropped"

var errorType = types.Universe.Lookup("error").Type()

// dropped warns once for each place in a run of a cell, since the call may be in a loop.
func (s *Session) dropped(where string, err error) {
	if _, warned := s.warned.LoadOrStore(where, true); !warned {
		warn(fmt.Sprintf("warning: %s failed, and its error was dropped: %v", where, err))
	}
}

// errorResult returns the results of a call, and the place of the last that is an error, or -1.
func errorResult(x ast.Expr, info *types.Info) (results *types.Tuple, place int) {
	call, ok := ast.Unparen(x).(*ast.CallExpr)
	if !ok || !info.Types[call.Fun].IsValue() {
		return nil, -1
	}
	signature, ok := info.TypeOf(call.Fun).Underlying().(*types.Signature)
	if !ok {
		return nil, -1
	}
	results = signature.Results()
	for place = results.Len() - 1; place >= 0; place-- {
		t := results.At(place).Type()
		_, isPointer := t.Underlying().(*types.Pointer)
		_, isParameter := t.(*types.TypeParam)
		if canBeNil := isPointer || types.IsInterface(t) && !isParameter; canBeNil && types.AssignableTo(t, errorType) {
			break
		}
	}
	return results, place
}

// cannotFail recognises the commonest calls whose error is always nil.
func cannotFail(callee types.Object) bool {
	fn, ok := callee.(*types.Func)
	if !ok {
		return false
	}
	switch fn.FullName() {
	case "fmt.Print", "fmt.Printf", "fmt.Println",
		"(*strings.Builder).WriteByte", "(*strings.Builder).WriteRune", "(*strings.Builder).WriteString":
		return true
	}
	return false
}

// watchErrors makes the unit report the errors that it drops, until undo is called.
func (u *unit) watchErrors() (undo func()) {
	written := map[*ast.Stmt]ast.Stmt{}
	watch := func(statements []ast.Stmt) {
		for i, s := range statements {
			if s, ok := s.(*ast.ExprStmt); ok {
				if watched := u.watched(s.X); watched != nil {
					written[&statements[i]], statements[i] = s, watched
				}
			}
		}
	}
	var lists [][]ast.Stmt
	for node := range ast.Preorder(u.file) {
		switch node := node.(type) {
		case *ast.BlockStmt:
			lists = append(lists, node.List)
		case *ast.CaseClause:
			lists = append(lists, node.Body)
		case *ast.CommClause:
			lists = append(lists, node.Body)
		}
	}
	for _, list := range lists {
		watch(list)
	}
	return func() {
		for place, s := range written {
			*place = s
		}
	}
}

// watched returns nil, or this statement, with what the type checker would have found of it:
//
//	if _, err := x; err != nil { dropped("where", err) }
func (u *unit) watched(x ast.Expr) ast.Stmt {
	results, place := errorResult(x, u.info)
	if place < 0 {
		return nil
	}
	call := ast.Unparen(x).(*ast.CallExpr)
	if cannotFail(typeutil.Callee(u.info, call)) {
		return nil
	}
	typed := func(x ast.Expr, t types.Type, value constant.Value) ast.Expr {
		u.info.Types[x] = types.TypeAndValue{Type: t, Value: value}
		return x
	}
	use := func(obj types.Object) ast.Expr {
		id := ast.NewIdent(obj.Name())
		u.info.Uses[id] = obj
		return typed(id, obj.Type(), nil)
	}
	err := types.NewVar(token.NoPos, u.pkg, mark+"err", results.At(place).Type())
	define := &ast.AssignStmt{Tok: token.DEFINE, Rhs: []ast.Expr{x}}
	for range results.Len() {
		define.Lhs = append(define.Lhs, ast.NewIdent("_"))
	}
	name := ast.NewIdent(err.Name())
	define.Lhs[place], u.info.Defs[name] = name, err

	where := u.locate(call.Pos()).describe() + ": " + calleeName(call.Fun)
	text := &ast.BasicLit{Kind: token.STRING, Value: strconv.Quote(where)}
	arguments := []ast.Expr{typed(text, types.Typ[types.String], constant.MakeString(where)), use(err)}
	report := &ast.CallExpr{Fun: use(u.pkg.Scope().Lookup(droppedFunc)), Lparen: call.Rparen, Args: arguments}
	failed := &ast.BinaryExpr{X: use(err), Op: token.NEQ, Y: use(types.Universe.Lookup("nil"))}
	return &ast.IfStmt{
		If: x.Pos(), Init: define, Cond: typed(failed, types.Typ[types.Bool], nil),
		Body: &ast.BlockStmt{List: []ast.Stmt{&ast.ExprStmt{X: typed(report, types.NewTuple(), nil)}}},
	}
}

func calleeName(fun ast.Expr) string {
	switch fun := fun.(type) {
	case *ast.Ident:
		return plain(fun.Name)
	case *ast.SelectorExpr:
		return fun.Sel.Name
	}
	return "a call"
}
