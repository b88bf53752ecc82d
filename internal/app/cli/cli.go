// Package cli is the ebb command: one file for each subcommand, and a few for
// the flags and the output that they share. It parses and prints, and package ebb
// does the work.
package cli

import (
	"context"
	"io"
	"reflect"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/ebb-sampler/ebb"
	"github.com/ebb-sampler/ebb/internal/app/command"
	"github.com/ebb-sampler/ebb/internal/atomicfile"
	"github.com/ebb-sampler/ebb/pkg/client"
	"github.com/ebb-sampler/ebb/pkg/diffusion"
	"github.com/ebb-sampler/ebb/pkg/solver"
)

type grammar struct {
	Quiet bool `short:"q" help:"Print no progress and no notes, except what a job waits for and rows missed."`

	Sample  sampleCommand  `cmd:"" group:"Making rows" help:"Draw rows from a model, or rows like a table's."`
	Impute  imputeCommand  `cmd:"" group:"Making rows" help:"Fill the blanks of a table, and change no other cell."`
	Noise   noiseCommand   `cmd:"" group:"Making rows" help:"Run a forward process on points."`
	Denoise denoiseCommand `cmd:"" group:"Making rows" help:"Estimate the clean points behind noisy ones."`

	Train   trainCommand   `cmd:"" group:"Models" help:"Train a model on a table or on points."`
	Explore exploreCommand `cmd:"" group:"Models" help:"Find the modes and log Z of a log density."`
	Inspect inspectCommand `cmd:"" group:"Models" help:"Show the columns inferred from a table, or stored in a model."`

	Compare    compareCommand    `cmd:"" group:"Quality" help:"Measure how far rows are from a reference."`
	Likelihood likelihoodCommand `cmd:"" group:"Quality" help:"Score each row under a model, and find the cells that look wrong."`
	Bound      boundCommand      `cmd:"" group:"Quality" help:"Bound the distance from a model to its target."`

	Serve     serveCommand     `cmd:"" group:"Clusters" help:"Run a whole cluster in one process, which more workers can join."`
	Dashboard dashboardCommand `cmd:"" group:"Clusters" help:"Show a cluster's workers, jobs and samples on a live web page."`
	Jobs      jobsCommand      `cmd:"" group:"Clusters" help:"List a cluster's jobs and workers."`
	Watch     watchCommand     `cmd:"" group:"Clusters" help:"Print a job's rows as they finish."`
	Fetch     fetchCommand     `cmd:"" group:"Clusters" help:"Collect all of a job's rows."`
	Cancel    cancelCommand    `cmd:"" group:"Clusters" help:"Stop jobs."`
	Rm        rmCommand        `cmd:"" group:"Clusters" help:"Stop jobs, and delete them with their rows."`
	Load      loadCommand      `cmd:"" group:"Clusters" help:"Put a cluster under load, and report how it copes."`

	Bridge     bridgeCommand     `cmd:"" hidden:"" help:"Serve the verbs to the Python package."`
	Completion completionCommand `cmd:"" help:"Print the line that makes a shell complete commands and flags."`
	Version    versionCommand    `cmd:"" help:"Print the version and the kernel in use."`
}

// grammarFor returns a grammar, and its Quiet. If a word names a command, the grammar
// has that command alone: building the parser of them all takes longer than a small job.
func grammarFor(word string) (root any, quiet *bool) {
	all := reflect.TypeFor[grammar]()
	chosen := all
	command, found := all.FieldByNameFunc(func(name string) bool { return strings.ToLower(name) == word })
	if _, isCommand := command.Tag.Lookup("cmd"); found && isCommand {
		chosen = reflect.StructOf([]reflect.StructField{all.Field(0), command})
	}
	value := reflect.New(chosen)
	return value.Interface(), value.Elem().FieldByName("Quiet").Addr().Interface().(*bool)
}

// Run runs the ebb command and returns its exit status.
func Run(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	if len(args) == 0 {
		args = []string{"--help"}
	}
	root, quiet := grammarFor(args[0])
	return command.Program{
		Name:        "ebb",
		Description: "Ebb draws samples by running a diffusion backwards.",
		Grammar:     root, Stdout: stdout, Stderr: stderr,
		Options: []kong.Option{
			kong.Bind(&console{stdout: stdout, stderr: stderr, quiet: quiet}),
			kong.Vars{
				"keep":      client.DefaultKeep.String(),
				"solvers":   strings.Join(solver.Names(), ", "),
				"grids":     strings.Join(solver.Grids(), ", "),
				"processes": strings.Join(diffusion.Processes(), ", "),
			},
		},
		WrongCall: []error{ebb.ErrOptions, atomicfile.ErrInput},
	}.Run(ctx, args)
}
