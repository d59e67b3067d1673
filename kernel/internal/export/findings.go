package export

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/scanner"
	"go/token"
	"go/types"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/eigenpad/eigenpad/kernel/internal/symbols"
)

// findings are the facts about a notebook's code that decide what else its program needs.
type findings struct {
	identifiers map[string]bool
	literals    []string        // its strings
	written     map[string]bool // the files of %%writefile

	// updatesNow tells that this cell may update an output, and updatesLater that any later one may.
	updatesNow, updatesLater         bool
	retyped                          bool // a variable has had another type
	decodesImages                    bool
	firstExit, firstKernel, lastCode int // the places of cells

	initialised []string // the imports that have an effect even if nothing uses them
	// importedFrom is the working directory at the last import of a package that is not built in.
	importedFrom string

	line lineState // after the code so far

	exposures []exposure
	// asserted holds the first time that a type assertion asks for each method.
	asserted map[string]int
}

func newFindings() findings {
	return findings{identifiers: map[string]bool{}, written: map[string]bool{}, asserted: map[string]int{}}
}

// exposure is a value's passing to code that can look for its methods, as fmt does.
type exposure struct {
	time int
	// of is its type or that of a part of it. It is nil for an interface, which could hold anything.
	of        *namedType
	byPointer bool
}

// updaters are the functions that replace an output.
var updaters = []string{
	displayPackage + ".Interact",
	"(*" + displayPackage + ".Output).Update",
	"(*" + displayPackage + ".ProgressBar).Add",
	eigenpadModule + "/linalg/bench.Sweep",
}

// kernelReaders are the functions that need a notebook's compiler to do all that they can.
var kernelReaders = []string{eigenpadModule + "/cuda.Run", eigenpadModule + "/cuda.Simulate", eigenpadModule + "/cuda.Source"}

func (t *translator) noteIdentifiers(text string) {
	var s scanner.Scanner
	s.Init(token.NewFileSet().AddFile("", -1, len(text)), []byte(text), nil, 0)
	for _, tok, word := s.Scan(); tok != token.EOF; _, tok, word = s.Scan() {
		if tok == token.IDENT {
			t.identifiers[word] = true
		}
	}
}

func (t *translator) noteImports(paths []string) (err error) {
	t.initialised = append(t.initialised, paths...)
	if slices.ContainsFunc(paths, func(path string) bool { return !symbols.Offers(path) }) {
		t.importedFrom, err = os.Getwd()
	}
	return err
}

// notice adds what one node shows to the findings.
func (r *resolver) notice(node ast.Node, stack []ast.Node) {
	switch node := node.(type) {
	case *ast.BasicLit:
		if text, err := strconv.Unquote(node.Value); err == nil && node.Kind == token.STRING {
			r.literals = append(r.literals, text)
		}
	case *ast.Ident:
		if fn, ok := r.Info.Uses[node].(*types.Func); ok {
			r.noticeFunction(fn.FullName(), r.inStatements() && r.isCalledAtOnce(node, stack))
		}
		if field, ok := r.Info.Defs[node].(*types.Var); ok && field.Embedded() {
			if named, ok := r.target(field).(*namedType); ok {
				named.embedded = true
			}
		}
	case *ast.CallExpr:
		r.noticeCall(node)
		isLiteral := func(outer ast.Node) bool {
			_, ok := outer.(*ast.FuncLit)
			return ok
		}
		if !slices.ContainsFunc(stack, isLiteral) {
			r.line = cmp.Or(r.lineAfter(node), r.line)
		}
	case *ast.TypeAssertExpr:
		r.noticeAssertion(node.Type)
	case *ast.CaseClause:
		for _, x := range node.List {
			r.noticeAssertion(x)
		}
	}
}

func (t *translator) noticeFunction(fullName string, onlyNow bool) {
	switch {
	case slices.Contains(updaters, fullName):
		t.updatesNow = true
		t.updatesLater = t.updatesLater || !onlyNow
	case fullName == "os.Exit" && t.firstExit == 0:
		t.firstExit = t.cell
	case slices.Contains(kernelReaders, fullName) && t.firstKernel == 0:
		t.firstKernel = t.cell
	case fullName == "image.Decode", fullName == "image.DecodeConfig":
		t.decodesImages = true
	}
}

// noticeCall exposes the arguments of a function that could put them in interfaces.
func (r *resolver) noticeCall(call *ast.CallExpr) {
	signature, ok := r.Info.TypeOf(call.Fun).(*types.Signature)
	if !ok || r.Info.Types[call.Fun].IsBuiltin() {
		return
	}
	callee, _ := ast.Unparen(call.Fun).(*ast.Ident)
	_, boxes := r.Info.Instances[callee]
	walkParts(signature.Params(), func(t types.Type, _ bool) { boxes = boxes || types.IsInterface(t) })
	if boxes {
		for _, argument := range call.Args {
			r.expose(r.Info.TypeOf(argument))
		}
	}
}

func (t *translator) expose(typ types.Type) {
	walkParts(typ, func(part types.Type, byPointer bool) {
		named, isNamed := part.(*types.Named)
		switch {
		case types.IsInterface(part) && part.Underlying() != errorInterface:
			t.exposures = append(t.exposures, exposure{time: t.clock})
		case isNamed && isNotebooks(named.Obj()) && isTopLevel(named.Obj()):
			t.exposures = append(t.exposures, exposure{t.clock, t.namedType(named.Obj()), byPointer})
		}
	})
}

// walkParts visits a type and those of the values in it, but not inside a library's types.
func walkParts(root types.Type, visit func(t types.Type, byPointer bool)) {
	seen := map[*types.TypeName]bool{}
	var walk func(t types.Type, byPointer bool)
	walk = func(t types.Type, byPointer bool) {
		t = types.Unalias(t)
		visit(t, byPointer)
		switch t := t.(type) {
		case *types.Named:
			for argument := range t.TypeArgs().Types() {
				walk(argument, false)
			}
			if isNotebooks(t.Obj()) && !seen[t.Obj()] {
				seen[t.Obj()] = true
				walk(t.Origin().Underlying(), false)
			}
		case *types.Pointer:
			walk(t.Elem(), true)
		case *types.Map:
			walk(t.Key(), false)
			walk(t.Elem(), false)
		case interface{ Elem() types.Type }:
			walk(t.Elem(), false)
		case *types.Tuple:
			for v := range t.Variables() {
				walk(v.Type(), false)
			}
		case *types.Struct:
			for field := range t.Fields() {
				walk(field.Type(), false)
			}
		}
	}
	if root != nil {
		walk(root, false)
	}
}

func (r *resolver) noticeAssertion(x ast.Expr) {
	if x == nil || !r.Info.Types[x].IsType() {
		return
	}
	if methods, ok := r.Info.TypeOf(x).Underlying().(*types.Interface); ok {
		for method := range methods.Methods() {
			if r.asserted[method.Name()] == 0 {
				r.asserted[method.Name()] = r.clock
			}
		}
	}
}

// paths returns the strings that may name files which the notebook does not write itself.
func (f *findings) paths() []string {
	paths := slices.DeleteFunc(slices.Clone(f.literals), func(text string) bool { return f.written[path.Clean(text)] })
	slices.Sort(paths)
	return slices.Compact(paths)
}

func (f *findings) hasVerb(verb string) bool {
	return slices.ContainsFunc(f.literals, func(text string) bool { return strings.Contains(text, verb) })
}

// warnOfDifferences tells what the program may print that the notebook does not. Its names have been given.
func (t *translator) warnOfDifferences() {
	if t.firstKernel > 0 {
		const text = "cell %d: a program can only simulate a kernel written in Go, and finds no races; " +
			"cuda.Source, cuda.Simulate, and cuda.Run on a card will return errors"
		t.warn(fmt.Sprintf(text, t.firstKernel))
	}
	if t.firstExit > 0 && t.firstExit < t.lastCode {
		t.warn(fmt.Sprintf("cell %d: os.Exit ends only its cell in the notebook, but ends the program", t.firstExit))
	}
	printsTypes := t.hasVerb("%T") || t.hasVerb("%#v") || t.identifiers["reflect"]
	for _, named := range t.types {
		renamed := named.name.given != "" && named.name.given != named.name.wanted
		if renamed && (printsTypes || named.embedded && t.hasVerb("%+v")) {
			const text = "one type %s is called %s in the program, which prints that name where the notebook prints %[1]s"
			t.warn(fmt.Sprintf(text, named.name.wanted, named.name.given))
		}
	}
}
