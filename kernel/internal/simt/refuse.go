//go:build !js

package simt

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/eigenpad/eigenpad/kernel/internal/ir"
)

// refusal is something that a kernel cannot do. Its text follows those words.
type refusal struct {
	text string
	line Line
}

const pointerInMemory = "keep a slice, pointer, string or interface in an array, or in a variable whose address is taken; " +
	"pass a struct that has one by value"

// forbidden has the text for each operation, by the name that package lower gives it.
var forbidden = map[string]string{
	"make":      "allocate memory, as make does; use an array of fixed size, cuda.Shared, or another argument",
	"append":    "allocate memory, as append does; use an array of fixed size, cuda.Shared, or another argument",
	"map":       "use a map",
	"delete":    "use a map",
	"chan":      "use a channel",
	"close":     "use a channel",
	"string":    "use a string",
	"interface": "use an interface",
	"func":      "use a closure, a func value or an interface's method; call a function that is declared with func",
	"store":     pointerInMemory,
	"go":        "start a goroutine",
	"defer":     "defer a call, or recover",
	"panic":     "panic",
	"":          "do this, which needs Go's runtime",
}

func (f *flattener) refuse(text string) {
	f.refusals = append(f.refusals, refusal{text, f.lineAt(f.b.Pos)})
}

func (f *flattener) refuseOperation(what string) {
	if strings.ContainsAny(what, "=!") { // of interfaces, or of large values
		f.refuse("compare such values; compare their numbers one by one")
		return
	}
	name := strings.NewReplacer("(", "", ")", "", "*", "").Replace(path.Base(strings.Replace(what, "/v2.", ".", 1)))
	advice := ""
	if strings.HasPrefix(what, "sync") || strings.HasPrefix(what, "(*sync") {
		advice = "; use Thread.Sync, or cuda.AtomicAdd and its kin"
	}
	f.refuse(cmp.Or(forbidden[what], "call "+name+", which runs only on the host"+advice))
}

// explain reports the first line that has a refusal. The last one on that line is
// the telling one, since those before it only prepare its operands.
func (f *flattener) explain() error {
	chosen := f.refusals[0]
	for _, r := range f.refusals {
		if r.line == chosen.line {
			chosen = r
		}
	}
	return fmt.Errorf("a kernel cannot %s%s", chosen.text, chosen.line)
}

// checkWhole refuses what shows only when the unused instructions have gone.
func (f *flattener) checkWhole() {
	isLate := func(r ir.Reg) bool { return f.b.Regs[r].Late }
	for in := range f.body.Instructions {
		f.b.Pos = in.Pos
		switch isAccess := in.Op == ir.Load || in.Op == ir.Store; {
		case isAccess && (in.Type == ir.Ptr || in.Type == ir.Length):
			f.refuse(pointerInMemory)
		case slices.ContainsFunc(in.Reads(), isLate):
			f.refuse("use a string, an interface or a func value")
		}
	}
	if pointer := f.body.Outlived(slices.Collect(maps.Keys(f.objects))); pointer != ir.None {
		f.b.Pos = f.objects[pointer]
		f.refuse("allocate memory, which this needs because its value outlives a round of the loop")
	}
}
