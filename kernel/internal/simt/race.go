//go:build !js

package simt

import (
	"errors"
	"fmt"
	"slices"
)

// Two accesses to one number race if they are by different threads, no barrier of a block that has
// both lies between them, and they are not both reads or both atomic. That does not depend on the order in
// which the threads happened to run.

var errRace = errors.New("race")

// kind is that of an access.
type kind int

const (
	read kind = iota
	write
	atomicUpdate
	kinds
)

var verbs = [kinds]string{read: "reads", write: "writes", atomicUpdate: "atomically changes"}

// access is an epoch, a thread of a block and a step, in one word. Zero is no access.
type access uint64

const (
	stepBits   = 22
	threadBits = 10
)

func newAccess(epoch uint32, thread int, step int32) access {
	return access(epoch)<<(threadBits+stepBits) | access(thread)<<stepBits | access(step)
}

func (a access) epoch() uint32 { return uint32(a >> (threadBits + stepBits)) }
func (a access) thread() int   { return int(a >> stepBits & (1<<threadBits - 1)) }
func (a access) step() int32   { return int32(a & (1<<stepBits - 1)) }

// witnesses are the earlier accesses of one kind to one number. Two, by different threads, stand for
// all, since whichever thread comes next differs from one of them.
type witnesses [2]access

// isEarlierBlock reports whether an access was by a block before the one that is running.
func (s *simulation) isEarlierBlock(a access) bool { return a.epoch() < s.firstEpochs[s.block] }

// concurrent reports whether nothing makes an earlier access come before the present one on a card.
func (s *simulation) concurrent(o *object, earlier, now access) bool {
	if s.isEarlierBlock(earlier) {
		return earlier != 0 && !o.isShared // each block has its own shared variables
	}
	return earlier.epoch() == now.epoch() && earlier.thread() != now.thread()
}

// record adds an access to a number's history, and reports what is wrong with it. Several threads may
// write the same value, which is what isSame tells of a write.
func (s *simulation) record(o *object, offset int, k kind, now access, isSame bool) error {
	if o == nil || o.cells == 0 {
		return nil
	}
	cell := offset / o.cellSize
	for earlierKind := range kinds {
		history := o.history[earlierKind]
		if history == nil || earlierKind == k && (k != write || isSame) {
			continue
		}
		for _, earlier := range history[cell] {
			if s.concurrent(o, earlier, now) {
				return s.race(o, offset, earlierKind, earlier, k, now)
			}
		}
	}
	isUnset := o.isShared && k != write && (o.history[write] == nil || s.isEarlierBlock(o.history[write][cell][0]))
	if isUnset && s.unset == nil {
		s.unset = fmt.Errorf("%s %s %s, which no thread has written, so on a card it may hold anything%s",
			s.who(now), verbs[k], o.name(offset), s.lineOf(now.step()))
	}
	if o.history[k] == nil {
		o.history[k] = make([]witnesses, o.cells)
	}
	w := &o.history[k][cell]
	switch {
	case s.concurrent(o, w[0], now):
		w[1] = now
	case w[0].epoch() == now.epoch(): // the same thread again
		w[0] = now
	default:
		*w = witnesses{now}
	}
	return nil
}

func (s *simulation) who(a access) string {
	block, found := slices.BinarySearch(s.firstEpochs, a.epoch())
	if !found {
		block--
	}
	return s.shape.Who(block, a.thread())
}

func (s *simulation) race(o *object, offset int, earlierKind kind, earlier access, k kind, now access) error {
	cause := "no Sync lies between these two"
	if s.isEarlierBlock(earlier) {
		cause = "blocks run in any order"
	}
	return fmt.Errorf("%w on %s: %s\n%s %s it at%s\n%s %s it at%s", errRace, o.name(offset), cause,
		s.who(earlier), verbs[earlierKind], s.lineOf(earlier.step()), s.who(now), verbs[k], s.lineOf(now.step()))
}
