package dispatch

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/eigenpad/eigenpad/kernel/internal/message"
)

// A cell can fail before the rest of a "Run All" has arrived. The burst counts
// as over after a pause of burstGap, or at the latest after burstLimit.
const (
	burstGap   = 30 * time.Millisecond
	burstLimit = time.Second
)

// job is a message that waits or is being handled.
type job struct {
	message.Message
	// ctx ends on an interrupt only, since goroutines outlive their cell.
	ctx       context.Context
	interrupt context.CancelFunc
	aborted   bool
}

// queue holds a channel's jobs. The one being handled stays at the head.
type queue struct {
	mu      sync.Mutex
	changed sync.Cond
	jobs    []*job
	arrival time.Time // of the latest execute_request
	closed  bool
}

func newQueue() *queue {
	q := &queue{}
	q.changed.L = &q.mu
	return q
}

func (q *queue) push(m message.Message) {
	j := &job{Message: m}
	j.ctx, j.interrupt = context.WithCancel(context.Background())
	q.mu.Lock()
	defer q.mu.Unlock()
	q.jobs = append(q.jobs, j)
	if m.Header.Type == message.ExecuteRequest {
		q.arrival = time.Now()
	}
	q.changed.Signal()
}

// next waits for a job, and returns nil once the queue is closed.
func (q *queue) next() *job {
	q.mu.Lock()
	defer q.mu.Unlock()
	for len(q.jobs) == 0 && !q.closed {
		q.changed.Wait()
	}
	if q.closed {
		return nil
	}
	return q.jobs[0]
}

func (q *queue) finish(j *job) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.jobs = slices.DeleteFunc(q.jobs, func(other *job) bool { return other == j })
}

// interrupt stops the first job that runs the user's code, even if it is only
// about to start.
func (q *queue) interrupt() {
	q.mu.Lock()
	defer q.mu.Unlock()
	for _, j := range q.jobs {
		if t := j.Header.Type; t == message.ExecuteRequest || t == message.CommMsg {
			j.interrupt()
			return
		}
	}
}

// abort marks the cells that were sent along with one that has failed.
func (q *queue) abort() {
	q.mu.Lock()
	defer q.mu.Unlock()
	for start := time.Now(); time.Since(start) < burstLimit; {
		wait := burstGap - time.Since(q.arrival)
		if wait <= 0 {
			break
		}
		q.mu.Unlock()
		time.Sleep(wait)
		q.mu.Lock()
	}
	for _, j := range q.jobs {
		j.aborted = true
	}
}

func (q *queue) close() {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.closed = true
	for _, j := range q.jobs {
		j.interrupt()
	}
	q.changed.Signal()
}
