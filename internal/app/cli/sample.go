package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"github.com/ebb-sampler/ebb/internal/app/command"
	"github.com/ebb-sampler/ebb/internal/app/daemon"
	"github.com/ebb-sampler/ebb/internal/atomicfile"
	"github.com/ebb-sampler/ebb/pkg/client"
	"github.com/ebb-sampler/ebb/pkg/codec"
	"github.com/ebb-sampler/ebb/pkg/model"
	"github.com/ebb-sampler/ebb/pkg/solver"
)

const defaultRows = 1000

type sampleCommand struct {
	Model     string   `arg:"" optional:"" help:"ring8, a .yaml or .json spec, a .safetensors model, or a data file to train on first. With --exec it may be left out."`
	Rows      count    `short:"n" placeholder:"N" help:"Number of rows. The default is 1000, or no end with --stream."`
	FirstRow  uint64   `placeholder:"N" help:"Number of the first row, to remake or extend part of a run."`
	Given     []string `sep:"none" placeholder:"COLUMN=VALUE" help:"Fix a cell in every row, or hold it to a range LO..HI. May be repeated."`
	Guidance  float64  `placeholder:"W" help:"Weight of classifier-free guidance towards --given class=N. 1 is none."`
	SaveModel string   `placeholder:"FILE" help:"Keep the model in a .safetensors file."`
	Time      float64  `placeholder:"T" group:"Solver" help:"Stop at this time of the forward process, and give its state."`
	outputFlags
	traceFlags
	jobFlags
	Detach bool          `group:"Cluster" xor:"reader" help:"Print the job's id and leave it to run. Collect its rows with fetch."`
	Keep   time.Duration `group:"Cluster" default:"${keep}" help:"How long the cluster keeps the job after it ends or pauses."`
	Stream string        `group:"Cluster" xor:"reader" placeholder:"SUBJECT" help:"Publish each row as JSON on a NATS subject."`
	Rate   float64       `group:"Cluster" placeholder:"N" help:"Rows a second, with --stream."`
	daemon.RuntimeFlags
	tableFlags
}

func (*sampleCommand) Help() string {
	return `Examples:

  ebb sample orders.csv -n 100000 -o rows.csv --save-model orders.safetensors
  ebb sample orders.safetensors --given region=north --seed 7
  ebb sample --exec 'python my_model.py' --given class=7 --guidance 3 -n 64 -o sheet.png
  ebb sample ring8 -n 1e8 --detach --nats nats://127.0.0.1:4222`
}

// Validate is called by the parser.
func (s *sampleCommand) Validate() error {
	switch {
	case s.Model == "" && len(s.Exec) == 0:
		return errors.New(`expected "<model>"`)
	case s.Guidance != 0 && !(s.Guidance >= 1 && len(s.Given) > 0):
		return errors.New("--guidance must be 1 or more, and needs --given class=N")
	case (s.Detach || s.Stream != "") && s.outputFlags != outputFlags{}:
		return errors.New("--detach and --stream write no file, so they take no --output or --format")
	case (s.Detach || s.Stream != "") && s.Trace != "":
		return errors.New("--detach and --stream write no file, so they take no --trace")
	case s.Rate != 0 && s.Stream == "":
		return errors.New("--rate needs --stream")
	case !(s.Rate >= 0):
		return errors.New("--rate must be above 0")
	case s.Keep <= 0:
		return errors.New("--keep must be above 0")
	case s.Stream != "":
		return client.CheckSubject(s.Stream)
	}
	return nil
}

func (s *sampleCommand) Run(ctx context.Context, c *console) error {
	if err := s.refuseFor(s.Model); err != nil {
		return err
	}
	request, err := s.requestFor(solver.Sample, 0, s.Time)
	if err != nil {
		return err
	}
	request.Name, request.FirstRow, request.Rows = filepath.Base(s.Model), s.FirstRow, uint64(s.Rows)
	request.Detached, request.Keep, request.Options.Guidance = s.Detach, s.Keep, s.Guidance
	if s.Stream == "" {
		request.Rows = cmp.Or(request.Rows, defaultRows)
	}
	if s.Detach || s.Stream != "" {
		s.URL = cmp.Or(s.URL, command.DefaultNATS) // they make no sense inside this process
	}

	out, err := s.open(ctx, c, s.Model)
	if err != nil {
		return err
	}
	defer out.discard()
	trace, err := s.create(ctx, c, s.outputFlags, s.Model)
	if err != nil {
		return err
	}
	defer trace.discard()
	e, err := startEngine(ctx, c, s.NATSFlags, &s.RuntimeFlags)
	if err != nil {
		return err
	}
	defer e.close()
	request.Model, err = s.model(ctx, c, e, func(fitted *codec.Codec) error {
		_, err := fitted.Given(s.Given)
		if s.Time > 0 {
			err = cmp.Or(err, needPoints(fitted))
		}
		return cmp.Or(err, out.accepts(fitted.Schema(), int64(request.Rows)))
	})
	if err != nil {
		return err
	}
	if request.Input, err = client.Given(request.Model, s.Given...); err != nil {
		return err
	}
	prepared, err := s.prepare(ctx, c, request)
	if err != nil {
		return err
	}

	if s.Detach {
		job, err := e.start(ctx, c, prepared)
		if err == nil {
			_, err = fmt.Fprintln(c.stdout, job.ID())
		}
		return err
	}
	if m, ok := request.Model.(model.Summarizer); ok {
		out.summary = m.Summary()
	}
	return e.attached(ctx, c, prepared, func(job *client.Job) error {
		if s.Stream != "" {
			return s.publish(ctx, c, job)
		}
		return trace.after(ctx, out.writeJob(ctx, c, "sampling", job), job, request)
	})
}

// model opens or trains the model, and saves it if that was asked for.
func (s *sampleCommand) model(ctx context.Context, c *console, e *engine, check func(*codec.Codec) error) (model.Model, error) {
	var file *atomicfile.File
	if s.SaveModel != "" {
		var err error
		if file, err = createModelFile(s.SaveModel, s.Model); err != nil {
			return nil, err
		}
		defer file.Discard()
	}
	m, trained, err := e.openModel(ctx, c, s.Model, s.tableFlags, check)
	stored, isStored := m.(model.Stored)
	switch {
	case err != nil:
		return nil, err
	case file != nil && !isStored:
		return nil, errors.New("the model is served by a program, and has no file to save")
	case file != nil:
		return m, saveModel(file, stored)
	case trained:
		c.note("to train only once, add --save-model FILE.safetensors and sample from that file")
	}
	return m, nil
}

func (s *sampleCommand) publish(ctx context.Context, c *console, job *client.Job) error {
	bar := c.progress("publishing", "rows")
	defer bar.stop()
	job.OnWait = bar.waiting
	return job.Publish(ctx, s.Stream, s.Rate, func(rows int64) { bar.set(rows, int64(s.Rows)) })
}
