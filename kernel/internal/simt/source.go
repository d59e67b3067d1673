//go:build !js

package simt

import (
	_ "embed"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/eigenpad/eigenpad/kernel/internal/ir"
)

//go:embed prelude.cu
var prelude string

const heading = `// %s, translated from Go. Every integer is held in a u64, where it wraps around as in Go.
using i64 = long long;
using u64 = unsigned long long;

#ifdef UNCHECKED
#define CHECK(holds, number, a, b)
#define FAULTS
#else
#define CHECK(holds, number, a, b) if (!(holds)) { check = number; first = u64(a); second = u64(b); goto failed; }
#define FAULTS , u64 *faults
#endif

`

// failure fills in a gokernel.Record.
const failure = `#ifndef UNCHECKED
failed:  // The first thread to fail says why.
  if (atomicCAS(faults, 0ull, check) == 0) {
    faults[1] = first;
    faults[2] = second;
    faults[3] = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
    faults[4] = (u64(blockIdx.z) * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
  }
#endif
`

var cTypes = map[ir.Type]string{
	ir.I64: "i64", ir.Length: "i64", ir.I32: "int", ir.U32: "unsigned", ir.I16: "short", ir.U16: "unsigned short",
	ir.I8: "signed char", ir.U8: "unsigned char", ir.F32: "float", ir.F64: "double", ir.Ptr: "char *",
}

func (k *kernel) Source(entry string) string {
	if text, ok := k.sources.Load(entry); ok {
		return text.(string)
	}
	p := newPrinter(k)
	parameters := p.bindParameters()
	p.blocks()
	faults := " FAULTS"
	header := fmt.Sprintf(heading, k.name)
	if len(parameters) == 0 {
		header = strings.Replace(header, "FAULTS , ", "FAULTS ", 1)
	}
	function := fmt.Sprintf("__global__ void %s(%s%s) {\n%s%s%s}\n",
		identifier(entry), strings.Join(parameters, ", "), faults, p.declarations(), p.text.String(), failure)
	text := header + definitionsFor(function) + function
	k.sources.Store(entry, text)
	return text
}

var (
	notInNames  = regexp.MustCompile(`[^A-Za-z0-9_]`)
	definedName = regexp.MustCompile(`(\w+)(?:\(| ?\{)`)
)

// identifier spells a name in ASCII.
func identifier(name string) string {
	return notInNames.ReplaceAllStringFunc(name, func(s string) string { return fmt.Sprintf("u%04x", []rune(s)[0]) })
}

// definitionsFor returns the paragraphs of the prelude that some code needs.
func definitionsFor(code string) (needed string) {
	for _, paragraph := range slices.Backward(strings.Split(strings.TrimSpace(prelude), "\n\n")[1:]) {
		name := definedName.FindStringSubmatch(paragraph)[1]
		if regexp.MustCompile(`\b` + name + `[(<{ ]`).MatchString(needed + code) {
			needed = paragraph + "\n\n" + needed
		}
	}
	return needed
}

// printer writes a kernel's body as C. A value that is used once, and nearby, stays inside the expression
// that uses it. Any other gets a variable.
type printer struct {
	*kernel
	text    strings.Builder
	writers [][]*ir.Instr
	readers [][]*ir.Instr
	types   []ir.Type // of the registers that hold floats

	names     map[ir.Reg]string
	variables []ir.Reg
	pending   map[ir.Reg]string // expressions that wait for their reader
	arrays    map[ir.Reg]array  // the parameters that can be indexed
	line      Line              // of the last statement
}

type array struct {
	name    string
	element ir.Type
}

func newPrinter(k *kernel) *printer {
	p := &printer{
		kernel: k, writers: k.body.Writers(), readers: make([][]*ir.Instr, len(k.body.Regs)), types: k.floatTypes(),
		names: map[ir.Reg]string{}, pending: map[ir.Reg]string{}, arrays: map[ir.Reg]array{},
	}
	for in := range k.body.Instructions {
		for _, r := range in.Reads() {
			p.readers[r] = append(p.readers[r], in)
		}
	}
	return p
}

// bindParameters names the registers that have a value from the start, and declares the function's parameters.
// A name from Go gains an underscore, so that it is none of C's.
func (p *printer) bindParameters() (declared []string) {
	for i, builtIn := range []string{"threadIdx", "blockIdx", "blockDim", "gridDim"} {
		for axis, letter := range "xyz" {
			p.names[p.thread[3*i+axis]] = fmt.Sprintf("u64(%s.%c)", builtIn, letter)
		}
	}
	p.names[p.thread[threadWords]] = nullPointer
	for i, v := range p.shared {
		p.names[v.pointer] = fmt.Sprint("shared", i)
	}
	for i, parameter := range p.parameters {
		name, regs, shape := identifier(parameter.Name)+"_", parameter.regs, parameter.shape
		if parameter.Name == "_" || parameter.Name == "" {
			name = fmt.Sprint("unused", i)
		}
		switch {
		case shape.Kind() == reflect.Slice:
			constant := map[bool]string{false: "const "}[parameter.Written]
			declared = append(declared, constant+cParameter(shape.Elem())+" *"+name, "u64 "+name+"len")
			p.names[regs[0]], p.names[regs[1]], p.names[regs[2]] = "(char *)"+name, name+"len", name+"len"
			if parts := ir.LayoutOf(shape.Elem()).Parts; len(parts) == 1 {
				p.arrays[regs[0]] = array{name, parts[0].Type}
			}
			continue
		case len(regs) == 2:
			p.names[regs[0]], p.names[regs[1]] = name+".x", name+".y"
		default:
			p.names[regs[0]] = widened(typeOf(shape), name)
		}
		declared = append(declared, cParameter(shape)+" "+name)
	}
	return declared
}

func cParameter(number reflect.Type) string {
	switch number.Kind() {
	case reflect.Bool:
		return "bool"
	case reflect.Complex64, reflect.Complex128:
		return cNumber(number) + "2"
	}
	return cNumber(number)
}

func (p *printer) declarations() string {
	var text strings.Builder
	for i, v := range p.shared {
		fmt.Fprintf(&text, "  __shared__ __align__(16) char shared%d[%d];\n", i, max(1, v.shape.Size()))
	}
	if p.body.Locals > 0 {
		fmt.Fprintf(&text, "  __align__(16) char locals[%d];\n", p.body.Locals)
	}
	byType := map[string][]string{}
	for _, r := range p.variables {
		typ, name := "u64", p.names[r]
		switch p.body.Regs[r].Class {
		case ir.Float:
			typ = cTypes[p.types[r]]
		case ir.Pointer:
			typ, name = "char", "*"+name
		}
		byType[typ] = append(byType[typ], name)
	}
	for _, typ := range []string{"u64", "float", "double", "char"} {
		for names := range slices.Chunk(byType[typ], 16) {
			fmt.Fprintf(&text, "  %s %s;\n", typ, strings.Join(names, ", "))
		}
	}
	return text.String() + "  [[maybe_unused]] u64 check, first, second;\n"
}

func (p *printer) blocks() {
	blocks := p.body.Blocks
	labels := map[*ir.Block]string{}
	for i, b := range blocks {
		for _, next := range b.Successors {
			if i+1 == len(blocks) || next != blocks[i+1] {
				labels[next] = fmt.Sprint("L", slices.Index(blocks, next))
			}
		}
	}
	for i, b := range blocks {
		if labels[b] != "" {
			p.text.WriteString(labels[b] + ":;\n")
		}
		for j := range b.Instrs {
			p.instruction(b, &b.Instrs[j])
		}
		follows := func(next *ir.Block) bool { return i+1 < len(blocks) && next == blocks[i+1] }
		last, onwards := &b.Instrs[len(b.Instrs)-1], b.Successors
		if last.Op == ir.Branch {
			condition := p.condition(last)
			if follows(onwards[0]) && !follows(onwards[1]) {
				condition, onwards = "!("+condition+")", []*ir.Block{onwards[1], onwards[0]}
			}
			if !follows(onwards[0]) {
				p.statement(last, "if (%s) goto %s;", condition, labels[onwards[0]])
			}
			onwards = onwards[1:]
		}
		if len(onwards) > 0 && !follows(onwards[0]) {
			fmt.Fprintf(&p.text, "  goto %s;\n", labels[onwards[0]])
		}
	}
}

// statement writes one, below the line of Go that it comes from.
func (p *printer) statement(in *ir.Instr, format string, args ...any) {
	if line := p.lineAt(in.Pos); line != p.line && in.Op != ir.Return && in.Op != ir.Move {
		p.line = line
		// A backslash at the end would take the next line into the comment.
		fmt.Fprintf(&p.text, "  // %s\n", strings.TrimRight(strings.ReplaceAll(line.Code, "\r", " "), `\ `+"\t"))
	}
	fmt.Fprintf(&p.text, "  "+format+"\n", args...)
}

func (p *printer) instruction(b *ir.Block, in *ir.Instr) {
	switch {
	case in.Op.Pure():
		p.define(b, in)
	case in.Op == ir.Store && in.Untyped:
		p.statement(in, "memset(%s, 0, %d);", p.address(in), in.Type.Size())
	case in.Op == ir.Store:
		p.statement(in, "%s = %s;", p.element(in), bare(p.operand(in.C, in.Type)))
	case in.Op == ir.Check:
		p.settle(in, in.A, in.B) // each is written twice
		number := slices.Index(p.checks, in) + 1
		p.statement(in, "CHECK(%s, %d, %s, %s)", p.condition(in), number, p.small(in.A), p.small(in.B))
	case in.Op == ir.Request:
		p.primitive(in)
	case in.Op == ir.Return, in.Op == ir.Unreachable:
		p.statement(in, "return;")
	}
}

func (p *printer) define(b *ir.Block, in *ir.Instr) {
	value, readers := p.expression(in), p.readers[in.Dst]
	isTemporary := in.Op != ir.Load && len(p.writers[in.Dst]) == 1 && len(readers) == 1
	if isTemporary && holds(b, readers[0]) {
		p.pending[in.Dst] = value
		return
	}
	p.beforeWriting(in, in.Dst)
	p.statement(in, "%s = %s;", p.variable(in.Dst), bare(value))
}

func holds(b *ir.Block, in *ir.Instr) bool {
	for i := range b.Instrs {
		if &b.Instrs[i] == in {
			return true
		}
	}
	return false
}

// beforeWriting computes the pending expressions that read a variable, which is about to change.
func (p *printer) beforeWriting(in *ir.Instr, regs ...ir.Reg) {
	for _, written := range regs {
		if p.names[written] == "" {
			continue
		}
		mention := regexp.MustCompile(`\b` + p.names[written] + `\b`)
		var stale []ir.Reg
		for r, value := range p.pending {
			if mention.MatchString(value) {
				stale = append(stale, r)
			}
		}
		slices.Sort(stale)
		p.settle(in, stale...)
	}
}

// settle puts pending expressions in variables.
func (p *printer) settle(in *ir.Instr, regs ...ir.Reg) {
	for _, r := range regs {
		if value, isPending := p.pending[r]; isPending {
			delete(p.pending, r)
			p.statement(in, "%s = %s;", p.variable(r), bare(value))
		}
	}
}

func (p *printer) variable(r ir.Reg) string {
	if p.names[r] == "" {
		p.variables = append(p.variables, r)
		p.names[r] = fmt.Sprint("v", len(p.variables))
	}
	return p.names[r]
}

func (p *printer) primitive(in *ir.Instr) {
	f := p.primitives[in.Site]
	name, narrow := f.c, f.single && p.isSingle(in.Args, in.Results[0])
	if narrow {
		name += "f"
	}
	var args []string
	for i, r := range in.Args {
		arg := p.operand(r, f.in[i])
		switch {
		case narrow:
			arg = "float(" + bare(arg) + ")"
		case f.in[i].Class() == ir.Word && name != "float" && name != "double":
			arg = cast(f.in[i], arg)
		}
		args = append(args, bare(arg))
	}
	call := name + "(" + strings.Join(args, ", ") + ")"
	p.beforeWriting(in, in.Results...)
	switch {
	case len(in.Results) == 2:
		first, second := p.variable(in.Results[0]), p.variable(in.Results[1])
		p.statement(in, "{ Pair p = %s; %s = p.first; %s = p.second; }", call, first, second)
	case len(in.Results) == 1 && len(p.readers[in.Results[0]]) > 0:
		p.statement(in, "%s = %s;", p.variable(in.Results[0]), call)
	default:
		p.statement(in, "%s;", call)
	}
}

// isSingle reports whether a function is used as in float32(math.Exp(float64(x))). That is Go's only
// way to ask for one in single precision, which many cards compute far faster.
func (p *printer) isSingle(args []ir.Reg, result ir.Reg) bool {
	converts := func(all []*ir.Instr, to ir.Type) bool {
		return len(all) == 1 && all[0].Op == ir.Round && all[0].Type == to
	}
	isWide := func(r ir.Reg) bool { return !converts(p.writers[r], ir.F64) }
	return converts(p.readers[result], ir.F32) && !slices.ContainsFunc(args, isWide)
}
