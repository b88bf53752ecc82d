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
)

// globalFlags are those of every command.
type globalFlags struct {
	HelpAll helpAll `help:"Show the help, with every flag described."`
	Quiet   bool    `short:"q" help:"Print no progress and no notes, except what a job waits for and rows missed."`
}

// A command's tag "common" lists the flags that its --help describes. Each of its other flags needs a group.
type grammar struct {
	Global globalFlags `embed:""`

	Sample  sampleCommand  `cmd:"" group:"Making rows" help:"Draw rows like a table's or a database's, or from a model." common:"rows output report given seed save-model scale"`
	Impute  imputeCommand  `cmd:"" group:"Making rows" help:"Fill the blanks of a table, and change no other cell." common:"output model best draws seed"`
	Noise   noiseCommand   `cmd:"" group:"Making rows" help:"Run a forward process on points." common:"sigma time process model output seed"`
	Denoise denoiseCommand `cmd:"" group:"Making rows" help:"Estimate the clean points behind noisy ones." common:"sigma time model draw score reverse invert output seed"`

	Train   trainCommand   `cmd:"" group:"Models" help:"Train a model on a table, a database or points." common:"output subject public rule seed"`
	Explore exploreCommand `cmd:"" group:"Models" help:"Find the modes and log Z of a log density." common:"exec seed json"`
	Inspect inspectCommand `cmd:"" group:"Models" help:"Show the columns, rules and subjects of data or of a model." common:"json subject type key"`

	Compare    compareCommand    `cmd:"" group:"Quality" help:"Measure how far rows are from a reference." common:"check html json"`
	Likelihood likelihoodCommand `cmd:"" group:"Quality" help:"Score each row under a model, and find the cells that look wrong." common:"worst output"`
	Bound      boundCommand      `cmd:"" group:"Quality" help:"Bound the distance from a model to its target." common:"truth data rows json html seed"`

	Serve     serveCommand     `cmd:"" group:"Clusters" help:"Run a whole cluster in one process, which more workers can join." common:"listen store nats-token exec"`
	Dashboard dashboardCommand `cmd:"" group:"Clusters" help:"Show a cluster's workers, jobs and samples on a live web page." common:"listen host advertise public nats"`
	Jobs      jobsCommand      `cmd:"" group:"Clusters" help:"List a cluster's jobs and workers." common:"json nats"`
	Watch     watchCommand     `cmd:"" group:"Clusters" help:"Print a job's rows as they finish." common:"output from nats"`
	Fetch     fetchCommand     `cmd:"" group:"Clusters" help:"Collect all of a job's rows." common:"output nats"`
	Cancel    cancelCommand    `cmd:"" group:"Clusters" help:"Stop jobs." common:"nats"`
	Rm        rmCommand        `cmd:"" group:"Clusters" help:"Stop jobs, and delete them with their rows." common:"nats"`
	Load      loadCommand      `cmd:"" group:"Clusters" help:"Put a cluster under load, and report how it copes." common:"rows rate concurrency sweep duration timeout json seed nats"`

	Bridge     bridgeCommand     `cmd:"" hidden:"" help:"Serve the verbs to the Python package." common:"nats"`
	Completion completionCommand `cmd:"" group:"This program" help:"Print the line that makes a shell complete commands and flags."`
	Version    versionCommand    `cmd:"" group:"This program" help:"Print the version and the kernel in use."`
}

func (*grammar) Help() string {
	return "Example:\n\n  ebb sample orders.csv -n 100000 -o rows.csv"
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
	return value.Interface(), &value.Elem().Field(0).Addr().Interface().(*globalFlags).Quiet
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
			kong.Help(printHelp),
			kong.Bind(&console{stdout: stdout, stderr: stderr, quiet: quiet}),
			helpVariables(),
		},
		WrongCall: []error{ebb.ErrOptions, atomicfile.ErrInput},
	}.Run(ctx, args)
}
