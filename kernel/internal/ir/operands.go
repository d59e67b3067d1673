package ir

import (
	"iter"
	"reflect"
	"unsafe"
)

// Operands is where the arguments and results of a call or request lie: the pointers in
// one list and all else in another, each in order. The pointers are on the goroutine's
// stack, so an Operands must never be kept in the heap, or in a closure that is.
type Operands struct{ Words, Pointers unsafe.Pointer }

// Word returns the place of the i-th operand that is no pointer.
func (o Operands) Word(i int) *uint64 { return (*uint64)(unsafe.Add(o.Words, 8*i)) }

// Pointer returns the place of the i-th pointer.
func (o Operands) Pointer(i int) *unsafe.Pointer {
	return (*unsafe.Pointer)(unsafe.Add(o.Pointers, 8*i))
}

func (o *Operands) nextWord() *uint64 {
	place := o.Word(0)
	o.Words = unsafe.Add(o.Words, 8)
	return place
}

// NextPointer returns the place of the first pointer, and moves past it.
func (o *Operands) NextPointer() *unsafe.Pointer {
	place := o.Pointer(0)
	o.Pointers = unsafe.Add(o.Pointers, 8)
	return place
}

// Put writes a value as the first operands, and moves past them.
func (o *Operands) Put(l *Layout, v reflect.Value) {
	switch {
	case v.CanInt():
		*o.nextWord() = uint64(v.Int())
		return
	case l.Boxed || !v.CanAddr():
		held := reflect.New(v.Type()).Elem()
		held.Set(v)
		v = held
	}
	value := unsafe.Pointer(v.UnsafeAddr())
	if l.Boxed {
		*o.NextPointer() = value
		return
	}
	o.PutFrom(l, value)
}

// PutFrom is Put for the variable at an address.
func (o *Operands) PutFrom(l *Layout, value unsafe.Pointer) {
	if l.Boxed {
		o.Put(l, reflect.NewAt(l.Of, value).Elem())
		return
	}
	o.PutParts(l, value)
}

// PutParts is PutFrom for a value that is not boxed.
func (o *Operands) PutParts(l *Layout, value unsafe.Pointer) {
	for _, part := range l.Parts {
		if part.Type == Ptr {
			*o.NextPointer() = *(*unsafe.Pointer)(unsafe.Add(value, part.Offset))
		} else {
			*o.nextWord() = part.Load(value)
		}
	}
}

// Take sets a variable from the first operands, and moves past them.
func (o *Operands) Take(l *Layout, variable reflect.Value) {
	if l.Boxed {
		variable.Set(reflect.NewAt(variable.Type(), *o.NextPointer()).Elem())
		return
	}
	value := unsafe.Pointer(variable.UnsafeAddr())
	for _, part := range l.Parts {
		if part.Type == Ptr {
			*(*unsafe.Pointer)(unsafe.Add(value, part.Offset)) = *o.NextPointer()
		} else {
			part.Store(value, *o.nextWord())
		}
	}
}

// Buffer has room for any value that is not boxed. The collector does not look into it.
type Buffer [maxParts + 2]uint64

// Gather puts the value that the operands begin with together in a buffer, and returns its address.
// The operands must stay as they are while that is in use, since they keep its pointers alive.
func (o Operands) Gather(l *Layout, buffer *Buffer) unsafe.Pointer {
	if l.Boxed {
		return *o.Pointer(0)
	}
	o.GatherAt(l, unsafe.Pointer(buffer))
	return unsafe.Pointer(buffer)
}

// GatherAt is Gather for a value that is not boxed, into a variable on the goroutine's stack.
//
//go:nocheckptr
func (o Operands) GatherAt(l *Layout, value unsafe.Pointer) {
	for _, part := range l.Parts {
		if part.Type == Ptr {
			part.Store(value, uint64(uintptr(*o.NextPointer())))
		} else {
			part.Store(value, *o.nextWord())
		}
	}
}

// Signature is the layouts of a function's parameters and results.
type Signature struct {
	In, Out            []*Layout
	Arguments, Results Count
	// InFrame and OutFrame say how they lie on Go's stack, when they do: as the fields of a struct would.
	InFrame, OutFrame *Layout
}

func frameOf(values []*Layout) *Layout {
	frame, size := new(Layout), uintptr(0)
	for _, l := range values {
		align := uintptr(l.Of.Align())
		size = (size + align - 1) &^ (align - 1)
		frame.include(l, size)
		size += l.Of.Size()
	}
	frame.Words = int(size+7) / 8
	return frame
}

// Count is a number of operands of each kind.
type Count struct{ Words, Pointers int }

func (c *Count) add(class Class) {
	if class == Pointer {
		c.Pointers++
	} else {
		c.Words++
	}
}

// With adds the parts of a value.
func (c Count) With(l *Layout) Count {
	for _, part := range l.Parts {
		c.add(part.Type.Class())
	}
	return c
}

// After returns the operands that follow the first so many.
func (o Operands) After(c Count) Operands {
	return Operands{unsafe.Add(o.Words, 8*c.Words), unsafe.Add(o.Pointers, 8*c.Pointers)}
}

// Max returns a count that has room for both.
func (c Count) Max(other Count) Count {
	return Count{max(c.Words, other.Words), max(c.Pointers, other.Pointers)}
}

// Count counts the operands that some registers would be.
func (f *Func) Count(regs []Reg) (c Count) {
	for _, r := range regs {
		c.add(f.Regs[r].Class)
	}
	return c
}

// Copy sets some operands from others.
func (o Operands) Copy(from Operands, c Count) {
	for i := range c.Words {
		*o.Word(i) = *from.Word(i)
	}
	for i := range c.Pointers {
		*o.Pointer(i) = *from.Pointer(i)
	}
}

// SignatureOf returns the signature of a func type.
func SignatureOf(fn reflect.Type) (s Signature) {
	s.In, s.Arguments = layoutsOf(fn.Ins())
	s.Out, s.Results = layoutsOf(fn.Outs())
	s.InFrame, s.OutFrame = frameOf(s.In), frameOf(s.Out)
	return s
}

func layoutsOf(types iter.Seq[reflect.Type]) (layouts []*Layout, count Count) {
	for t := range types {
		l := LayoutOf(t)
		layouts, count = append(layouts, l), count.With(l)
	}
	return layouts, count
}

// TakeAll returns new variables that hold the first operands, and moves past them.
func (o *Operands) TakeAll(layouts []*Layout) []reflect.Value {
	values := make([]reflect.Value, len(layouts))
	for i, l := range layouts {
		values[i] = reflect.New(l.Of).Elem()
		o.Take(l, values[i])
	}
	return values
}

// PutAll is Put for a list of values.
func (o *Operands) PutAll(layouts []*Layout, values []reflect.Value) {
	for i, l := range layouts {
		o.Put(l, values[i])
	}
}
