package ebb

import (
	"cmp"
	"context"
	"math"
	"slices"
	"time"

	"github.com/ebb-sampler/ebb/internal/advice"
	"github.com/ebb-sampler/ebb/internal/wording"
	"github.com/ebb-sampler/ebb/pkg/database"
	"github.com/ebb-sampler/ebb/pkg/database/stores"
	"github.com/ebb-sampler/ebb/pkg/relational"
	"github.com/ebb-sampler/ebb/pkg/table/formats"
)

// A Destination is where [Engine.SampleDatabase] puts related tables. They appear together, or not at all.
type Destination struct {
	// Name is a SQLite file, a PostgreSQL URL, a workbook, or a folder whose name ends in a slash.
	Name   string
	Format formats.Format // of a folder's files; CSV by default
	// Append allows tables that have rows. New keys then follow theirs.
	Append bool
	// Sources are databases that must not be written to, beside the one that the model was opened from.
	Sources []string

	// NewSink, if not nil, takes the place of the others.
	NewSink func(*database.Catalog) (database.Sink, error)
}

// DatabaseOptions are those of [Engine.SampleDatabase].
type DatabaseOptions struct {
	// Scale is the size as a multiple of the real database's: 1 by default. Copied tables keep theirs.
	Scale float64
	Seed  uint64
	// SaveModel names a .safetensors file. The model is kept there before any row is drawn.
	SaveModel string
	Job       JobOptions
}

// maxScale is far beyond any disk.
const maxScale = 1e9

// Validate returns an [ErrOptions] if the options suit no database.
func (o DatabaseOptions) Validate() error {
	if !(o.Scale >= 0 && o.Scale <= maxScale) {
		return wrongOptions("%s must be above 0, and at most %g", advice.Field("Scale"), maxScale)
	}
	return o.Job.Validate()
}

// A DatabaseResult says what [Engine.SampleDatabase] has written.
type DatabaseResult struct {
	Result
	Tables map[string]int64 // the rows of each
}

// SampleDatabase draws new rows for all the tables of a database's model.
func (e *Engine) SampleDatabase(ctx context.Context, m *Model, to Destination, o DatabaseOptions) (DatabaseResult, error) {
	if err := o.Validate(); err != nil {
		return DatabaseResult{}, err
	}
	plan, err := m.plan(ctx)
	if err != nil {
		return DatabaseResult{}, err
	}
	if plan == nil || plan.Joined {
		return DatabaseResult{}, wrongOptions("%s is not a database, nor the model of one", m.Name)
	}
	sink, err := e.createSink(ctx, to, plan.Catalog, m.path)
	if err != nil {
		return DatabaseResult{}, err
	}
	defer sink.Discard()
	if o.SaveModel != "" {
		if err := m.Save(ctx, o.SaveModel); err != nil {
			return DatabaseResult{}, err
		}
	}
	related, err := m.relate(ctx)
	if err != nil {
		return DatabaseResult{}, err
	}
	return e.fill(ctx, sink, related, o)
}

func (e *Engine) createSink(ctx context.Context, to Destination, c *database.Catalog, source string) (database.Sink, error) {
	if to.NewSink != nil {
		return to.NewSink(c)
	}
	if to.Name == "" {
		return nil, wrongOptions("related tables need a destination: give %s a SQLite file, a PostgreSQL URL, a workbook, or a folder such as new/", advice.Field("Output"))
	}
	sink, err := stores.Create(ctx, to.Name, c, stores.WriteOptions{
		Append: to.Append, Sources: append([]string{source}, to.Sources...), Format: to.Format, Note: func(text string) { e.note("%s", text) },
	})
	return sink, overwriteError(err)
}

// fill writes the copied tables, and then one shard after another.
func (e *Engine) fill(ctx context.Context, sink database.Sink, m *related, o DatabaseOptions) (DatabaseResult, error) {
	began, scale := time.Now(), cmp.Or(o.Scale, 1)
	result := DatabaseResult{Tables: map[string]int64{}}
	held, err := sink.Begin(ctx, m.Schemas())
	if err != nil {
		return result, err
	}
	progress := e.begin("sampling", "rows", int64(math.Round(scale*float64(m.Rows()))))
	defer progress.end()
	count := func(t, rows int) {
		result.Tables[m.Catalog.Tables[t].Name] += int64(rows)
		result.Rows += int64(rows)
		progress.set(min(result.Rows, progress.Total), progress.Total)
	}
	for _, t := range m.Order {
		if rows := m.Copied(t); rows != nil {
			if err := sink.Copy(ctx, t, rows); err != nil {
				return result, err
			}
			count(t, rows.Rows)
		}
	}
	var short shortages
	for part, err := range m.Sample(ctx, e.runner(m, o.Job), relational.Request{Seed: o.Seed, Scales: m.Divide(scale), Held: held}) {
		if err != nil {
			return result, err
		}
		for _, t := range m.Order {
			if rows := part.Frames[t]; rows != nil {
				if err := sink.Write(ctx, t, rows); err != nil {
					return result, err
				}
				count(t, rows.Rows)
			}
		}
		short.add(part.Shortages)
	}
	err = sink.Commit(ctx)
	result.Took = time.Since(began)
	for _, s := range short {
		e.note("table %q is %s short: %s", s.Table, wording.Count(s.Rows, "row"), s.Cause)
	}
	return result, err
}

// shortages has one entry for each table.
type shortages []relational.Shortage

func (all *shortages) add(more []relational.Shortage) {
	for _, s := range more {
		if k := slices.IndexFunc(*all, func(have relational.Shortage) bool { return have.Table == s.Table }); k >= 0 {
			(*all)[k].Rows += s.Rows
		} else {
			*all = append(*all, s)
		}
	}
}
