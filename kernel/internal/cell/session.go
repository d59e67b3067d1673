// Package cell runs the Go in a notebook's cells.
//
// A cell is split into magics, imports, declarations and statements, checked by
// go/types against what earlier cells declared, lowered by package lower, and
// run on yaegi by package rt. Start reading at Session.Execute, then compile.go.
package cell

import (
	"context"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"log"
	"os"
	"runtime/debug"
	"strings"
	"sync"

	"github.com/eigenpad/eigenpad/internal/frontend"
	"github.com/eigenpad/eigenpad/internal/measure"
	"github.com/eigenpad/eigenpad/internal/tensor"
	"github.com/eigenpad/eigenpad/kernel/internal/forge"
	"github.com/eigenpad/eigenpad/kernel/internal/language"
	"github.com/eigenpad/eigenpad/kernel/internal/rt"
	"github.com/eigenpad/eigenpad/kernel/internal/symbols"
)

// Session is the state of one notebook. A process runs one at a time.
type Session struct {
	scope scope
	library
	tested     library
	identities map[string]int // of types, by fingerprint
	origins    sync.Map       // *token.File to origin; a failing goroutine reads it
	warned     sync.Map       // the places that have dropped an error in this run
}

var _ language.Interpreter = (*Session)(nil)

// New returns a session with nothing declared.
func New() *Session {
	if err := rt.SetMode(os.Getenv("EIGENPAD_COMPILE")); err != nil {
		log.Printf("EIGENPAD_COMPILE: %v", err)
	}
	s := &Session{library: newLibrary()}
	s.reset()
	debug.SetMaxStack(rt.MaxStack)
	rt.OnOrphan(func(f *rt.Failure) { warn(strings.Join(s.failed(f).Traceback, "\n")) })
	return s
}

func (s *Session) reset() {
	rt.StopAll(s.world.Release)
	frontend.Current().CloseComms() // a slider holds its function
	for file := range s.origins.Range {
		s.forget(file.(*token.File))
	}
	s.scope, s.library, s.identities = newScope(), newLibrary(), map[string]int{}
	s.tested = newLibrary()
	symbols.ForgetFlags()
}

// Execute runs a cell and returns the bundle of its last expression, or nil.
func (s *Session) Execute(ctx context.Context, code string, count int) (*frontend.Data, *language.Error) {
	if err := forge.Check(); err != nil {
		return nil, failure("error", err.Error())
	}
	symbols.DiscardInput()
	s.offerKernels()
	return s.execute(ctx, &source{text: code, count: count}, span{0, len(code)}, once)
}

// execute runs the pieces of src.text[within] in turn, the Go through drive.
func (s *Session) execute(
	ctx context.Context, src *source, within span, drive driver,
) (shown *frontend.Data, err *language.Error) {
	for _, p := range pieces(src.text, within, s.negates) {
		switch text := src.text[p.start:p.end]; {
		case strings.HasPrefix(text, "%%"):
			return s.magic(ctx, src, span{p.start, within.end})
		case p.magic:
			shown, err = s.magic(ctx, src, p.span)
		case len(lex(text).tokens) > 0:
			shown, err = s.executeGo(ctx, src, p.span, drive)
		}
		if err != nil {
			return nil, err
		}
	}
	return shown, nil
}

func (s *Session) executeGo(
	ctx context.Context, src *source, within span, drive driver,
) (*frontend.Data, *language.Error) {
	if err := s.loadImports(ctx, src, within); err != nil {
		return nil, err
	}
	p, problems := s.compileSafely(src, within)
	if len(problems) > 0 {
		return nil, s.rejected(problems)
	}
	_ = tensor.SwapUnprinted(nil)
	shown, err := p.run(ctx, drive)
	if lost := tensor.SwapUnprinted(nil); lost != nil && err == nil {
		return nil, failure("linalg.Error", lost.Error())
	}
	return shown, err
}

func (s *Session) compileSafely(src *source, within span) (p *program, problems []problem) {
	defer func() {
		if r := recover(); r != nil {
			problems = []problem{{message: fmt.Sprint("Eigenpad could not compile this cell: ", r)}}
		}
	}()
	return s.compile(src, within)
}

// negates tells Go's "!done" from the shell's "!ls", by whether the notebook or
// the code before knows the name.
func (s *Session) negates(before, line string) bool {
	x, err := parser.ParseExpr(line)
	if err != nil {
		return false
	}
	for node := range ast.Preorder(x) {
		switch node := node.(type) {
		case *ast.ParenExpr, *ast.CallExpr:
			return true
		case *ast.Ident:
			for _, t := range lex(before).tokens {
				if t.Token == token.IDENT && before[t.start:t.end] == node.Name {
					return true
				}
			}
			return s.scope.names[node.Name] != nil || node.Name == "true" || node.Name == "false"
		}
	}
	return false
}

// Evaluate computes an expression for the front end.
func (s *Session) Evaluate(ctx context.Context, expr string) (*frontend.Data, *language.Error) {
	if _, err := parser.ParseExpr(expr); err != nil {
		return nil, failure("compile error", err.Error())
	}
	return s.executeGo(ctx, &source{text: expr}, span{0, len(expr)}, once)
}

// Call runs f with the protection that a cell has.
func (s *Session) Call(ctx context.Context, f func()) *language.Error {
	s.warned.Clear()
	defer context.AfterFunc(ctx, measure.Interrupt)()
	if failure := rt.Run(ctx, f); failure != nil {
		return s.failed(failure)
	}
	return nil
}
