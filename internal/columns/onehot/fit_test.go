package onehot

import (
	"cmp"
	"errors"
	"math"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/ebb-sampler/ebb/pkg/table"
)

// This file makes maps as the first release did, for the tests to read.

// Fit returns the map of a table: the share of each blank, level and
// frequent number, and at most 1,000 values of each numeric column. It
// keeps nothing of an identifier but its share of blanks.
func Fit(f *table.Frame) (*Table, error) {
	if f.Schema.IsPoints() || f.Rows == 0 {
		return nil, errors.New("there are no rows of a table")
	}
	c := &Table{stored: stored{Version: 1, Columns: f.Schema, Maps: make([]*column, f.Schema.Width())}}
	var group errgroup.Group
	group.SetLimit(min(runtime.GOMAXPROCS(0), 8)) // each holds a copy of a column
	for j := range c.Maps {
		group.Go(func() error {
			c.Maps[j] = fitColumn(&f.Schema.Columns[j], f.AppendColumn(nil, j))
			return nil
		})
	}
	if err := errors.Join(group.Wait(), c.Validate()); err != nil {
		return nil, err
	}
	c.layOut()
	return c, nil
}

// fitColumn returns the map of a column's cells, which it reorders.
func fitColumn(spec *table.Column, cells []float64) *column {
	values := slices.DeleteFunc(cells, math.IsNaN)
	c := &column{Blanks: len(cells) - len(values)}
	if spec.Kind == table.Identifier {
		c.Rest = len(values)
		return c
	}
	t := newTally(values)
	byCount := make([]int, len(t.Values))
	for k := range byCount {
		byCount[k] = k
	}
	slices.SortStableFunc(byCount, func(a, b int) int { return cmp.Compare(t.Counts[b], t.Counts[a]) })
	if spec.HasLevels() {
		for _, k := range byCount {
			c.Atoms.add(t.Values[k], t.Counts[k])
		}
		return c
	}
	atoms := byCount[:countAtoms(t.Counts, byCount, len(values))]
	var rest tally
	for k, v := range t.Values {
		if slices.Contains(atoms, k) {
			c.Atoms.add(v, t.Counts[k])
		} else {
			rest.add(v, t.Counts[k])
		}
	}
	if c.Rest = rest.total(); c.Rest > 0 {
		c.Quantiles = newQuantiles(rest, maxQuantiles-len(atoms))
	}
	return c
}

// countAtoms says how many of a numeric column's most frequent values are atoms:
// all, if they are few enough to be learnt one by one, and else those that stand
// out from the remaining cells, as zero does in a column that is mostly zero.
func countAtoms(counts, byCount []int, cells int) int {
	distinct := len(counts)
	if distinct <= 2 || distinct <= maxAtoms && cells >= 16*distinct*distinct {
		return distinct
	}
	for n, k := range byCount {
		frequent := counts[k] >= cells/20 && (counts[k] >= 50 || counts[k] >= max(10, cells/5))
		if n == maxAtoms/2 || !frequent || counts[k] < 4*(cells/(distinct-n)) {
			return n
		}
		cells -= counts[k]
	}
	return distinct
}

// newTally counts values, which it sorts.
func newTally(values []float64) tally {
	slices.Sort(values)
	var t tally
	for i, v := range values {
		if i == 0 || v != values[i-1] {
			t.add(v, 0)
		}
		t.Counts[len(t.Counts)-1]++
	}
	return t
}

// newQuantiles keeps at most limit of the values. They lie closer towards both
// ends, where a straight line would inflate a heavy tail.
func newQuantiles(t tally, limit int) *quantiles {
	q := &quantiles{}
	last := float64(t.total() - 1)
	below, next := 0, 0
	rank := func() float64 {
		u := float64(next) / float64(limit-1)
		return last * float64(u*u) * (3 - float64(2*u))
	}
	for k, count := range t.Counts {
		keep := len(t.Values) <= limit
		for ; next < limit && rank() < float64(below+count); next++ {
			keep = true
		}
		if keep {
			q.add(t.Values[k], count)
			q.Below = append(q.Below, below)
		}
		below += count
	}
	return q
}

func (t *tally) add(value float64, count int) {
	t.Values, t.Counts = append(t.Values, value), append(t.Counts, count)
}
