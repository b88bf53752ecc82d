// Package command is what Ebb's programs share: parsing a command line, the
// flags that reach a cluster, and the exit status.
package command

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime"
	"slices"
	"syscall"

	"github.com/alecthomas/kong"
	"github.com/willabides/kongplete"

	"github.com/ebb-sampler/ebb/internal/kernel"
)

// The exit statuses.
const (
	exitOK          = 0
	exitFailure     = 1
	exitWrongCall   = 2
	exitInterrupted = 130
)

type usageError struct{ error }

func (u usageError) Unwrap() error { return u.error }

// Usage returns the error of a command that was called wrongly.
func Usage(format string, a ...any) error { return usageError{fmt.Errorf(format, a...)} }

// A Program is one of Ebb's commands.
type Program struct {
	Name, Description string
	Grammar           any // a kong grammar, whose commands have Run methods
	Stdout, Stderr    io.Writer
	Options           []kong.Option
	WrongCall         []error // errors that say, as those of [Usage] do, that a command was called wrongly
}

// Main calls run with the process's arguments and a context that signals end, and exits.
func Main(run func(ctx context.Context, args []string, stdout, stderr io.Writer) int) {
	// A closed pipe then shows as an error, and the command tidies up.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	// Listening for a signal would undo nohup, or a shell's shielding of a background job.
	heeded := slices.DeleteFunc([]os.Signal{os.Interrupt, syscall.SIGHUP}, signal.Ignored)
	ctx, stop := signal.NotifyContext(context.Background(), append(heeded, syscall.SIGTERM)...)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	// Batches make garbage far faster than the live heap grows. The collector counts
	// this as live, and so runs less often; its pages are never touched.
	room := make([]byte, 64<<20)
	status := run(ctx, os.Args[1:], os.Stdout, os.Stderr)
	runtime.KeepAlive(room)
	os.Exit(status)
}

// Run parses args, runs the command that they name, and returns the exit status.
// An error is reported in one line.
func (p Program) Run(ctx context.Context, args []string) int {
	helped := false
	parser := kong.Must(p.Grammar, append(p.Options,
		kong.Name(p.Name), kong.Description(p.Description), kong.Writers(p.Stdout, p.Stderr),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true, WrapUpperBound: 110}),
		kong.Exit(func(int) { helped = true }), kong.BindTo(ctx, (*context.Context)(nil)))...)
	if kongplete.Complete(parser); helped { // a shell asked for completions
		return exitOK
	}
	parsed, err := parser.Parse(args)
	switch {
	case helped:
		return exitOK
	case err != nil:
		err = Usage("%w (see --help)", err)
	default:
		if err = kernel.Check(); err == nil {
			err = parsed.Run()
		}
	}

	_, wrongCall := errors.AsType[usageError](err)
	switch {
	case err == nil, errors.Is(err, ErrPipeClosed):
		return exitOK
	case ctx.Err() != nil:
		return exitInterrupted
	}
	fmt.Fprintf(p.Stderr, "%s: %s\n", p.Name, Sprintf("%v", err))
	if wrongCall || slices.ContainsFunc(p.WrongCall, func(target error) bool { return errors.Is(err, target) }) {
		return exitWrongCall
	}
	return exitFailure
}

// ErrPipeClosed says that the reader of standard output has had enough, which is no failure.
var ErrPipeClosed = errors.New("standard output was closed")
