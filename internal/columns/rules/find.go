package rules

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/ebb-sampler/ebb/internal/columns/privacy"
	"github.com/ebb-sampler/ebb/internal/parallel"
	"github.com/ebb-sampler/ebb/pkg/table"
)

// Options are those of [Find].
type Options struct {
	Add  []string // rules that the user states, such as "a <= b"
	Drop []string // rules not to keep, each by its sentence, or all those of a column by its name
	// Note is told if real rows break a stated rule. It may be nil.
	Note func(string)
	// Chain is nil for a table that stands alone.
	Chain *Chain
}

const (
	// mostBroken is the share of rows that may break a near rule.
	mostBroken = 0.05
	// Candidates are screened on a few rows, studied on a sample, and verified on all.
	screenRows  = 400
	sampleRows  = 1 << 15
	sampleCells = 1 << 23
)

// A finder searches one table for rules.
type finder struct {
	ctx     context.Context
	table   *privacy.Table
	columns []table.Column
	context int     // the number of leading columns that are always given
	usable  []int   // the columns that rules may name
	reach   int     // see reachOf
	weight  float64 // of a row as evidence: the subjects for each row
	repeats []bool  // the rows that are no evidence, as they repeat another; nil if none does

	rows   []int       // of the sample, shuffled
	sample [][]float64 // its cells by column, NaN where blank or withheld
	grid   []float64   // the step of each column, or 1 if all but a few of its numbers are whole
	screen int         // the number of its first rows that screen candidates
	gappy  []bool      // whether each column has blanks, which new rows then have too

	guesses []guess     // of formulas
	chosen  []*relation // among them

	found   []*entry
	decided []*entry // for each column, a rule that computes it
	feeds   *graph   // from the inputs of such rules to their results
	row     []float64

	spareRuns []run // memory for [finder.runs]
}

// Find returns the rules of a table, bound to its schema.
func Find(ctx context.Context, t *privacy.Table, o Options) (*Set, error) {
	f := newFinder(ctx, t, o.Drop)
	loose := o.Chain != nil && o.Chain.Loose
	if o.Chain != nil {
		f.beginChain(o.Chain)
	}
	if loose {
		o.Add = f.fitting(o.Add, false)
	}
	if err := f.addStated(o.Add, o.Note); err != nil {
		return nil, err
	}
	for _, search := range []func(){
		f.findDateParts, f.findOneHots, f.findFormulas, f.findExtremes, f.findLadders, f.findLookups, f.findThresholds,
		f.findOrders, f.findBlanks, f.findBridges, f.findCombinations, f.findComparisons, f.findLimits, f.findSchedules,
	} {
		search()
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if o.Chain != nil {
		f.endChain(o.Chain)
	}
	if loose {
		o.Drop = f.fitting(o.Drop, true)
	}
	if err := f.drop(o.Drop); err != nil {
		return nil, err
	}
	f.hideDateParts()
	s := &Set{Rules: f.found[:min(len(f.found), maxRules)]}
	return s, s.Bind(t.Frame.Schema)
}

func newFinder(ctx context.Context, t *privacy.Table, dropped []string) *finder {
	columns := t.Frame.Schema.Columns
	f := &finder{
		grid: make([]float64, len(columns)), gappy: make([]bool, len(columns)),
		ctx: ctx, table: t, columns: columns, reach: reachOf(len(columns)), weight: 1, sample: make([][]float64, len(columns)),
		decided: make([]*entry, len(columns)), feeds: newGraph(len(columns)), row: make([]float64, len(columns)),
	}
	if groups := t.Groups(); groups != nil {
		f.weight = float64(slices.Max(groups)+1) / float64(len(groups))
	}
	size := min(t.Frame.Rows, sampleRows, max(sampleCells/max(len(columns), 1), 4*screenRows))
	f.rows = rand.New(rand.NewPCG(1, 1)).Perm(t.Frame.Rows)[:size]
	f.screen = min(size, screenRows)
	for j := range columns {
		if !namesColumn(dropped, &columns[j]) {
			f.usable = append(f.usable, j)
		}
	}
	parallel.Each(len(f.usable), func(place int) {
		j := f.usable[place]
		f.sample[j] = make([]float64, size)
		for k, i := range f.rows {
			f.sample[j][k] = t.Frame.At(i, j)
		}
		f.grid[j] = gridOf(&columns[j], f.sample[j])
		for i := 0; i < t.Frame.Rows && !f.gappy[j]; i++ {
			f.gappy[j] = isBlank(t.Frame.At(i, j)) && !t.Withheld(i, j)
		}
	})
	f.repeats = f.findRepeats()
	return f
}

func gridOf(c *table.Column, cells []float64) float64 {
	fractions, wholes := 0, 0
	for _, v := range cells {
		if v != math.Floor(v) && !isBlank(v) {
			fractions++
		} else if v != 0 && !isBlank(v) {
			wholes++
		}
	}
	if c.IsNumber() && fractions <= wholes/100 {
		return 1
	}
	return c.Step()
}

func (f *finder) stopped() bool { return f.ctx.Err() != nil }

// each shares a loop among the cores. Each call gets a finder with its own row, and must change nothing else of it.
func (f *finder) each(n int, do func(f *finder, k int)) {
	parallel.Chunks(n, 1+n/64, func(first, end int) {
		own := *f
		own.row = make([]float64, len(f.row))
		for k := first; k < end && !f.stopped(); k++ {
			do(&own, k)
		}
	})
}

// those returns the usable columns that pass a test.
func (f *finder) those(suits func(*table.Column) bool) []int {
	var columns []int
	for _, j := range f.usable {
		if suits(&f.columns[j]) {
			columns = append(columns, j)
		}
	}
	return columns
}

// load puts some cells of a row of the table in f.row, and reports whether none is withheld.
func (f *finder) load(i int, columns []int) bool {
	for _, j := range columns {
		f.row[j] = f.table.Frame.At(i, j)
		if isBlank(f.row[j]) && f.table.Withheld(i, j) {
			return false
		}
	}
	return true
}

// loadSample puts some cells of a row of the sample in f.row, and returns that.
func (f *finder) loadSample(k int, columns []int) []float64 {
	for _, j := range columns {
		f.row[j] = f.sample[j][k]
	}
	return f.row
}

// prepare readies a candidate, which is well formed by construction. Only its size can fail.
func (f *finder) prepare(e *entry) bool { return e.ready(f.columns) == nil }

// mayDecide reports whether a rule can compute its last column without a cycle.
func (f *finder) mayDecide(columns []int) bool {
	last := len(columns) - 1
	return !f.feeds.reaches(columns[last], columns[:last]...)
}

// addDecider keeps a rule that computes its last column.
func (f *finder) addDecider(e *entry) {
	last := len(e.columns) - 1
	for _, j := range e.columns[:last] {
		f.feeds.add(j, e.columns[last])
	}
	if f.decided[e.columns[last]] == nil {
		f.decided[e.columns[last]] = e
	}
	f.found = append(f.found, e)
}
