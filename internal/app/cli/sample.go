package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/ebb-sampler/ebb"
	"github.com/ebb-sampler/ebb/internal/app/daemon"
	"github.com/ebb-sampler/ebb/pkg/client"
)

type sampleCommand struct {
	Model     string   `arg:"" optional:"" help:"ring8, a .yaml or .json spec, a .safetensors model, or a data file or database to train on first. With --exec it may be left out."`
	Rows      count    `short:"n" placeholder:"N" help:"Number of rows. The default is 1000, or no end with --stream."`
	FirstRow  uint64   `group:"Output" placeholder:"N" help:"Number of the first row, to remake or extend part of a run."`
	Given     []string `sep:"none" placeholder:"COLUMN=VALUE" help:"Fix a cell in every row, or hold it to a range LO..HI. May be repeated."`
	SaveModel string   `placeholder:"FILE" help:"Keep the model in a .safetensors file."`
	Report    string   `placeholder:"FILE" help:"Also write an HTML page that judges the rows, and shows no real one. A fifth of the table is held out of training for it."`
	Time      float64  `placeholder:"T" group:"Solver" help:"Stop at this time of the forward process, and give its state."`
	Observe   string   `group:"Conditioning" placeholder:"FILE" help:"Sample points x given values = matrix·x + noise·Z. The YAML or JSON file has those three keys."`
	conditionFlags
	Latents bool `group:"Conditioning" help:"Write the latents of a model that would decode them."`
	outputFlags
	traceFlags
	jobFlags
	Detach bool          `group:"Cluster" xor:"reader" help:"Print the job's id and leave it to run. Collect its rows with fetch."`
	Keep   time.Duration `group:"Cluster" default:"${keep}" help:"How long the cluster keeps the job after it ends or pauses."`
	Stream string        `group:"Live streams" xor:"reader" placeholder:"SUBJECT" help:"Publish each row as JSON on a NATS subject. A stream that holds the subject gets each row once."`
	Rate   float64       `group:"Live streams" placeholder:"N" help:"Most rows to write or publish in a second."`
	Live   bool          `group:"Live streams" help:"Send a table's rows as events: in order of time, stamped from now, at their own pace or at --rate, and by default without end."`
	Clock  string        `group:"Live streams" placeholder:"COLUMN" help:"The column that --live goes by. By default Ebb finds it."`
	daemon.RuntimeFlags
	databaseFlags
	privacyFlags
	relationFlags
	dataFlags
}

func (*sampleCommand) Help() string {
	return `Examples:

  ebb sample orders.csv -n 100000 -o rows.csv --save-model orders.safetensors
  ebb sample orders.csv -o rows.csv --report report.html
  ebb sample orders.safetensors --given region=north --seed 7
  ebb sample cloud.safetensors --observe seen.yaml -o posterior.npy
  ebb sample shop.sqlite -o staging.sqlite --scale 10
  ebb sample events.csv --stream shop.events --live
  ebb sample --exec 'python my_model.py' --given class=7 --guidance 3 -n 64 -o sheet.png
  ebb sample ring8 -n 1e8 --detach --nats nats://127.0.0.1:4222`
}

// staysOnCluster reports whether the rows go to no file of this process.
func (s *sampleCommand) staysOnCluster() bool { return s.Detach || s.Stream != "" }

// Validate is called by the parser.
func (s *sampleCommand) Validate() error {
	switch {
	case s.Model == "" && len(s.Exec) == 0:
		return errors.New(`expected "<model>"`)
	case s.staysOnCluster() && s.outputFlags != outputFlags{}:
		return errors.New("--detach and --stream write no file, so they take no --output or --format")
	case s.staysOnCluster() && s.Trace != "":
		return errors.New("--detach and --stream write no file, so they take no --trace")
	case s.Rate != 0 && s.Detach:
		return errors.New("--detach writes no rows, so it takes no --rate")
	case s.Keep <= 0:
		return errors.New("--keep must be above 0")
	case s.Stream != "":
		return client.CheckSubject(s.Stream)
	}
	return nil
}

func (s *sampleCommand) Run(ctx context.Context, c *console) error {
	if s.staysOnCluster() {
		s.URL = s.Address().URL // they make no sense inside this process
	}
	read, readErr := s.optionsFor(s.Model)
	train, trainErr := s.trainOptions(s.Model)
	o, err := s.sampleOptions(c)
	if err := cmp.Or(readErr, trainErr, err, s.relate(s.Model, &train)); err != nil {
		return err
	}
	open := ebb.OpenOptions{Read: read, Keys: s.Key, Train: train}
	if s.Report != "" {
		return s.sampleAndReport(ctx, c, open, o)
	}
	if ebb.IsDatabase(s.Model, read) {
		return s.sampleDatabase(ctx, c, open, o)
	}
	if s.databaseFlags != (databaseFlags{}) {
		return errNoDatabase
	}
	out, err := s.open(ctx, c, s.Model)
	if err != nil {
		return err
	}
	defer out.discard()
	e, err := openEngine(ctx, c, s.NATSFlags, &s.RuntimeFlags)
	if err != nil {
		return err
	}
	defer e.close()
	m, err := e.openModel(ctx, s.Model, open)
	if err != nil {
		return err
	}
	if s.Observe != "" {
		if o.Observe, err = e.ReadObservation(ctx, s.Observe); err != nil {
			return err
		}
	}

	switch {
	case s.Detach:
		job, err := e.Detach(ctx, m, o)
		if err == nil {
			_, err = fmt.Fprintln(c.stdout, job.ID())
		}
		return err
	case s.Stream != "":
		return e.Publish(ctx, m, s.Stream, o)
	}
	result, err := e.Sample(ctx, m, &out.Output, o)
	return out.report(c, result, err)
}

func (s *sampleCommand) sampleOptions(c *console) (ebb.SampleOptions, error) {
	trace, err := s.trace()
	o := ebb.SampleOptions{
		Rows: uint64(s.Rows), FirstRow: s.FirstRow, Seed: s.seed(), Given: s.Given, Guidance: s.Guidance, Time: s.Time,
		Condition: ebb.From(s.Condition), Particles: s.Particles.int(), Latents: s.Latents,
		Rate: s.Rate, Live: s.Live, Clock: s.Clock, SaveModel: s.SaveModel, Job: s.job(c), Trace: trace,
	}
	o.Job.Keep = s.Keep
	o.Job.Started = func(id string) {
		if s.Model != "" && !ebb.IsModel(s.Model) && s.SaveModel == "" {
			c.note("to train only once, add --save-model FILE.safetensors and sample from that file")
		}
		if s.Detach {
			s.noteSeed(c) // its id goes to standard output
		} else {
			s.started(c)(id)
		}
	}
	return o, cmp.Or(err, o.Validate())
}
