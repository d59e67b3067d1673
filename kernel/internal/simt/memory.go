//go:build !js

package simt

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"unsafe"

	"github.com/eigenpad/eigenpad/kernel/internal/ir"
)

// A simulated pointer is an object's index and an offset into it. Nil has no object.
const (
	objectShift = 48
	localObject = 1 // the running thread's own memory
	firstObject = 2
)

// mostWatched bounds the numbers of an array that a kernel writes, since each has a history of 48 bytes.
const mostWatched = 1 << 25

// object is a shared variable, or the memory of some arguments that overlap.
type object struct {
	bytes    []byte
	isShared bool
	// name describes the place at an offset.
	name func(offset int) string

	// A cell is the bytes of one number. An object that is never written has no cells, and no history.
	cellSize, cells int
	history         [kinds][]witnesses // each is made at the first access of its kind
}

func (s *simulation) add(o *object) (pointer uint64) {
	s.objects = append(s.objects, o)
	return uint64(len(s.objects)-1) << objectShift
}

func (o *object) watch(element reflect.Type) {
	for element.Kind() == reflect.Array {
		element = element.Elem()
	}
	o.cellSize = 8
	for _, part := range partsOf(element) {
		o.cellSize = min(o.cellSize, int(part.Type.Size()))
	}
	o.cells = len(o.bytes) / o.cellSize
}

func (s *simulation) addShared(v sharedVariable) (pointer uint64) {
	o := &object{bytes: make([]byte, v.shape.Size()), isShared: true}
	o.watch(v.shape)
	o.name = func(offset int) string {
		indices := ""
		for shape := v.shape; shape.Kind() == reflect.Array; shape = shape.Elem() {
			size := int(shape.Elem().Size())
			indices += fmt.Sprintf("[%d]", offset/size)
			offset %= size
		}
		if indices == "" {
			return "a shared variable"
		}
		return "element " + indices + " of a shared variable"
	}
	return s.add(o)
}

// addArrays returns a pointer for each argument that is a slice with elements. Those that
// overlap are parts of one object, so that a race between two names for one array is found.
func (s *simulation) addArrays(arguments []reflect.Value) (pointers []uint64, err error) {
	var order []int
	for i, argument := range arguments {
		if argument.Kind() == reflect.Slice && argument.Len() > 0 {
			order = append(order, i)
		}
	}
	start := func(i int) int { return int(arguments[i].Pointer()) }
	size := func(i int) int { return int(s.parameters[i].shape.Elem().Size()) }
	end := func(i int) int { return start(i) + arguments[i].Len()*size(i) }
	slices.SortFunc(order, func(i, j int) int { return cmp.Compare(start(i), start(j)) })

	pointers = make([]uint64, len(arguments))
	for len(order) > 0 {
		first, count, limit := order[0], 1, end(order[0])
		for ; count < len(order) && start(order[count]) < limit; count++ {
			limit = max(limit, end(order[count]))
		}
		group, base := order[:count], start(first)
		order = order[count:]

		o := &object{bytes: unsafe.Slice((*byte)(arguments[first].UnsafePointer()), limit-base)}
		o.name = func(offset int) string {
			i := group[slices.IndexFunc(group, func(i int) bool { return base+offset < end(i) })]
			return fmt.Sprintf("%s[%d]", s.parameters[i].Name, (base+offset-start(i))/size(i))
		}
		pointer := s.add(o)
		for _, i := range group {
			pointers[i] = pointer + uint64(start(i)-base)
			if s.parameters[i].Written {
				o.watch(s.parameters[i].shape.Elem())
			}
		}
		if o.cells > mostWatched {
			return nil, fmt.Errorf("%s has %d numbers, and a simulation can write to arrays of at most %d",
				s.parameters[first].Name, o.cells, mostWatched)
		}
	}
	return pointers, nil
}

// reach returns the memory of a number at a pointer, and counts its bytes. Local memory has no object.
func (s *simulation) reach(t *thread, pointer uint64, typ ir.Type) (o *object, offset int, number unsafe.Pointer) {
	o, offset = s.objects[pointer>>objectShift], int(pointer&(1<<objectShift-1))
	switch size := int64(typ.Size()); {
	case o == nil:
		return nil, offset, unsafe.Pointer(&t.locals[offset])
	case o.isShared:
		s.work.SharedBytes += size
	default:
		s.work.GlobalBytes += size
	}
	return o, offset, unsafe.Pointer(&o.bytes[offset])
}

// transfer does a Load or a Store.
func (s *simulation) transfer(t *thread, in *step, who access, pointer uint64) error {
	o, offset, number := s.reach(t, pointer, in.typ)
	part := ir.Part{Type: in.typ}
	old := part.Load(number)
	if in.op == ir.Load {
		t.regs[in.dst] = old
		return s.record(o, offset, read, who, false)
	}
	part.Store(number, t.regs[in.c])
	return s.record(o, offset, write, who, part.Load(number) == old)
}

func (s *simulation) updateAtomically(t *thread, p *primitive, who access, operands []uint64) (old uint64, err error) {
	o, offset, number := s.reach(t, operands[0], p.out[0])
	if o == nil {
		return 0, fmt.Errorf("%s uses an atomic function on a variable of its own, which a card cannot do%s",
			s.who(who), s.lineOf(who.step()))
	}
	part := ir.Part{Type: p.out[0]}
	old = part.Load(number)
	part.Store(number, p.update(old, operands))
	return old, s.record(o, offset, atomicUpdate, who, false)
}
