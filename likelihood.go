package ebb

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/ebb-sampler/ebb/internal/advice"
	"github.com/ebb-sampler/ebb/internal/lists"
	"github.com/ebb-sampler/ebb/internal/portable"
	"github.com/ebb-sampler/ebb/pkg/codec"
	"github.com/ebb-sampler/ebb/pkg/likelihood"
	"github.com/ebb-sampler/ebb/pkg/table"
)

// LikelihoodOptions are those of [Engine.Likelihood]. All but Worst are for points.
type LikelihoodOptions struct {
	// Worst, if above 0, gives only so many rows, the worst first: a table's by
	// their surprise, and points by their density.
	Worst int

	// Flow follows the probability flow, even where the model knows its own density. So does any option below.
	Flow bool
	// Sigma gives the density of the model's law with noise of this deviation. By default it is the model's lowest level.
	Sigma float64
	// Probes is the number of random directions that estimate the flow's divergence. By
	// default that is exact for rows of up to 128 values, and takes 8 probes beyond.
	Probes int
	// Tolerance is the error in nats that the flow's steps aim at. The default is 0.01 or, with probes, 0.001 for each value.
	Tolerance float64
	Seed      uint64 // picks the probes
}

func (o LikelihoodOptions) flow() likelihood.Options {
	return likelihood.Options{Sigma: o.Sigma, Probes: o.Probes, Tolerance: o.Tolerance, Seed: o.Seed}
}

func (o LikelihoodOptions) asksForFlow() bool {
	return o.Flow || o.Sigma > 0 || o.Probes > 0 || o.Tolerance > 0
}

func noFlow(because string) error {
	return wrongOptions("%s, with no flow: leave out %s, %s, %s and %s", because,
		advice.Field("Flow"), advice.Field("Sigma"), advice.Field("Probes"), advice.Field("Tolerance"))
}

// Validate returns an [ErrOptions] if the options suit no model.
func (o LikelihoodOptions) Validate() error {
	if o.Worst < 0 {
		return wrongOptions("%s cannot be negative", advice.Field("Worst"))
	}
	if err := o.flow().Validate(); err != nil {
		return wrongOptions("%w", err)
	}
	return nil
}

// Likelihood writes a line for each row of the input: its number from 1 as "row", and its "log_likelihood" in nats.
//
// For points that is the log density in their own units. If probes estimate it, its standard "error" follows.
// A table's row also gets its "surprise", and the "column" of its most surprising cell. Where the surprise is
// notable, that cell's "value", an "expected" one and the "reason" follow. See [tabular.Score].
//
// On a cluster it makes no job. A flow asks the scorers itself, and all else is done in this process.
func (e *Engine) Likelihood(ctx context.Context, m *Model, in Input, out *Output, o LikelihoodOptions) (Result, error) {
	defer out.Discard()
	if err := cmp.Or(o.Validate(), out.Open(in.Path, m.path)); err != nil {
		return Result{}, err
	}
	m.mu.Lock()
	served, isDensity := m.density()
	m.mu.Unlock()
	if isDensity {
		if err := o.scoresDensity(served); err != nil {
			return Result{}, err
		}
	}
	var rows *table.Frame
	p, err := m.prepare(ctx, func(columns *codec.Codec) (err error) {
		if !columns.IsPoints() && o.asksForFlow() {
			return noFlow("the cells of a table are revealed")
		}
		if err := out.accepts(scoreSchema(columns.IsPoints()), 1); err != nil {
			return err
		}
		rows, err = e.readToScore(ctx, in, columns)
		return err
	})
	if err != nil {
		return Result{}, err
	}
	scored := p.Model
	if isDensity {
		if scored, err = e.normalise(ctx, m, scored); err != nil {
			return Result{}, err
		}
	}
	score, began := e.scoreCells, time.Now()
	if p.Codec().IsPoints() {
		score = e.scorePoints
	}
	scores, summary, err := score(ctx, scored, rows, o)
	if err != nil {
		return Result{}, fmt.Errorf("scoring %s with %s: %w", in.name(), m.Name, err)
	}
	return Result{Rows: int64(scores.Rows), Took: time.Since(began), Summary: summary}, out.writeFrame(ctx, scores)
}

// readToScore reads rows that have a model's columns.
func (e *Engine) readToScore(ctx context.Context, in Input, columns *codec.Codec) (*table.Frame, error) {
	in.Read.Points = columns.IsPoints()
	rows, err := e.readLike(ctx, in, columns.Schema())
	if err != nil {
		return nil, err
	}
	if have := rows.Schema.Width(); columns.IsPoints() && have != columns.Dim() {
		err = fmt.Errorf("the rows have %d numbers each, and the model's have %d", have, columns.Dim())
	} else if rows.Rows == 0 {
		err = table.ErrEmpty
	} else {
		_, err = rows.Schema.Locate(columns.Schema())
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", in.name(), err)
	}
	return rows, nil
}

// scoreSchema returns the columns that every score of points has, or of a table's rows. The last have no levels yet.
func scoreSchema(points bool) *table.Schema {
	s := &table.Schema{Columns: []table.Column{{Name: "row", Kind: table.Integer}, {Name: "log_likelihood", Kind: table.Real, Decimals: 6}}}
	if !points {
		s.Columns = append(s.Columns, table.Column{Name: "surprise", Kind: table.Real, Decimals: 3})
		for _, name := range []string{"column", "value", "expected", "reason"} {
			s.Columns = append(s.Columns, table.Column{Name: name, Kind: table.Category})
		}
	}
	return s
}

// worstFirst returns the numbers of so many rows, in the order of falling badness. With a count of 0 it returns all rows as they are.
func worstFirst(rows, count int, badness func(row int) float64) []int {
	order := lists.UpTo[int](rows)
	if count == 0 {
		return order
	}
	slices.SortFunc(order, func(i, k int) int { return cmp.Or(cmp.Compare(badness(k), badness(i)), i-k) })
	return order[:min(count, rows)]
}

// meanOf returns the mean of those values that are finite.
func meanOf(values []float64) float64 {
	sum, count := 0.0, 0.0
	for _, v := range values {
		if portable.Finite(v) {
			sum, count = sum+v, count+1
		}
	}
	return sum / count
}

// cellsOf returns a column with a cell for each of some rows.
func cellsOf(rows []int, cell func(row int) float64) []float64 {
	cells := make([]float64, len(rows))
	for k, i := range rows {
		cells[k] = cell(i)
	}
	return cells
}

func rowNumber(i int) float64 { return float64(i + 1) }
