package cli

import (
	"context"
	"errors"

	"github.com/ebb-sampler/ebb"
	"github.com/ebb-sampler/ebb/internal/app/command"
)

// sampleAndReport is ebb sample with --report.
func (s *sampleCommand) sampleAndReport(ctx context.Context, c *console, open ebb.OpenOptions, o ebb.SampleOptions) error {
	in := ebb.Input{Path: s.Model, Read: open.Read, Keys: open.Keys}
	options := ebb.ReportOptions{Report: s.Report, Train: open.Train, Sample: o}
	switch err := options.Validate(in); {
	case err != nil:
		return err
	case s.staysOnCluster():
		return command.Usage("--detach and --stream write no file, so they take no --report")
	case s.Report == "-":
		return command.Usage("--report takes the name of an HTML file")
	case s.databaseFlags != (databaseFlags{}):
		return errNoDatabase
	}
	out, err := s.open(ctx, c, s.Model)
	if err != nil {
		return err
	}
	defer out.discard()
	e, err := openEngine(ctx, c, s.NATSFlags, nil)
	if err != nil {
		return err
	}
	defer e.close()
	r, err := e.SampleAndReport(ctx, in, &out.Output, options)
	if errors.Is(err, command.ErrPipeClosed) {
		return errors.New("the reader stopped before the last row, so no report was written")
	}
	if err != nil {
		return err
	}
	err = out.report(c, r.Result, nil)
	c.note("wrote the report to %s", s.Report)
	say, v := c.note, r.Comparison.Verdict
	if !v.Passes() {
		say = c.warn
	}
	say("verdict: %s. %s", v.Grade, v.Sentence)
	return err
}
