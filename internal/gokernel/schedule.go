package gokernel

import "fmt"

// Wait is why a simulated thread has paused.
type Wait int

// The reasons.
const (
	Returned Wait = iota
	AtBarrier
	AtShuffle
)

// Pause is where a simulated thread stands. Two are equal only at the same place in the program.
type Pause struct {
	Wait Wait
	At   uint64
}

// Exchange is a thread's part in a shuffle: it gives a Value, and gets that of the thread in a Lane.
type Exchange struct {
	Value uint64
	Lane  int
}

// Block is the threads of one block, which RunBlock has take turns.
type Block interface {
	// Advance runs a thread until it pauses.
	Advance(thread int) (Pause, error)
	// Exchange belongs to a thread that is at a shuffle. Its Value is replaced before the thread goes on.
	Exchange(thread int) *Exchange
	// Synchronised tells that all the threads have met at a barrier.
	Synchronised()
	// Line describes where a thread waits, on a line of its own.
	Line(Pause) string
}

// RunBlock runs the threads of a block to their end. Each runs alone from one pause to the next.
// The pauses are workspace, with one for each thread.
func RunBlock(b Block, shape Shape, block int, pauses []Pause) error {
	s := schedule{b, shape, block, pauses}
	clear(pauses)
	for starting := true; ; starting = false {
		for first := 0; first < len(pauses); first += WarpSize {
			if err := s.runWarp(first, starting); err != nil {
				return err
			}
		}
		for thread, p := range pauses {
			if p != pauses[0] {
				return s.diverged("barrier: all the threads of a block must reach the same Sync", 0, thread)
			}
		}
		if pauses[0].Wait == Returned {
			return nil
		}
		b.Synchronised()
	}
}

type schedule struct {
	Block
	shape  Shape
	block  int
	pauses []Pause
}

// runWarp runs the threads of a warp until none is at a shuffle.
func (s schedule) runWarp(first int, starting bool) (err error) {
	warp := s.pauses[first:min(first+WarpSize, len(s.pauses))]
	for ; ; starting = false {
		shuffler := -1
		for lane := range warp {
			if warp[lane].Wait == Returned && !starting {
				continue
			}
			if warp[lane], err = s.Advance(first + lane); err != nil {
				return err
			}
			if warp[lane].Wait == AtShuffle && shuffler < 0 {
				shuffler = lane
			}
		}
		if shuffler < 0 {
			return nil
		}
		if err := s.shuffle(first, warp, shuffler); err != nil {
			return err
		}
	}
}

func (s schedule) shuffle(first int, warp []Pause, shuffler int) error {
	var given [WarpSize]uint64
	for lane, p := range warp {
		if p.Wait != Returned && p != warp[shuffler] {
			return s.diverged("shuffle: all the threads of a warp must reach the same shuffle", first+shuffler, first+lane)
		}
		given[lane] = s.Exchange(first + lane).Value
	}
	for lane, p := range warp {
		if p.Wait == Returned {
			continue
		}
		e := s.Exchange(first + lane)
		if e.Lane >= len(warp) || warp[e.Lane].Wait == Returned {
			return fmt.Errorf("%s shuffles from lane %d, where no thread is running%s",
				s.shape.Who(s.block, first+lane), e.Lane, s.Line(p))
		}
		e.Value = given[e.Lane]
	}
	return nil
}

func (s schedule) diverged(rule string, one, other int) error {
	stands := func(thread int) string {
		who, p := s.shape.Who(s.block, thread), s.pauses[thread]
		if p.Wait == Returned {
			return who + " has returned"
		}
		return who + " waits at" + s.Line(p)
	}
	return fmt.Errorf("divergent %s\n%s\n%s", rule, stands(one), stands(other))
}
