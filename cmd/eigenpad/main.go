// Eigenpad is a Jupyter kernel for Go with linear algebra. Run it without
// arguments for a list of its commands.
//
// To read the source, start with the table of commands in main.go. Each has a file of its own.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"slices"
	"text/tabwriter"

	_ "github.com/eigenpad/eigenpad/cuda" // the GPU devices
	"github.com/eigenpad/eigenpad/kernel"
)

// command is a subcommand. Each has a file of its own and a row in commands.
type command struct {
	name, arguments, summary string
	// run defines its flags, then calls parse.
	run func(flags *flag.FlagSet, args []string) error
}

var commands = []command{
	{"install", "[--user | --sys-prefix | --prefix DIR]", "register the kernel with Jupyter", runInstall},
	{"uninstall", "[--user | --sys-prefix | --prefix DIR]", "remove the kernel from Jupyter", runUninstall},
	{"course", "DIR", "write the course's notebooks to a folder", runCourse},
	{"kernel", "CONNECTION_FILE", "be the kernel; Jupyter runs this", runKernel},
	{"run", "NOTEBOOK [-o OUT.ipynb] [OPTIONS]", "execute a notebook without Jupyter", runNotebook},
	{"export", "NOTEBOOK -o DIR [--source DIR]", "write a notebook as a Go program", runExport},
	{"doctor", "", "check the kernel, the devices and the Jupyter set-up", runDoctor},
	{"bench", "[OPTIONS]", "time the standard operations, and check their results", runBench},
	{"serve", "[--addr HOST:PORT] [--token T] [--site DIR]", "lend this machine's device to other notebooks", runServe},
	{"version", "", "print the version", runVersion},
}

// usageError is a mistake in the command line.
type usageError struct{ error }

func main() {
	log.SetFlags(0)
	log.SetPrefix("eigenpad: ")
	kernel.Init()
	os.Exit(dispatch(os.Args[1:]))
}

// dispatch returns the exit status: 1 for a failure, 2 for a wrong command line.
func dispatch(args []string) int {
	if len(args) == 0 {
		listCommands(os.Stderr)
		return 2
	}
	name := args[0]
	switch name {
	case "help", "-h", "-help", "--help":
		listCommands(os.Stdout)
		return 0
	case "--version":
		name = "version"
	}
	i := slices.IndexFunc(commands, func(c command) bool { return c.name == name })
	if i < 0 {
		log.Printf("there is no command %q", name)
		listCommands(os.Stderr)
		return 2
	}
	c := commands[i]
	flags := flag.NewFlagSet(c.name, flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	err := c.run(flags, args[1:])
	switch {
	case err == nil:
		return 0
	case errors.Is(err, flag.ErrHelp):
		c.usage(os.Stdout, flags)
		return 0
	case errors.As(err, new(usageError)):
		log.Print(err)
		c.usage(os.Stderr, flags)
		return 2
	}
	log.Print(err)
	return 1
}

func listCommands(w io.Writer) {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	_, _ = fmt.Fprintln(table, "Usage:")
	for _, c := range commands {
		_, _ = fmt.Fprintf(table, "  eigenpad %s %s\t%s\n", c.name, c.arguments, c.summary)
	}
	_ = table.Flush()
}

func (c command) usage(w io.Writer, flags *flag.FlagSet) {
	_, _ = fmt.Fprintf(w, "Usage: eigenpad %s %s\n", c.name, c.arguments)
	flags.SetOutput(w)
	flags.PrintDefaults()
}

// parse reads flags on either side of the operands, and returns one operand for
// each of the names.
func parse(flags *flag.FlagSet, args []string, names ...string) ([]string, error) {
	var operands []string
	for {
		if err := flags.Parse(args); errors.Is(err, flag.ErrHelp) {
			return nil, err
		} else if err != nil {
			return nil, usageError{err}
		}
		if flags.NArg() == 0 {
			break
		}
		operands = append(operands, flags.Arg(0))
		args = flags.Args()[1:]
	}
	switch {
	case len(operands) < len(names):
		return nil, usageError{fmt.Errorf("%s is missing", names[len(operands)])}
	case len(operands) > len(names):
		return nil, usageError{fmt.Errorf("unexpected argument %q", operands[len(names)])}
	}
	return operands, nil
}
