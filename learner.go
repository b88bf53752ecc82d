package ebb

import (
	"context"
	"slices"

	"github.com/ebb-sampler/ebb/internal/advice"
	"github.com/ebb-sampler/ebb/internal/columns/cells"
	"github.com/ebb-sampler/ebb/internal/columns/privacy"
	"github.com/ebb-sampler/ebb/internal/columns/rules"
	"github.com/ebb-sampler/ebb/pkg/codec"
	"github.com/ebb-sampler/ebb/pkg/model"
	"github.com/ebb-sampler/ebb/pkg/model/network"
	"github.com/ebb-sampler/ebb/pkg/model/tabular"
	"github.com/ebb-sampler/ebb/pkg/relational"
	"github.com/ebb-sampler/ebb/pkg/table"
)

// A learner is rows whose columns are known, and whose model is not trained yet.
type learner interface {
	codec() *codec.Codec
	learn(ctx context.Context, progress func(done, total int)) (model.Model, model.History, error)
}

func (e *Engine) newLearner(ctx context.Context, rows *table.Frame, o TrainOptions) (learner, error) {
	if o.SpectralNorm && !rows.Schema.IsPoints() {
		return nil, wrongOptions("spectral normalisation is for points: read a numeric table with %s", advice.Field("Points"))
	}
	if !rows.Schema.IsPoints() {
		if err := tabular.CheckColumns(rows.Schema.Width()); err != nil {
			return nil, err
		}
	}
	private, err := o.protect(rows)
	if err != nil {
		return nil, err
	}
	if rows.Schema.IsPoints() && len(o.Rules)+len(o.NoRules) > 0 {
		return nil, wrongOptions("points have no rules, so they take no %s or %s", advice.Field("Rules"), advice.Field("NoRules"))
	}
	if rows.Schema.IsPoints() {
		columns, err := codec.FitPoints(rows)
		return &pointsLearner{rows, columns, e.noteScreening, o}, err
	}
	columns, err := cells.Fit(ctx, private, e.ruleOptions(o))
	if err != nil {
		return nil, err
	}
	l := &tableLearner{private: private, columns: columns, TrainOptions: o}
	if l.recurs() {
		l.rows = rows
	}
	return l, nil
}

func (e *Engine) ruleOptions(o TrainOptions) rules.Options {
	return rules.Options{Add: o.Rules, Drop: o.NoRules, Note: func(text string) { e.note("%s", text) }}
}

type pointsLearner struct {
	rows     *table.Frame
	columns  *codec.Codec
	screened func(network.Screening)
	TrainOptions
}

func (p *pointsLearner) codec() *codec.Codec { return p.columns }

func (p *pointsLearner) learn(ctx context.Context, progress func(done, total int)) (model.Model, model.History, error) {
	m, err := network.Train(ctx, p.rows, network.Options{
		Width: p.Width, Depth: p.Depth, Updates: p.Updates, Minibatch: p.Minibatch, Seed: p.Seed, SpectralNorm: p.SpectralNorm,
		MinSubjects: p.MinSubjects, Screened: p.screened,
		Progress: func(at network.Progress) { progress(at.Update, at.Updates) },
	})
	if err != nil {
		return nil, model.History{}, err
	}
	return m, m.History(), nil
}

type tableLearner struct {
	rows    *table.Frame // as they were read, if their subjects recur
	private *privacy.Table
	columns *cells.Table
	TrainOptions

	unconditional bool           // the next model is only for rows with nothing given
	last          *tabular.Model // whose networks the next one keeps
}

func (t *tableLearner) codec() *codec.Codec { return &codec.Codec{Mapping: t.columns} }

func (t *tableLearner) learn(ctx context.Context, progress func(done, total int)) (model.Model, model.History, error) {
	o := t.tabular(progress)
	o.Unconditional, o.From = t.unconditional, t.last
	m, err := tabular.Train(ctx, t.columns, t.private, o)
	if err != nil {
		return nil, model.History{}, err
	}
	t.last = m
	return m, m.History(), nil
}

// recurs reports whether the table has subjects who should return in new rows.
func (t *tableLearner) recurs() bool { return !t.Independent && relational.Recurs(t.private) }

func (t *tableLearner) prepareJoined(ctx context.Context, o relational.Options) (*relational.Draft, error) {
	o.Note = nil // the table's own rules have had their say
	for _, names := range []*[]string{&o.Subjects, &o.Public, &o.Times} {
		*names = slices.Clone(*names)
		for k, name := range *names {
			j, err := t.rows.Schema.Index(name)
			if err != nil {
				return nil, err
			}
			(*names)[k] = t.rows.Schema.Name(j)
		}
	}
	return relational.PrepareJoined(ctx, "rows", t.rows, t.private, o)
}

func (o TrainOptions) tabular(progress func(done, total int)) tabular.Options {
	return tabular.Options{Width: o.Width, Depth: o.Depth, Updates: o.Updates, Minibatch: o.Minibatch, Seed: o.Seed, Progress: progress}
}
