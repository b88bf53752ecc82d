package cli

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"strings"

	"github.com/ebb-sampler/ebb/internal/app/command"
	"github.com/ebb-sampler/ebb/internal/app/report"
	"github.com/ebb-sampler/ebb/pkg/model/kinds"
	"github.com/ebb-sampler/ebb/pkg/table"
	"github.com/ebb-sampler/ebb/pkg/wasserstein"
	"github.com/ebb-sampler/ebb/pkg/wasserstein/bound"
	"github.com/ebb-sampler/ebb/pkg/wasserstein/quality"
)

type compareCommand struct {
	A string `arg:"" help:"The reference: a table, an .npy file of points, or a mixture to draw from exactly."`
	B string `arg:"" help:"The rows to judge."`
	reportFlags
	MaxPoints count  `placeholder:"N" help:"Find W₂ exactly up to this many rows of each, and subsample beyond. The default is 10,000."`
	Seed      uint64 `placeholder:"N" help:"Picks subsamples and draws. The default is 0."`

	MaxW2     *float64 `name:"max-w2" group:"Checks" placeholder:"X" help:"Fail if W₂ is above X."`
	MaxRatio  *float64 `group:"Checks" placeholder:"X" help:"Fail if W₂, at the floor's sizes, is above X times the floor."`
	MaxShape  *float64 `group:"Checks" placeholder:"PERCENT" help:"Fail if the shape error is above this."`
	MaxTrend  *float64 `group:"Checks" placeholder:"PERCENT" help:"Fail if the trend error is above this."`
	MaxCopies *float64 `group:"Checks" placeholder:"SHARE" help:"Fail if more than this share of B's rows, from 0 to 1, are in A."`
	tableFlags
}

func (*compareCommand) Help() string {
	return `Examples:

  ebb compare orders.csv rows.csv --html report.html
  ebb compare ring8 points.npy --max-ratio 3 --json`
}

func (m *compareCommand) Validate() error {
	for _, check := range m.checks(&quality.Report{}) {
		if check.limit != nil && !(*check.limit >= 0) {
			return fmt.Errorf("%s takes a number from 0 up, not %g", check.flag, *check.limit)
		}
	}
	if m.MaxCopies != nil && *m.MaxCopies > 1 {
		return fmt.Errorf("--max-copies takes a share from 0 to 1, not %g", *m.MaxCopies)
	}
	return nil
}

func (m *compareCommand) Run(ctx context.Context, c *console) error {
	page, err := m.createPage(m.A, m.B)
	if err != nil {
		return err
	}
	defer discardPage(page)
	options := wasserstein.Options{MaxPoints: int(min(m.MaxPoints, math.MaxInt32)), Seed: m.Seed, Pool: kinds.IsModel(m.A)}
	read := m.readFiles
	if options.Pool {
		read = m.readAndDraw
	}
	a, b, err := read(ctx, c)
	if err != nil {
		return err
	}
	r, err := quality.Compare(ctx, a, b, options)
	if err != nil {
		return fmt.Errorf("comparing %s with %s: %w", m.A, m.B, err)
	}
	printed := m.present(ctx, c, page, r, report.Comparison(r, m.A, m.B))
	return cmp.Or(m.verdict(r), printed) // a check fails whether or not anyone reads the report
}

func (m *compareCommand) verdict(r *quality.Report) error {
	var failed []string
	for _, check := range m.checks(r) {
		if check.limit != nil && check.value > *check.limit {
			failed = append(failed, fmt.Sprintf("%.4g is above %s %g", check.value, check.flag, *check.limit))
		}
	}
	if failed != nil {
		return fmt.Errorf("check failed: %s", strings.Join(failed, "; "))
	}
	return nil
}

// A qualityCheck is a figure, and the limit that a flag may set on it.
type qualityCheck struct {
	flag  string
	limit *float64
	value float64
}

func (m *compareCommand) checks(r *quality.Report) []qualityCheck {
	return []qualityCheck{
		{"--max-w2", m.MaxW2, r.W2}, {"--max-ratio", m.MaxRatio, r.Matched / r.Floor},
		{"--max-shape", m.MaxShape, r.Shape}, {"--max-trend", m.MaxTrend, r.Trend}, {"--max-copies", m.MaxCopies, r.Copies},
	}
}

func (m *compareCommand) readFiles(ctx context.Context, c *console) (a, b *table.Frame, err error) {
	if m.A == "-" && m.B == "-" {
		return nil, nil, command.Usage("only one of the two files can be standard input")
	}
	if a, err = m.readLike(ctx, c, m.A, nil); err != nil {
		return nil, nil, err
	}
	b, err = m.readSample(ctx, c, a.Schema)
	return a, b, err
}

// readAndDraw draws twice as many rows as B has, so that the floor is at B's size.
func (m *compareCommand) readAndDraw(ctx context.Context, c *console) (a, b *table.Frame, err error) {
	law, err := openTruth(m.A)
	if err != nil {
		return nil, nil, err
	}
	dim := law.Info().Dim
	schema := table.PointSchema(table.Float64, []int{dim}, nil)
	if b, err = m.readSample(ctx, c, schema); err != nil {
		return nil, nil, err
	}
	if b.Schema.Width() != dim {
		return nil, nil, fmt.Errorf("%s has %d dimensions and %s has %d", m.A, dim, m.B, b.Schema.Width())
	}
	// With the same seed, B might be these very draws.
	return table.NewPoints(schema, law.Draw(2*b.Rows, ^m.Seed)), b, nil
}

func (m *compareCommand) readSample(ctx context.Context, c *console, like *table.Schema) (*table.Frame, error) {
	if kinds.IsModel(m.B) {
		return nil, command.Usage("%s is a model, and the second argument is a file of rows: make one with ebb sample", m.B)
	}
	flags := m.tableFlags
	flags.Points = flags.Points || like.IsPoints()
	return flags.readLike(ctx, c, m.B, like)
}

// openTruth opens a model whose law is known exactly.
func openTruth(name string) (bound.Truth, error) {
	m, err := kinds.Open(name)
	if err != nil {
		return nil, err
	}
	law, ok := m.(bound.Truth)
	if !ok {
		return nil, command.Usage("%s cannot be drawn from exactly, as a mixture can", name)
	}
	return law, nil
}
