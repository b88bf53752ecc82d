package tabular

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"

	"github.com/ebb-sampler/ebb/internal/advice"
	"github.com/ebb-sampler/ebb/internal/columns/cells"
	"github.com/ebb-sampler/ebb/internal/columns/privacy"
	"github.com/ebb-sampler/ebb/internal/kernel"
	"github.com/ebb-sampler/ebb/internal/mlp"
	"github.com/ebb-sampler/ebb/internal/parallel"
	"github.com/ebb-sampler/ebb/pkg/model"
	"github.com/ebb-sampler/ebb/pkg/table"
)

// Options are those of [Train]. A size or length of zero is chosen from the data.
type Options struct {
	Width, Depth int // of each network's hidden layers
	Updates      int // of each network, at most: the held-out rows may stop it sooner
	Minibatch    int // rows in an update
	Seed         uint64

	// Unconditional leaves out the networks that only given cells need. Such a model draws the
	// same rows as the whole one while nothing is given, and is for nothing else.
	Unconditional bool
	// From, if not nil, is an unconditional model of the same rows and options. Its networks are not trained again.
	From *Model

	// Progress, if not nil, is told the updates that are done or skipped, and their total.
	Progress func(done, total int)
}

// MaxColumns is the most columns of a table that is learnt.
const MaxColumns = 10_000

// CheckColumns refuses more than [MaxColumns]. It is for before the work of fitting a codec.
func CheckColumns(columns int) error {
	if columns > MaxColumns {
		return advice.Mark(table.ErrLimit, fmt.Errorf("%d columns are more than the %d that a table's model can have: drop some, or read numbers as points", columns, MaxColumns))
	}
	return nil
}

// Train learns how the columns of a table depend on each other. T is the table's codec, fitted to p.
func Train(ctx context.Context, t *cells.Table, p *privacy.Table, o Options) (*Model, error) {
	if err := mlp.CheckLength(p.Frame.Rows, o.Updates, o.Minibatch); err != nil {
		return nil, err
	}
	d := newDataset(t, p, rand.New(rand.NewPCG(o.Seed, uint64(kernel.TrainPick))))
	related, r := d.related(), newRecipe(d, o)
	earlier, anchors := make([][]int, d.columns), make([][]anchor, d.columns)
	parallel.Each(d.columns, func(j int) {
		earlier[j] = slices.DeleteFunc(slices.Clone(related[j]), func(k int) bool { return d.place[k] > d.place[j] })
		if ctx.Err() == nil && j >= t.Context {
			anchors[j] = d.findAnchors(j, earlier[j], false)
		}
	})
	m := &Model{table: t, layout: newLayout(t, r.octaves, anchors), history: model.History{Rows: p.Frame.Rows, HeldOut: len(d.validation)}}
	inOrder, anyOrder := make([]*job, d.columns), make([]*job, d.columns)
	parallel.Each(d.columns, func(j int) {
		inOrder[j] = r.newJob(m.layout, j, earlier[j], anchors[j], false)
		if o.Unconditional || t.Chained || ctx.Err() != nil {
			anyOrder[j] = r.newJob(m.layout, j, nil, nil, true)
		} else {
			anyOrder[j] = r.newJob(m.layout, j, related[j], union(d.findAnchors(j, related[j], true), anchors[j]), true)
		}
	})
	if err := cmp.Or(ctx.Err(), r.setLengths(inOrder), r.setLengths(anyOrder)); err != nil {
		return nil, err
	}
	jobs := slices.Concat(inOrder, anyOrder)
	if o.From != nil {
		jobs, m.history = anyOrder, o.From.history
	}
	d.encode(m.layout)
	if err := runJobs(ctx, jobs, o.Progress); err != nil {
		return nil, err
	}
	for _, j := range jobs {
		if j.kept > m.history.Updates {
			m.history.Updates, m.history.Planned = j.kept, j.config.Updates
		}
	}
	m.inOrder, m.anyOrder = networksOf(inOrder), networksOf(anyOrder)
	if o.From != nil {
		m.inOrder = o.From.inOrder
	}
	return m, nil
}

func networksOf(jobs []*job) (networks []*network) {
	for _, j := range jobs {
		networks = append(networks, j.net)
	}
	return networks
}

// runJobs gives each core whole networks, the dearest first.
func runJobs(ctx context.Context, jobs []*job, progress func(done, total int)) error {
	jobs = slices.DeleteFunc(slices.Clone(jobs), func(j *job) bool { return j.net.Width == 0 })
	slices.SortStableFunc(jobs, func(a, b *job) int { return cmp.Compare(b.work(), a.work()) })
	var mu sync.Mutex
	done, total := 0, 0
	for _, j := range jobs {
		total += j.config.Updates
	}
	advance := func(updates int) {
		mu.Lock()
		defer mu.Unlock()
		done += updates
		if progress != nil {
			progress(done, total)
		}
	}
	errs := make([]error, len(jobs))
	parallel.Each(len(jobs), func(k int) { errs[k] = jobs[k].run(ctx, advance) })
	return cmp.Or(errs...)
}
