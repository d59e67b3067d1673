package cell

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/tools/go/types/typeutil"

	"github.com/eigenpad/eigenpad/internal/frontend"
	"github.com/eigenpad/eigenpad/kernel/internal/language"
	"github.com/eigenpad/eigenpad/kernel/internal/symbols"
)

func isNamePart(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }

func nameStart(code string, end int) int { return len(strings.TrimRightFunc(code[:end], isNamePart)) }

// unfinishedCode is code that is being typed, checked as far as it goes.
type unfinishedCode struct {
	*unit
	path []ast.Node // from the file down to the name that ends the code
}

var closers = map[token.Token]string{token.LPAREN: ")", token.LBRACK: "]", token.LBRACE: "}"}

// checkUnfinished checks code that ends in a name, which starts at the given offset.
func (s *Session) checkUnfinished(code string, start int) *unfinishedCode {
	text := []byte(code)
	for _, p := range pieces(code, span{0, len(code)}, s.negates) {
		if p.magic {
			end := p.end
			if word := strings.Fields(code[p.start:p.end])[0]; word[0] == '%' && p.end == len(code) {
				end = p.start + len(word) // Go may follow
			}
			copy(text[p.start:], blanked(code[p.start:end]))
		}
	}
	l := lex(string(text))
	for _, i := range slices.Backward(l.open) {
		text = append(text, closers[l.tokens[i].Token]...)
	}
	src := &source{text: string(text)}
	cell, _ := s.parse(src, span{0, len(text)}, true)
	defer s.forget(cell.files...)
	c, _ := s.newChange(cell, false)
	c.propagate()
	u, _, _ := c.infer(ungrouped(cell.statements), true)
	g := &unfinishedCode{unit: u}
	ast.PreorderStack(u.file, nil, func(node ast.Node, stack []ast.Node) bool {
		if id, ok := node.(*ast.Ident); ok && id.Name == code[start:] && s.locate(id.Pos()) == (location{src, start}) {
			g.path = append(slices.Clone(stack), id)
		}
		return g.path == nil
	})
	return g
}

// selected returns what stands before the dot, if the name follows one.
func (g *unfinishedCode) selected() ast.Expr {
	if n := len(g.path); n > 1 {
		if sel, ok := g.path[n-2].(*ast.SelectorExpr); ok && sel.Sel == g.path[n-1] {
			return sel.X
		}
	}
	return nil
}

// Complete lists what could stand at the cursor.
func (s *Session) Complete(code string, cursor int) (c language.Completion) {
	defer func() { _ = recover() }() // code that is half written may defeat the checker
	if start, ok := openString(code[:cursor]); ok {
		return completePath(code[:cursor], start)
	}
	c.Start, c.End = nameStart(code, cursor), cursor
	before, prefix := code[:c.Start], code[c.Start:cursor]
	seen := set{}
	offer := func(m language.Match) {
		canBeTyped := !strings.ContainsAny(m.Text, mark+".") && m.Text != "_"
		if canBeTyped && strings.HasPrefix(m.Text, prefix) && !seen[m.Text] {
			seen[m.Text] = true
			c.Matches = append(c.Matches, m)
		}
	}
	switch line := strings.TrimLeft(before[strings.LastIndexByte(before, '\n')+1:], " \t"); {
	case line == "%" || line == "%%":
		for _, m := range magics() {
			if name := strings.TrimPrefix(m.name, "%"); m.isCalled(line + name) {
				offer(language.Match{Text: name, Kind: "magic", Signature: m.help})
			}
		}
	case endsInName(before + "x"):
		g := s.checkUnfinished(before+prefix+"x", c.Start)
		if x := g.selected(); x != nil {
			g.members(x, offer)
		} else if !strings.HasSuffix(strings.TrimSpace(before), ".") {
			g.visible(offer)
		}
	}
	slices.SortFunc(c.Matches, func(a, b language.Match) int { return strings.Compare(a.Text, b.Text) })
	return c
}

// endsInName is false inside a string, a comment or a number.
func endsInName(code string) bool {
	isLastName := func(t lexeme) bool { return t.Token == token.IDENT && t.end == len(code) }
	return slices.ContainsFunc(lex(code).tokens, isLastName)
}

func (g *unfinishedCode) members(x ast.Expr, offer func(language.Match)) {
	id, _ := x.(*ast.Ident)
	if name, ok := g.info.Uses[id].(*types.PkgName); ok {
		for _, member := range name.Imported().Scope().Names() {
			if token.IsExported(member) {
				offer(match(name.Imported().Scope().Lookup(member)))
			}
		}
		return
	}
	t := g.info.TypeOf(x)
	if t == nil {
		return
	}
	for _, obj := range append(fieldsOf(t, map[types.Type]bool{}), methodsOf(t)...) {
		if obj.Exported() || obj.Pkg().Path() == g.pkg.Path() {
			offer(match(obj))
		}
	}
}

func methodsOf(t types.Type) (methods []types.Object) {
	for _, sel := range typeutil.IntuitiveMethodSet(t, nil) {
		methods = append(methods, sel.Obj())
	}
	return methods
}

func fieldsOf(t types.Type, seen map[types.Type]bool) (fields []types.Object) {
	if p, ok := t.Underlying().(*types.Pointer); ok {
		t = p.Elem()
	}
	s, ok := t.Underlying().(*types.Struct)
	if !ok || seen[s] {
		return nil
	}
	seen[s] = true
	var promoted []types.Object
	for f := range s.Fields() {
		fields = append(fields, f)
		if f.Embedded() {
			promoted = append(promoted, fieldsOf(f.Type(), seen)...)
		}
	}
	return append(fields, promoted...)
}

var kinds = map[token.Token]string{
	token.VAR: "variable", token.CONST: "constant", token.TYPE: "type", token.FUNC: "function",
}

// visible offers the names in scope, the innermost first.
func (g *unfinishedCode) visible(offer func(language.Match)) {
	offerAll := func(scope *types.Scope) {
		for _, name := range scope.Names() {
			offer(match(scope.Lookup(name)))
		}
	}
	for _, node := range slices.Backward(g.path) {
		switch fn := node.(type) {
		case *ast.FuncDecl:
			node = fn.Type
		case *ast.FuncLit:
			node = fn.Type
		case *ast.CompositeLit:
			if t := g.info.TypeOf(fn); t != nil {
				for _, f := range fieldsOf(t, map[types.Type]bool{}) {
					if f.Exported() || f.Pkg().Path() == g.pkg.Path() {
						offer(match(f))
					}
				}
			}
		}
		if scope := g.info.Scopes[node]; scope != nil {
			offerAll(scope)
		}
	}
	offerAll(g.pkg.Scope())
	for name, e := range g.scope.names {
		offer(language.Match{Text: name, Kind: kinds[e.kind], Signature: g.summary(e)})
	}
	for name, pkg := range g.next.imports {
		offer(language.Match{Text: name, Kind: "module", Signature: pkg.Path()})
	}
	for name, path := range symbols.Implicit() {
		offer(language.Match{Text: name, Kind: "module", Signature: path})
	}
	offerAll(types.Universe)
	for t := token.BREAK; t <= token.VAR; t++ {
		offer(language.Match{Text: t.String(), Kind: "keyword"})
	}
}

func match(obj types.Object) language.Match {
	m := language.Match{Text: obj.Name(), Kind: "variable"}
	switch obj := obj.(type) {
	case *types.PkgName:
		return language.Match{Text: obj.Name(), Kind: "module", Signature: obj.Imported().Path()}
	case *types.Builtin:
		return language.Match{Text: obj.Name(), Kind: "function"}
	case *types.TypeName:
		return language.Match{Text: obj.Name(), Kind: "type"}
	case *types.Func:
		m.Kind = "function"
	case *types.Const:
		m.Kind = "constant"
	case *types.Var:
		if obj.IsField() {
			m.Kind = "field"
		}
	}
	m.Signature = typeString(obj.Type())
	return m
}

func qualifier(pkg *types.Package) string {
	if pkg.Path() == "main" {
		return ""
	}
	return pkg.Name()
}

func typeString(t types.Type) string { return types.TypeString(t, qualifier) }

func declaredType(decl ast.Decl) string {
	if fn, ok := decl.(*ast.FuncDecl); ok {
		return types.ExprString(fn.Type)
	}
	return types.ExprString(decl.(*ast.GenDecl).Specs[0].(*ast.TypeSpec).Type)
}

// Inspect describes the name at the cursor, or else the function whose
// call ends there, or whose arguments the cursor is among.
func (s *Session) Inspect(code string, cursor int) (found *frontend.Data) {
	defer func() { _ = recover() }() // as in Complete
	ends := []int{len(code) - len(strings.TrimLeftFunc(code[cursor:], isNamePart))}
	// Without its closing parenthesis, a call that ends at the cursor is still open.
	before := strings.TrimSuffix(strings.TrimRight(code[:cursor], " \t"), ")")
	l := lex(before)
	for _, i := range slices.Backward(l.open) {
		if l.tokens[i].Token == token.LPAREN && i > 0 {
			ends = append(ends, l.tokens[i-1].end)
		}
	}
	for _, end := range ends {
		if !endsInName(code[:end]) {
			continue
		}
		if g := s.checkUnfinished(code[:end], nameStart(code, end)); g.path != nil {
			if obj := g.info.ObjectOf(g.path[len(g.path)-1].(*ast.Ident)); obj != nil {
				return &frontend.Data{Data: map[string]any{"text/plain": g.describe(obj)}}
			}
		}
	}
	return nil
}

func (g *unfinishedCode) describe(obj types.Object) string {
	text, doc := types.ObjectString(obj, qualifier), symbols.Doc(obj)
	if before, _, hides := strings.Cut(text, "hidden_"); hides {
		text = before + "/* unexported fields */}"
	}
	if c, ok := obj.(*types.Const); ok {
		text += " = " + c.Val().String()
	}
	for _, e := range g.next.names {
		if e.declares(obj) {
			doc = e.doc
		}
	}
	return strings.TrimSpace(text + "\n\n" + doc)
}
