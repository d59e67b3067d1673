package main

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/eigenpad/eigenpad/internal/benchsuite"
	"github.com/eigenpad/eigenpad/internal/frontend"
	"github.com/eigenpad/eigenpad/internal/measure"
	"github.com/eigenpad/eigenpad/linalg"
	"github.com/eigenpad/eigenpad/linalg/bench"
)

// listFlag defines a flag whose values are separated by commas.
func listFlag[T any](flags *flag.FlagSet, name, usage string, list *[]T, parse func(string) (T, error)) {
	flags.Func(name, usage, func(text string) error {
		for item := range strings.SplitSeq(text, ",") {
			value, err := parse(strings.TrimSpace(item))
			if err != nil {
				return err
			}
			*list = append(*list, value)
		}
		return nil
	})
}

// oneOf returns a parser that picks a value by its name.
func oneOf[T any](values []T, name func(T) string) func(string) (T, error) {
	return func(text string) (none T, _ error) {
		var names []string
		for _, value := range values {
			if name(value) == text {
				return value, nil
			}
			names = append(names, name(value))
		}
		slices.Sort(names)
		return none, fmt.Errorf("choose from %s", strings.Join(slices.Compact(names), ", "))
	}
}

func runBench(flags *flag.FlagSet, args []string) error {
	var (
		plan   bench.Plan
		chosen []benchsuite.Benchmark
	)
	parseDType := oneOf(benchsuite.DTypes, linalg.DType.String)
	parseOp := oneOf(benchsuite.All, func(b benchsuite.Benchmark) string { return b.Op.Name })
	anyName := func(name string) (string, error) { return name, nil }
	listFlag(flags, "op", "`operations` to time, in place of the standard suite", &chosen, parseOp)
	listFlag(flags, "size", "matrix `orders`, in place of the suite's", &plan.Sizes, strconv.Atoi)
	listFlag(flags, "dtype", "element `types` (default float64)", &plan.DTypes, parseDType)
	const deviceUsage = "device `names`, or numpy, cupy or torch (default cpu, and cuda if it is there)"
	listFlag(flags, "device", deviceUsage, &plan.Devices, anyName)
	flags.IntVar(&plan.Batch, "batch", 0, "matrices in one call, in place of the suite's")
	flags.DurationVar(&plan.Time, "time", 0, "how long to time each point for (default 250ms)")
	asJSON := flags.Bool("json", false, "print JSON rather than a table")
	output := flags.String("o", "", "also save to this .csv or .json `file`")
	if _, err := parse(flags, args); err != nil {
		return err
	}
	extension := strings.ToLower(filepath.Ext(*output))
	if *output != "" && extension != ".csv" && extension != ".json" {
		return usageError{errors.New("the file's name must end in .csv or .json")}
	}
	if chosen == nil {
		chosen = benchsuite.Standard
	}

	interrupts := make(chan os.Signal, 1)
	signal.Notify(interrupts, os.Interrupt)
	go func() { // the first keeps the points so far, and a second ends the program
		<-interrupts
		signal.Stop(interrupts)
		measure.Interrupt()
	}()
	detach := frontend.Attach(toStderr{frontend.Current()})
	defer detach()
	result, failure := sweepAll(chosen, plan)
	if len(result.Points) == 0 {
		return failure
	}
	if *asJSON {
		failure = errors.Join(failure, json.NewEncoder(os.Stdout).Encode(result))
	} else {
		fmt.Println(result)
	}
	if *output != "" {
		failure = errors.Join(failure, result.Save(*output))
	}
	return failure
}

// toStderr keeps progress out of the standard output.
type toStderr struct{ frontend.Frontend }

func (a toStderr) Update(d frontend.Data) error { return a.Display(d) }

func (toStderr) Display(d frontend.Data) error {
	_, err := fmt.Fprintln(os.Stderr, d.Data["text/plain"])
	return err
}

func sweepAll(chosen []benchsuite.Benchmark, given bench.Plan) (*bench.Result, error) {
	all := bench.Join()
	for _, b := range chosen {
		plan := given
		if plan.Sizes == nil {
			plan.Sizes = b.Sizes
		}
		if plan.Batch == 0 {
			plan.Batch = b.Batch
		}
		result, err := bench.Sweep(b.Op, plan)
		all = bench.Join(all, result) // a failed sweep still has the points before the failure
		if err != nil {
			return all, err
		}
	}
	return all, nil
}
