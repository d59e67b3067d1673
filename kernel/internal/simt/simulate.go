//go:build !js

package simt

import (
	"context"
	"errors"
	"reflect"
	"sync/atomic"

	"github.com/eigenpad/eigenpad/internal/gokernel"
	"github.com/eigenpad/eigenpad/kernel/internal/ir"
)

// simulation is one launch on the host. The blocks run one after another, so it always gives the
// same result. It implements gokernel.Block, for the block that is running.
type simulation struct {
	*kernel
	shape gokernel.Shape
	steps []step
	// slots numbers the registers that are in use, which a thread has in an array.
	slots   map[ir.Reg]int32
	threads []thread
	block   int

	objects []*object // a pointer has its object's index above objectShift
	// An epoch is the time between two barriers. firstEpochs has that in which each block began.
	epoch       uint32
	firstEpochs []uint32
	// unset is the first use of shared memory that nothing has written. It waits for the end of the
	// block, because a missing barrier is better reported as a race, with the thread that writes.
	unset error

	operands [4]uint64 // of a primitive
	work     gokernel.Work
	ctx      context.Context
	stopped  atomic.Bool
}

type thread struct {
	next     int32 // the step
	regs     []uint64
	locals   []byte
	exchange gokernel.Exchange
	// receiver is the register that waits for the result of a shuffle.
	receiver *uint64
}

// step is an instruction whose operands are slots, and whose successors are the numbers of steps.
type step struct {
	op           ir.Op
	typ          ir.Type
	relation     ir.Relation
	scale        uint8
	dst, a, b, c int32
	offset       int32
	onwards      [2]int32

	primitive     *primitive
	args, results []int32
	source        *ir.Instr
}

func (k *kernel) Simulate(ctx context.Context, shape gokernel.Shape, arguments []reflect.Value) (gokernel.Work, error) {
	s := &simulation{kernel: k, shape: shape, ctx: ctx, slots: map[ir.Reg]int32{ir.None: 0}}
	defer context.AfterFunc(ctx, func() { s.stopped.Store(true) })()
	s.assemble()
	start, err := s.startingValues(arguments)
	if err != nil {
		return gokernel.Work{}, err
	}
	s.threads = make([]thread, shape.Threads.Count())
	for i := range s.threads {
		s.threads[i] = thread{regs: make([]uint64, len(start)), locals: make([]byte, k.body.Locals)}
	}
	pauses := make([]gokernel.Pause, len(s.threads))
	for s.block = range shape.Blocks.Count() {
		if s.stopped.Load() {
			return gokernel.Work{}, context.Cause(ctx)
		}
		s.beginBlock(start)
		err := gokernel.RunBlock(s, shape, s.block, pauses)
		if s.unset != nil && !errors.Is(err, errRace) {
			err = s.unset
		}
		if err != nil {
			return gokernel.Work{}, err
		}
	}
	return s.work, nil
}

func (s *simulation) slotsOf(regs ...ir.Reg) (slots []int32) {
	for _, r := range regs {
		if _, known := s.slots[r]; !known {
			s.slots[r] = int32(len(s.slots))
		}
		slots = append(slots, s.slots[r])
	}
	return slots
}

// localBase stands for the address of a thread's local memory. No register of the IR has its number.
const localBase ir.Reg = -1

func (s *simulation) assemble() {
	s.slotsOf(s.thread...) // which makes them the slots from 1 on
	firsts, count := map[*ir.Block]int32{}, 0
	for _, b := range s.body.Blocks {
		firsts[b] = int32(count)
		count += len(b.Instrs)
	}
	for _, b := range s.body.Blocks {
		for i := range b.Instrs {
			in := &b.Instrs[i]
			base := in.A
			if base == ir.None && (in.Op == ir.Locate || in.Op == ir.Load || in.Op == ir.Store) {
				base = localBase
			}
			regs := s.slotsOf(in.Dst, base, in.B, in.C)
			s.steps = append(s.steps, step{
				op: in.Op, typ: in.Type, relation: in.Relation, scale: in.Scale, offset: in.Offset,
				dst: regs[0], a: regs[1], b: regs[2], c: regs[3],
				primitive: s.primitives[in.Site], args: s.slotsOf(in.Args...), results: s.slotsOf(in.Results...), source: in,
			})
		}
		for i, next := range b.Successors {
			s.steps[len(s.steps)-1].onwards[i] = firsts[next]
		}
	}
}

// startingValues returns what every thread has in its registers at first.
func (s *simulation) startingValues(arguments []reflect.Value) ([]uint64, error) {
	start := make([]uint64, len(s.slots))
	set := func(r ir.Reg, value uint64) {
		if slot, inUse := s.slots[r]; inUse {
			start[slot] = value
		}
	}
	for r := range s.slots {
		if r > ir.None {
			set(r, s.body.Regs[r].Value)
		}
	}
	s.objects = make([]*object, firstObject)
	set(localBase, localObject<<objectShift)
	for _, v := range s.shared {
		set(v.pointer, s.addShared(v))
	}
	pointers, err := s.addArrays(arguments)
	if err != nil {
		return nil, err
	}
	for i, p := range s.parameters {
		var parts []uint64
		if p.shape.Kind() == reflect.Slice {
			length := uint64(arguments[i].Len())
			parts = []uint64{pointers[i], length, length}
		} else {
			parts = registersOf(arguments[i])
		}
		for j, r := range p.regs {
			set(r, parts[j])
		}
	}
	setAxes(start, blockDim, s.shape.Threads)
	setAxes(start, gridDim, s.shape.Blocks)
	return start, nil
}

func setAxes(regs []uint64, field int, values [3]int) {
	for axis, value := range values {
		regs[1+field+axis] = uint64(value)
	}
}

func (s *simulation) beginBlock(start []uint64) {
	s.epoch++
	s.firstEpochs = append(s.firstEpochs, s.epoch)
	setAxes(start, blockIdx, s.shape.Blocks.Index(s.block))
	for i := range s.threads {
		t := &s.threads[i]
		t.next = 0
		copy(t.regs, start)
		setAxes(t.regs, threadIdx, s.shape.Threads.Index(i))
	}
}

func (s *simulation) Exchange(thread int) *gokernel.Exchange { return &s.threads[thread].exchange }

func (s *simulation) Synchronised() { s.epoch++ }

func (s *simulation) Line(p gokernel.Pause) string { return s.lineOf(int32(p.At)).String() }

func (s *simulation) lineOf(step int32) Line { return s.lineAt(s.steps[step].source.Pos) }
