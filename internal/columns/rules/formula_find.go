package rules

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/ebb-sampler/ebb/internal/portable"
	"github.com/ebb-sampler/ebb/pkg/table"
)

// A relation is a set of columns that a formula ties, with the ways to solve it for one of them.
type relation struct {
	columns []int // sorted
	ways    []way // the best first
	cost    float64
}

// A way is a formula that fits the sample.
type way struct {
	entry *entry
	cost  float64 // is lower for a plainer and surer formula
	rank  float64 // is lower for a better way to solve one relation
}

// urgency is what is lost if a relation cannot be solved in its best way. A sum loses
// nothing, and a near rule must not displace a sure one.
func (r *relation) urgency() float64 {
	switch {
	case len(r.ways) == 0 || r.ways[0].entry.Broken > 0.02:
		return -2
	case r.ways[0].entry.Formula.Of.isSum():
		return -1
	case len(r.ways) == 1:
		return math.Inf(1)
	}
	return max(0, r.ways[1].rank-r.ways[0].rank)
}

// findFormulas chooses relations that do not follow from each other, the plainest first.
// Then it solves each for a column of its own, so that a row can be computed from its free cells.
func (f *finder) findFormulas() {
	columns := f.those(isQuantity)
	var chosen []*relation
	for _, e := range f.found {
		if f.decided[e.columns[len(e.columns)-1]] == e {
			chosen = append(chosen, &relation{columns: distinct(e.columns)})
		}
	}
	short, long := f.guessFormulas(columns)
	for _, guesses := range [][]guess{append(short, f.guessSums(columns)...), long} {
		for _, r := range f.relations(guesses, chosen, float64(len(columns))) {
			if !follows(r.columns, chosen) {
				chosen = append(chosen, r)
			}
		}
	}
	slices.SortStableFunc(chosen, func(a, b *relation) int { return cmp.Compare(b.urgency(), a.urgency()) })
	for _, r := range chosen {
		for _, w := range r.ways {
			if f.decided[w.entry.Formula.Result] == nil && f.mayDecide(w.entry.columns) && f.confirm(w.entry) {
				f.addDecider(w.entry)
				break
			}
		}
	}
}

// guessFormulas probes each column with its neighbours, as many as a fixed effort allows.
// The long guesses are those of three inputs.
func (f *finder) guessFormulas(columns []int) (short, long []guess) {
	const pairEffort, tripleEffort = 1e6, 3e5
	each := 1 / float64(max(len(columns), 1))
	pairs, triples := int(math.Sqrt(pairEffort*each)), int(portable.Pow(tripleEffort*each, 1.0/3))
	rounded := newBitset(len(f.columns))
	for _, j := range f.mayBeRounded(columns) {
		rounded.add(j)
	}
	for place, result := range columns {
		p := f.newProbe(result)
		if p == nil || f.stopped() {
			continue
		}
		for _, j := range neighbours(columns, place, 25*pairs) {
			if isDate(&f.columns[j]) == isDate(&f.columns[result]) {
				x := p.read(j, rounded.has(j))
				p.tryLine(j, &x)
			}
		}
		read := func(most int) (inputs []input) {
			for _, j := range neighbours(columns, place, most) {
				inputs = append(inputs, p.input(j, rounded.has(j)))
			}
			return inputs
		}
		inputs := read(pairs)
		p.tryOffsets(inputs, false)
		if !isDate(&f.columns[result]) {
			p.tryPairs(inputs)
		}
		short, p.guesses = append(short, p.guesses...), nil
		if !isDate(&f.columns[result]) {
			inputs = read(triples)
			p.tryOffsets(inputs, true)
			p.tryTriples(inputs)
		}
		long = append(long, p.guesses...)
	}
	return short, long
}

// mayBeRounded returns those of some columns that may have been rounded: fractions, and
// whole numbers so large that they are seldom counts.
func (f *finder) mayBeRounded(columns []int) []int {
	return slices.DeleteFunc(slices.Clone(columns), func(j int) bool {
		c := &f.columns[j]
		return isDate(c) || f.grid[j] == 1 && !(median(f.sample[j][:min(len(f.sample[j]), 15)]) >= 100)
	})
}

// relations fits the guesses that do not follow from some relations, and groups them. The cheapest come first.
func (f *finder) relations(guesses []guess, known []*relation, width float64) (relations []*relation) {
	index, tries := make(map[string]*relation), make(map[string]int)
	for k := range guesses {
		g := &guesses[k]
		columns := distinct(append(slices.Concat(g.terms...).columns(), g.result))
		key := fmt.Sprint(columns)
		// A sum is guessed anew from each set of rows, and fitting it a few times is enough.
		form := fmt.Sprint(g.result, g.terms)
		tries[form]++
		if tries[form] > 2 || f.stopped() || follows(columns, known) {
			continue
		}
		w, ok := f.fitGuess(g, columns, width)
		if !ok {
			continue
		}
		tries[form] += 2
		if index[key] == nil {
			index[key] = &relation{columns: columns, cost: w.cost}
			relations = append(relations, index[key])
		}
		index[key].ways, index[key].cost = append(index[key].ways, w), min(index[key].cost, w.cost)
	}
	for _, r := range relations {
		slices.Reverse(r.ways) // so that of two as good, the later column is the result
		slices.SortStableFunc(r.ways, func(a, b way) int { return cmp.Compare(a.rank, b.rank) })
		solved := make(map[int]bool)
		r.ways = slices.DeleteFunc(r.ways, func(w way) bool {
			again := solved[w.entry.Formula.Result]
			solved[w.entry.Formula.Result] = true
			return again
		})
	}
	slices.SortStableFunc(relations, func(a, b *relation) int { return cmp.Compare(a.cost, b.cost) })
	return relations
}

// follows reports whether known relations give one of some columns from the rest.
func follows(columns []int, known []*relation) bool {
	for place, wanted := range columns {
		have := slices.Delete(slices.Clone(columns), place, place+1)
		for size := 0; size < len(have); {
			size = len(have)
			for _, r := range known {
				lacks := func(j int) bool { return !slices.Contains(have, j) }
				if k := slices.IndexFunc(r.columns, lacks); k >= 0 && !slices.ContainsFunc(r.columns[k+1:], lacks) {
					have = append(have, r.columns[k])
				}
			}
		}
		if slices.Contains(have, wanted) {
			return true
		}
	}
	return false
}

// fitGuess gives a guess its constants, and returns it if it holds on the screened rows and is no accident.
func (f *finder) fitGuess(g *guess, columns []int, width float64) (way, bool) {
	r := f.newRegression(g, columns)
	if r == nil {
		return way{}, false
	}
	coefficients := r.refine(g.coefficients)
	if slices.ContainsFunc(coefficients, func(k float64) bool { return k == 0 || isBlank(k) || math.IsInf(k, 0) }) {
		return way{}, false
	}
	l := r.simplest(coefficients)
	if float64(l.loosely) < (1-2*mostBroken)*float64(len(r.y)) {
		return way{}, false
	}
	form := &formula{Result: g.result, Of: l.expression(g.terms, l.constant), Fit: nearest}
	if math.Abs(l.constant) == r.step/2 && r.step > 0 {
		form.Of, form.Fit = l.expression(g.terms, 0), map[bool]fit{true: floor, false: ceiling}[l.constant < 0]
	}
	e := &entry{Formula: form}
	if !f.prepare(e) || !f.hasDimensions(g, l.coefficients) {
		return way{}, false
	}
	c := f.chooseRounding(e, f.screen)
	e.Broken = c.rate()
	if c.rate() > 1.5*mostBroken || !f.needsEveryColumn(e, c, width) {
		return way{}, false
	}
	return f.weigh(e), true
}

// hasDimensions reports whether a guess gives a date as one date and a length of time, or a number from lengths of time.
func (f *finder) hasDimensions(g *guess, coefficients []float64) bool {
	dates := 0.0
	for t, term := range g.terms {
		if len(term) == 1 && isDate(&f.columns[term[0].Column]) {
			dates += coefficients[t]
		}
	}
	if f.columns[g.result].Kind == table.Date {
		return dates == 1
	}
	return dates == 0
}
