//go:build linux

// Check is the program behind the GPU bundle's run.sh. It runs the tests, the
// notebooks and the timings, each in a process of its own, and keeps the report
// up to date as it goes. So no failure hides another, nor does being cut short.
// To read the source, start with bundle.run, which lists the phases.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"time"
)

// limits say when to stop waiting.
type limits struct {
	whole   time.Duration
	start   time.Duration // a first start reads a gigabyte of libraries from a cold disk
	silence time.Duration // of a test, which may be compiling kernels on a busy machine
	timing  time.Duration // of one timing
	wasted  time.Duration // on all the failed timings of one library
}

// A bundle is one run of the unpacked programs.
type bundle struct {
	dir      string
	rehearse bool
	limits   limits
	report   *report
}

var errTime = errors.New("the time ran out")

func main() {
	if len(os.Args) == 3 && os.Args[1] == peerCommand {
		servePeer(os.Args[2], os.Stdin)
		return
	}
	b := &bundle{limits: limits{
		start:   150 * time.Second,
		silence: time.Minute,
		timing:  45 * time.Second,
		wasted:  80 * time.Second,
	}}
	flag.StringVar(&b.dir, "bundle", ".", "the `folder` of the unpacked bundle")
	out := flag.String("report", "report", "the `folder` for report.md and logs.tar.gz")
	flag.DurationVar(&b.limits.whole, "limit", 9*time.Minute, "the time for the whole run")
	flag.BoolVar(&b.rehearse, "rehearse", false,
		"use tiny sizes, and run the peers on the host; the figures mean nothing")
	flag.Parse()
	if b.rehearse { // the test double is far slower than a card
		b.limits.silence *= 10
	}

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	if err := b.run(ctx, *out); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// run returns an error unless every check passed.
func (b *bundle) run(ctx context.Context, out string) (err error) {
	if b.dir, err = filepath.Abs(b.dir); err != nil {
		return err
	}
	if b.report, err = newReport(out, b.rehearse); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeoutCause(ctx, b.limits.whole, errTime)
	defer cancel()

	peers := []*peer{{bundle: b, name: cupy}, {bundle: b, name: pytorch}}
	phases := []struct {
		share float64 // of the time that is left
		run   func(context.Context)
	}{
		{0.4, b.firstStart},
		{0.45, func(ctx context.Context) { b.checks(ctx, peers) }},
		{0.75, func(ctx context.Context) { b.timeTargets(ctx, peers) }},
		{0.35, b.timeGoKernels},
		{1, b.timeChoices},
	}
	deadline, _ := ctx.Deadline()
	for _, phase := range phases {
		allowed := time.Duration(phase.share * float64(time.Until(deadline)))
		ctx, cancel := context.WithTimeoutCause(ctx, allowed, errTime)
		phase.run(ctx)
		cancel()
	}
	return b.report.finish(context.Cause(ctx))
}

func (b *bundle) path(name string) string { return filepath.Join(b.dir, name) }

// firstStart describes the machine, and opens the card while nothing else is running.
func (b *bundle) firstStart(ctx context.Context) {
	describe := func(log string, command ...string) {
		lines, err := b.output(ctx, b.limits.timing, log, command...)
		if err != nil {
			lines = []string{fmt.Sprintf("%s: %v", log, err)}
		}
		b.report.describe(lines...)
	}
	describe("version", b.path("eigenpad"), "version")
	describe("nvidia-smi", "nvidia-smi", "--query-gpu=name,driver_version", "--format=csv,noheader")

	s := b.report.begin("first start")
	command := []string{b.path("eigenpad"), "bench", "--device=cuda", "--op=add", "--size=2", "--time=1ms"}
	lines, err := b.output(ctx, b.limits.start, s.name, command...)
	for _, line := range lines {
		if strings.HasPrefix(line, "host:") || strings.HasPrefix(line, "cuda:") {
			b.report.describe(line)
		}
	}
	b.report.endCommand(ctx, s, err, lines)
}
