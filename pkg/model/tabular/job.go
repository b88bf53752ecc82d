package tabular

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/ebb-sampler/ebb/internal/mlp"
	"github.com/ebb-sampler/ebb/internal/portable"
)

// A job is the training of one network.
type job struct {
	data     *dataset
	layout   *layout
	column   int
	anyOrder bool
	net      *network
	config   mlp.Config
	kept     int     // updates
	gain     float64 // over the marginal, in the mean loss of the rows that it was checked on
}

// work returns about the multiply-adds that the job takes.
func (j *job) work() float64 {
	return float64(j.config.Updates*j.config.Minibatch) * rowCost(j.net.shape())
}

// run trains the network, and drops it if it does not beat the marginal on the held-out rows.
func (j *job) run(ctx context.Context, advance func(updates int)) error {
	d, c := j.data, j.config
	c.Training, c.Validation = d.rowsOf(d.training, j.column), d.rowsOf(d.validation, j.column)
	rows, reads := slices.Concat(c.Validation, c.Training), j.net.Reads
	if err := j.fit(ctx, c, rows, advance); err != nil {
		return err
	}
	if j.kept >= c.LeastUpdates || len(d.validation) >= ampleValidation {
		return nil
	}
	return j.trySmall(ctx, reads, rows)
}

// trySmall is for a network that was dropped or stopped at once, as a few held-out rows can miss a weak dependence that
// all rows prove. A network that reads only those columns, and is too small to memorise, takes its place if it gains more.
func (j *job) trySmall(ctx context.Context, reads []int, rows []int32) error {
	const width, depth, updates = 8, 2, 200
	rows = rows[:min(len(rows), provingRows)]
	proven := j.data.proven(j.column, reads, rows)
	if len(proven) == 0 {
		return nil
	}
	small, c := *j, j.config
	small.net = newNetwork(j.layout, j.column, spec{Reads: proven, Width: width, Depth: depth})
	c.Training, c.Validation, c.Updates, c.Finish = rows, rows, min(updates, c.Updates), 0
	if err := small.fit(ctx, c, rows, func(int) {}); err != nil {
		return err
	}
	if small.gain > j.gain {
		j.net, j.kept = small.net, small.kept
	}
	return nil
}

// fit trains the network, and then either calibrates it on the first of some rows or drops it.
func (j *job) fit(ctx context.Context, c mlp.Config, rows []int32, advance func(updates int)) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	d, n := j.data, j.net
	o := newObjective(d, j.column, n)
	c.ValidationRows = len(c.Validation)
	if j.anyOrder {
		c.ValidationRows = max(c.ValidationRows, min(4*c.ValidationRows, 1536))
		isLater := func(k int) bool { return d.place[k] > d.place[j.column] }
		hide := hider(slices.DeleteFunc(n.needs(), isLater), slices.DeleteFunc(n.needs(), func(k int) bool { return !isLater(k) }))
		o.drawMasks(min(c.Updates*c.Minibatch/16, 2048), hide, c.Random)
	}
	reported := 0
	c.NewObjective = func() mlp.Objective { return o }
	c.AfterUpdate = func(update int, _ float64, _ func() mlp.Weights) {
		if update%50 == 0 {
			advance(update - reported)
			reported = update
		}
	}
	w := n.shape().Random(c.Seed, float64(2*len(n.blocks)), 0)
	n.prior(w.Bias(w.Depth))
	result, err := mlp.Train(ctx, w, c)
	advance(c.Updates - reported)
	if err != nil {
		return fmt.Errorf("column %q: %w", n.Column.Name, err)
	}
	n.weights, j.kept, j.gain = result.Weights, result.Updates, j.marginalLoss(c.Validation)-result.Loss
	if !(j.gain > 0) {
		j.net, j.kept, j.gain = newNetwork(j.layout, j.column, spec{}), 0, 0
		return nil
	}
	o.calibrate(n.weights, rows[:min(len(rows), c.Updates*c.Minibatch/4)], c.Random)
	return nil
}

// marginalLoss returns the mean loss of the held-out cells if they depended on nothing.
func (j *job) marginalLoss(rows []int32) (loss float64) {
	m := j.net.Marginal
	for _, i := range rows {
		v, cells := j.data.row(int(i))[j.column], float64(m.Blanks)
		switch {
		case !j.data.knownIn(int(i))[j.column]:
			cells = m.Filled()
		case math.IsNaN(v):
		case m.Atom(v) >= 0:
			cells = float64(m.Counts[m.Atom(v)])
		default:
			from, to := m.Rest.Span(v)
			cells = to - from
		}
		loss -= portable.Log(cells / (m.Filled() + float64(m.Blanks)))
	}
	return loss / float64(len(rows))
}
