package dashboard

import (
	"context"
	"time"

	"github.com/ebb-sampler/ebb/pkg/model"
	"github.com/ebb-sampler/ebb/pkg/model/mixture"
	"github.com/ebb-sampler/ebb/pkg/quality"
	"github.com/ebb-sampler/ebb/pkg/solver"
	"github.com/ebb-sampler/ebb/pkg/table"
	"github.com/ebb-sampler/ebb/pkg/wasserstein"
)

const (
	gaugeRows    = 400 // in one measurement, which takes time by their square
	fewestRows   = 16
	maxHistory   = 60
	maxGaugeFile = 1 << 20
	judgedRows   = 10_000 // at most
)

// A gauge measures how far a job's rows are from exact draws of its model.
type gauge struct {
	target  *mixture.Model
	seed    uint64
	used    uint64 // of the rows that the window has seen
	history []measurement
	pace    pace

	verdict   *verdict
	judgePace pace
}

type measurement struct {
	W2    float64 `json:"w2"`
	Floor float64 `json:"floor"`
	Rows  int     `json:"rows"`
}

// A verdict is that of ebb compare. W₂ between a few hundred rows is too coarse to pass them.
type verdict struct {
	Grade    quality.Grade `json:"grade"`
	Sentence string        `json:"sentence"`
	Rows     int           `json:"rows"`
}

// newGauge returns nil unless the job's rows should follow a law that can be drawn exactly.
func (v *view) newGauge(ctx context.Context) (*gauge, error) {
	record, levels := v.job.Record(), v.plan.Sigmas
	if record.Model.Kind != mixture.Kind.Name || record.Model.File.Size > maxGaugeFile || record.Input.Rows > 0 ||
		v.plan.Task != solver.Sample || len(levels) == 0 || levels[len(levels)-1] > 0 {
		return nil, nil
	}
	data, err := v.broker.Blob(ctx, record.Model.File)
	if err != nil {
		return nil, err
	}
	file, err := model.ParseFile(data)
	if err != nil {
		return nil, err
	}
	m, err := mixture.Kind.FromFile(file)
	if err != nil {
		return nil, err
	}
	return &gauge{target: m.(*mixture.Model), seed: record.Seed}, nil
}

// measure adds to the history, from rows that no measurement has used, if it is time to.
func (g *gauge) measure(ctx context.Context, w *window) error {
	fresh := int(min(w.seen-g.used, uint64(w.rows)))
	n := min(fresh, gaugeRows)
	if len(g.history) > 0 && n > g.history[0].Rows && g.history[0].Rows < gaugeRows {
		g.history = nil // distances between samples of different sizes do not compare
	}
	if !g.pace.due() || n < fewestRows || len(g.history) > 0 && n < g.history[0].Rows {
		return nil
	}
	defer g.pace.rest(time.Now(), 100)
	g.seed++
	dim := g.target.Info().Dim
	exact, rows := g.target.Draw(2*n, g.seed), w.points(w.rows-fresh, n)
	m, err := wasserstein.Measure(ctx, wasserstein.Points(exact, dim), wasserstein.Points(rows, w.frames[0].Schema.Width()), wasserstein.Options{Pool: true})
	if err != nil {
		return err
	}
	g.used = w.seen - uint64(fresh-n)
	g.history = append(g.history[max(0, len(g.history)+1-maxHistory):], measurement{m.W2, m.Floor, n})
	return nil
}

// judge renews the verdict when there are a good many more rows to base it on.
func (g *gauge) judge(ctx context.Context, w *window) error {
	n := min(w.rows, judgedRows)
	if !g.judgePace.due() || n == 0 || g.verdict != nil && 2*n < 3*g.verdict.Rows {
		return nil
	}
	defer g.judgePace.rest(time.Now(), 10)
	schema := table.PointSchema(table.Float64, []int{g.target.Info().Dim}, nil)
	// With the job's own seed, the rows might be these very draws.
	figures, err := quality.Compare(ctx, table.NewPoints(schema, g.target.Draw(2*n, ^g.seed)), table.NewPoints(schema, w.points(w.rows-n, n)), 0)
	if err != nil {
		return err
	}
	j, err := quality.Judge(ctx, figures, 0)
	if err != nil {
		return err
	}
	g.verdict = &verdict{j.Verdict.Grade, j.Verdict.Sentence, n}
	return nil
}
