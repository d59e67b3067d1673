package lower

import (
	"go/token"
	"go/types"
	"reflect"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/eigenpad/eigenpad/kernel/internal/forge"
	"github.com/eigenpad/eigenpad/kernel/internal/ir"
	"github.com/eigenpad/eigenpad/kernel/internal/rt"
)

// place is where a variable, or a part of one, is. If layout is set, the variable is in
// registers, and the address is only an offset into that.
type place struct {
	ir.Address
	layout *ir.Layout
	regs   regs
}

func (p place) plus(offset int32) place {
	p.Address = p.Plus(offset)
	return p
}

// parts returns the registers of a member of a variable that is in registers.
func (p place) parts(member *ir.Layout) regs {
	lo, hi := p.layout.Within(p.Offset, member)
	return p.regs[lo:hi]
}

func pointedTo(pointer ir.Reg) place { return place{Address: ir.Address{Base: pointer}} }

// placeOf returns a value as a place that is only read.
func (t *translator) placeOf(v ssa.Value) place {
	l := t.layout(v.Type())
	if l.Boxed {
		return pointedTo(t.scalar(v))
	}
	return place{layout: l, regs: t.value(v)}
}

// definePlace defines a pointer. What uses it as a place needs no register for it.
func (t *translator) definePlace(v ssa.Value, p place) {
	t.places[v] = p
	if p.layout == nil {
		t.values[v] = regs{t.b.Locate(p.Address)}
	}
}

// deref returns the place that a pointer points to.
func (t *translator) deref(v ssa.Value, pos token.Pos) place {
	if p, known := t.places[v]; known {
		return p
	}
	pointer := t.scalar(v)
	switch v.(type) {
	case *ssa.Global, *ssa.FreeVar:
	default:
		t.checkNil(pointer, pos)
	}
	return pointedTo(pointer)
}

func (t *translator) checkNil(pointer ir.Reg, pos token.Pos) {
	t.b.Check(ir.Is(pointer, ir.NotEqual, t.b.Nil()), &ir.Site{Pos: pos, Handler: rt.NilFault})
}

// field returns the place of the i-th field of a struct.
func (t *translator) field(whole place, of types.Type, i int) place {
	n := t.typeOf(of).FieldIndex(i, of.Underlying().(*types.Struct).Field(i).Name())
	whole.Address = t.b.Element(whole.Address, t.b.Int(int64(t.shape(of).Field(n).Offset)), 1)
	return whole
}

// largestLocal is the size of the largest variable that is kept in a frame.
const largestLocal = 512

// alloc puts a variable in registers or in the frame if it can, and otherwise in the heap.
func (t *translator) alloc(v *ssa.Alloc) {
	l := t.layout(pointee(v))
	use, captured := t.useOf(v)
	result := slices.Index(resultsAfterDefers(v.Parent()), ssa.Value(v))
	inRegisters := use == fixedParts && !l.Boxed
	switch size := int32(l.Of.Size()+7) &^ 7; {
	case result >= 0 && t.result.DefersInGo:
		t.definePlace(v, pointedTo(t.allocate(l.Of, v.Pos())))
		count := v.Parent().Signature.Results().Len()
		t.request(token.NoPos, rt.NameResult(result, count), t.value(v))
	case (result >= 0 || captured) && inRegisters:
		t.places[v] = place{layout: l, regs: t.b.Pin(t.b.Value(reflect.Zero(l.Of)))}
	case result >= 0 || captured:
		t.definePlace(v, pointedTo(t.b.Pin(regs{t.allocate(l.Of, v.Pos())})[0]))
	case inRegisters:
		t.places[v] = place{layout: l, regs: t.b.Copy(t.b.Value(reflect.Zero(l.Of)))}
	case use != escapes && !l.Pointers && l.Of.Size() <= largestLocal:
		local := ir.Address{Offset: t.b.Locals}
		t.b.Locals += size
		t.b.Clear(local, size)
		t.definePlace(v, place{Address: local})
	default:
		t.definePlace(v, pointedTo(t.allocate(l.Of, v.Pos())))
	}
}

func (t *translator) allocate(shape reflect.Type, pos token.Pos) ir.Reg {
	object := t.request(pos, rt.Allocate(shape), nil, ir.Pointer)[0]
	t.describe(ir.Allocating, shape)
	if size := shape.Size(); !ir.LayoutOf(shape).Pointers && size%8 == 0 && size <= largestLocal {
		t.lastSite().Fresh = int32(size)
	}
	return object
}

// addressUse is the worst that is done with an address.
type addressUse int

const (
	fixedParts addressUse = iota // loads and stores at offsets that are known
	indexed                      // the same at offsets that are computed
	escapes
)

// keepsNoSlice lists the functions that are done with a slice when they return.
var keepsNoSlice = map[string]bool{
	"builtin len": true, "builtin cap": true, "builtin copy": true,
	arrayMethod + "At": true, arrayMethod + "Set": true, arrayMethod + "ComplexAt": true,
}

const arrayMethod = "(*github.com/eigenpad/eigenpad/linalg.Array)."

// useOf also tells whether a deferred literal that is translated in place has the address.
func (t *translator) useOf(address ssa.Value) (worst addressUse, captured bool) {
	include := func(part ssa.Value) {
		use, _ := t.useOf(part)
		worst = max(worst, use)
	}
	for _, user := range *address.Referrers() {
		switch user := user.(type) {
		case *ssa.DebugRef, *ssa.UnOp:
		case *ssa.Store:
			if user.Val == address {
				worst = escapes
			}
		case *ssa.FieldAddr:
			include(user)
		case *ssa.IndexAddr:
			if kindOf(address.Type()) != reflect.Pointer || !isWithin(user.Index, pointee(address)) {
				worst = max(worst, indexed)
			}
			include(user)
		case *ssa.Slice:
			worst = max(worst, indexed)
			include(user)
		case *ssa.Call:
			if !keepsNoSlice[user.Call.Value.String()] {
				worst = escapes
			}
		case *ssa.MakeClosure:
			_, isWhole := address.(*ssa.Alloc)
			deferred := t.deferralOf(user) != nil
			if isWhole && (deferred || searchWith(user) != nil) {
				captured = captured || deferred
				include(user.Fn.(*ssa.Function).FreeVars[slices.Index(user.Bindings, address)])
			} else {
				worst = escapes
			}
		default:
			worst = escapes
		}
	}
	return worst, captured
}

// isWithin reports whether an index is a constant that an array has.
func isWithin(index ssa.Value, array types.Type) bool {
	c, constant := index.(*ssa.Const)
	return constant && c.Uint64() < uint64(array.Underlying().(*types.Array).Len())
}

func (t *translator) load(p place, l *ir.Layout) (value regs) {
	switch {
	case p.layout != nil:
		return t.b.Copy(p.parts(l))
	case l.Boxed:
		box := t.allocate(l.Of, t.pos)
		t.copyElements(l.Of, box, t.b.Locate(p.Address), t.b.Int(1))
		return regs{box}
	}
	for _, part := range l.Parts {
		value = append(value, t.b.Load(part.Type, p.Plus(part.Offset)))
	}
	return value
}

func (t *translator) store(p place, l *ir.Layout, value regs) {
	switch {
	case p.layout != nil:
		t.b.Assign(p.parts(l), value)
		return
	case l.Boxed:
		t.copyElements(l.Of, t.b.Locate(p.Address), value[0], t.b.Int(1))
		return
	}
	storePointers := func(store func(at ir.Address, pointer ir.Reg)) {
		for i, part := range l.Parts {
			if part.Type == ir.Ptr {
				store(p.Plus(part.Offset), value[i])
			}
		}
	}
	for i, part := range l.Parts {
		if part.Type != ir.Ptr {
			t.b.Store(part.Type, p.Plus(part.Offset), value[i])
		}
	}
	if !l.Pointers {
		return
	}
	collecting := t.b.Load(ir.U32, ir.Address{Base: t.b.Value(reflect.ValueOf(forge.WriteBarrier()))[0]})
	t.b.Usually(ir.Is(collecting, ir.Equal, t.b.Int(0)), func() {
		storePointers(func(at ir.Address, pointer ir.Reg) { t.b.Store(ir.Ptr, at, pointer) })
	}, func() {
		storePointers(t.storeWithBarrier)
	})
}

// storeWithBarrier skips a pointer that is there already, as when only a slice's length changes.
func (t *translator) storeWithBarrier(at ir.Address, pointer ir.Reg) {
	t.b.If(ir.Is(t.b.Load(ir.Ptr, at), ir.NotEqual, pointer), func() {
		t.request(token.NoPos, rt.WritePointer, regs{t.b.Locate(at), pointer})
	}, func() {})
}

func (t *translator) copyElements(element reflect.Type, to, from, count ir.Reg) {
	t.borrowing(token.NoPos, rt.Copy(element), regs{to, from, count})
	t.describe(ir.Copying, element)
}

// boxed returns a pointer to a copy of a value, which must not be changed.
func (t *translator) boxed(l *ir.Layout, value regs) ir.Reg {
	if l.Boxed {
		return value[0]
	}
	box := t.allocate(l.Of, token.NoPos)
	t.store(pointedTo(box), l, value)
	return box
}

func (t *translator) assignment(v *ssa.Store) {
	if isBlankField(v.Addr) {
		return
	}
	p, l := t.deref(v.Addr, v.Pos()), t.layout(pointee(v.Addr))
	if _, isZero := v.Val.(*ssa.Const); isZero && l.Boxed {
		t.borrowing(token.NoPos, rt.Clear(l.Of), regs{t.b.Locate(p.Address)})
		t.describe(ir.Clearing, l.Of)
		return
	}
	t.store(p, l, t.value(v.Val))
}

// dereference loads a value. One that is boxed needs no copy if the next instruction only stores it.
func (t *translator) dereference(v *ssa.UnOp) regs {
	p, l := t.deref(v.X, v.Pos()), t.layout(v.Type())
	if users := *v.Referrers(); l.Boxed && len(users) == 1 {
		instrs := v.Block().Instrs
		if _, isStore := users[0].(*ssa.Store); isStore && instrs[slices.Index(instrs, ssa.Instruction(v))+1] == users[0] {
			return regs{t.b.Locate(p.Address)}
		}
	}
	return t.load(p, l)
}

// checkIndex returns an index that is less than a length.
func (t *translator) checkIndex(index ssa.Value, length ir.Reg, pos token.Pos) ir.Reg {
	i := t.scalar(index)
	at, isConstant := t.b.Known(i)
	if n, isFixed := t.b.Known(length); isConstant && isFixed && uint64(at) < uint64(n) {
		return i
	}
	fault := rt.IndexFault(!is(index.Type(), types.IsUnsigned))
	t.b.Check(ir.Is(i, ir.Below, length), &ir.Site{Pos: pos, Handler: fault}, i, length)
	return i
}

func (t *translator) elementPlace(v *ssa.IndexAddr) place {
	var whole place
	var length ir.Reg
	if kindOf(v.X.Type()) == reflect.Pointer {
		whole = t.deref(v.X, v.Pos())
		length = t.b.Int(int64(t.shape(pointee(v.X)).Len()))
	} else {
		s := t.value(v.X)
		whole, length = pointedTo(s[0]), s[1]
	}
	whole.Address = t.b.Element(whole.Address, t.checkIndex(v.Index, length, v.Pos()), t.shape(pointee(v)).Size())
	return whole
}

// element indexes a string, or an array that is not a variable.
func (t *translator) element(v *ssa.Index) regs {
	l := t.layout(v.Type())
	if kindOf(v.X.Type()) == reflect.String {
		s := t.value(v.X)
		at := t.b.Element(ir.Address{Base: s[0]}, t.checkIndex(v.Index, s[1], v.Pos()), 1)
		return t.load(place{Address: at}, l)
	}
	array, length, size := t.placeOf(v.X), t.shape(v.X.Type()).Len(), l.Of.Size()
	i := t.checkIndex(v.Index, t.b.Int(int64(length)), v.Pos())
	if array.layout == nil || isWithin(v.Index, v.X.Type()) {
		array.Address = t.b.Element(array.Address, i, size)
		return t.load(array, l)
	}
	if len(l.Parts) == 0 {
		return nil
	}
	// Registers have no addresses, so each element is tried in turn.
	chosen := t.b.Copy(t.b.Value(reflect.Zero(l.Of)))
	for k := range length {
		t.b.If(ir.Is(i, ir.Equal, t.b.Int(int64(k))), func() {
			t.b.Assign(chosen, array.plus(int32(k)*int32(size)).parts(l))
		}, func() {})
	}
	return chosen
}
