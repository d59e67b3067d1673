//go:build linux

package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

// choicesTest times each of the routes between which the backend chooses.
const choicesTest = "TestTimeChoices"

// budget is roughly how long one timing takes.
func (b *bundle) budget() time.Duration {
	if b.rehearse {
		return time.Microsecond
	}
	return 350 * time.Millisecond
}

func (b *bundle) timeChoices(ctx context.Context) {
	var flags []string
	if !b.rehearse {
		flags = []string{fmt.Sprint("-choices=", b.budget()/3)}
	}
	b.goTest(ctx, "backend.test", choicesTest, flags...)
}

// A timer times one library. With an error, it returns the output that may explain it.
type timer struct {
	name   string
	time   func(context.Context, problem) (seconds float64, output []string, err error)
	wasted time.Duration
}

// timeTargets times one library at a time, and all of them on a problem before the next.
func (b *bundle) timeTargets(ctx context.Context, peers []*peer) {
	s := b.report.begin("timings")
	defer b.report.end(s)
	timers := []*timer{{name: eigenpad, time: b.timeEigenpad}}
	for _, p := range peers {
		defer p.close()
		timers = append(timers, &timer{name: p.name, time: p.time})
	}
	for _, t := range slices.Concat(targets, withoutTarget) {
		for _, p := range slices.Concat(t.problems...) {
			for _, timer := range timers {
				b.timeOne(ctx, s, timer, p)
			}
		}
	}
	s.complete = ctx.Err() == nil
}

func (b *bundle) timeOne(ctx context.Context, s *step, t *timer, p problem) {
	if ctx.Err() != nil || t.wasted > b.limits.wasted || !p.hasPeer(t.name) {
		return
	}
	given := p
	if b.rehearse {
		given.n, given.batch = min(p.n, 40), min(p.batch, 4)
	}
	began := time.Now()
	seconds, output, err := t.time(ctx, given)
	if err == nil {
		s.passed++
		b.report.noteTiming(p, t.name, seconds)
		return
	}
	if ctx.Err() != nil || errors.Is(err, errAbsent) {
		return
	}
	t.wasted += time.Since(began)
	if t.wasted > b.limits.wasted {
		err = fmt.Errorf("%w; its failures have taken so long that it is timed no more", err)
	}
	title := fmt.Sprint(t.name, " on ", p)
	if t.name == eigenpad {
		b.report.fail(s, title, err, output)
	} else {
		b.report.peerFailed(title, err, output)
	}
}

func (b *bundle) timeEigenpad(ctx context.Context, p problem) (float64, []string, error) {
	lines, err := b.output(ctx, b.limits.timing, eigenpad, b.path("eigenpad"), "bench", "--json", "--device=cuda",
		"--op="+p.op, "--dtype="+p.dtype, fmt.Sprint("--size=", p.n), fmt.Sprint("--batch=", p.batch),
		fmt.Sprint("--time=", b.budget()))
	if err != nil {
		return 0, lines, err
	}
	var result struct{ Points []struct{ Seconds float64 } }
	for _, line := range lines { // among those of the progress bar
		if json.Unmarshal([]byte(line), &result) == nil && len(result.Points) == 1 {
			return result.Points[0].Seconds, nil, nil
		}
	}
	return 0, lines, errors.New("it printed no timing")
}

// A peer is a library that Eigenpad is compared with, which servePeer times.
// After a crash or a hang it is started again.
type peer struct {
	*bundle
	name    string
	process *process
	absent  bool
}

var errAbsent = errors.New("the peer could not start")

// open starts the peer, or reports why it cannot and marks it absent.
func (p *peer) open(ctx context.Context) {
	device := peerDevices[p.name][0]
	if p.rehearse {
		device = peerDevices[p.name][1]
	}
	var version string
	var output []string
	var err error
	if p.process, err = p.start(p.name, p.path("check"), peerCommand, device); err == nil {
		version, output, err = p.await(ctx, p.limits.start, "ready ")
	}
	switch {
	case err == nil:
		p.report.describe(p.name + ": " + version)
	case ctx.Err() == nil:
		p.absent = true
		p.report.peerFailed(p.name+" could not start", err, output)
	}
}

func (p *peer) close() {
	if p.process != nil {
		p.process.stop()
		p.process = nil
	}
}

// await returns the rest of the next line that has the prefix, and the lines before it.
func (p *peer) await(ctx context.Context, timeout time.Duration, prefix string) (string, []string, error) {
	var output []string
	for {
		line, err := p.process.next(ctx, timeout)
		if err != nil {
			p.close()
			return "", output, err
		}
		if rest, found := strings.CutPrefix(line, prefix); found {
			return rest, output, nil
		}
		if reason, found := strings.CutPrefix(line, "failed "); found {
			return "", nil, errors.New(reason)
		}
		output = append(output, line)
	}
}

func (p *peer) time(ctx context.Context, of problem) (float64, []string, error) {
	if p.process == nil && !p.absent {
		p.open(ctx)
	}
	if p.process == nil {
		return 0, nil, errAbsent
	}
	// If it has died, await says how.
	_, _ = fmt.Fprintln(p.process.input, of.op, of.n, of.batch, of.dtype, p.budget().Nanoseconds())
	answer, output, err := p.await(ctx, p.limits.timing, "seconds ")
	if err != nil {
		return 0, output, err
	}
	seconds, err := strconv.ParseFloat(answer, 64)
	return seconds, output, err
}
