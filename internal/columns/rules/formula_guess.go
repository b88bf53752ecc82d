package rules

import (
	"math"
	"slices"

	"github.com/ebb-sampler/ebb/internal/lists"
	"github.com/ebb-sampler/ebb/internal/portable"
	"github.com/ebb-sampler/ebb/pkg/table"
)

// guessFormulas probes the first rows of the sample, and those with the fewest blanks, of which
// a formula says more. The long guesses are those of three inputs.
func (f *finder) guessFormulas(columns []int) (short, long []guess) {
	order, blanks := lists.UpTo[int](len(f.rows)), make([]int, len(f.rows))
	short, long = f.probeColumns(columns, order)
	for _, j := range columns {
		for k, v := range f.sample[j] {
			if isBlank(v) {
				blanks[k]++
			}
		}
	}
	if len(blanks) == 0 || slices.Max(blanks[:min(len(blanks), 2*probePairs)]) == slices.Min(blanks) {
		return short, long
	}
	slices.SortStableFunc(order, func(a, b int) int { return blanks[a] - blanks[b] })
	moreShort, moreLong := f.probeColumns(columns, order)
	return append(short, moreShort...), append(long, moreLong...)
}

// probeColumns probes each column with its neighbours, as many as a fixed effort allows.
func (f *finder) probeColumns(columns, order []int) (short, long []guess) {
	const pairEffort, tripleEffort, guessEffort = 1e6, 3e5, 4000
	each := 1 / float64(max(len(columns), 1))
	pairs, triples := int(math.Sqrt(pairEffort*each)), int(portable.Pow(tripleEffort*each, 1.0/3))
	most := max(2, int(guessEffort*each)) // guesses of each length for a column
	rounded := newBitset(len(f.columns))
	for _, j := range f.mayBeRounded(columns) {
		rounded.add(j)
	}
	shorts, longs := make([][]guess, len(columns)), make([][]guess, len(columns))
	f.each(len(columns), func(f *finder, place int) {
		result := columns[place]
		p := f.newProbe(result, order)
		if p == nil {
			return
		}
		for _, j := range neighbours(columns, place, 25*pairs) {
			if isDate(&f.columns[j]) == isDate(&f.columns[result]) {
				x := p.read(j, rounded.has(j))
				p.tryLine(j, &x)
			}
		}
		read := func(most int) []input {
			inputs := make([]input, 0, min(most, len(columns)))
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
		shorts[place], p.guesses = slices.Clone(p.guesses[:min(len(p.guesses), most)]), nil
		if !isDate(&f.columns[result]) {
			inputs = read(triples)
			p.tryOffsets(inputs, true)
			p.tryTriples(inputs)
		}
		longs[place] = slices.Clone(p.guesses[:min(len(p.guesses), most)])
	})
	return slices.Concat(shorts...), slices.Concat(longs...)
}

// mayBeRounded returns those of some columns that may have been rounded: fractions, and
// whole numbers so large that they are seldom counts.
func (f *finder) mayBeRounded(columns []int) []int {
	return slices.DeleteFunc(slices.Clone(columns), func(j int) bool {
		c := &f.columns[j]
		return isDate(c) || f.grid[j] == 1 && !(median(f.sample[j][:min(len(f.sample[j]), 15)]) >= 100)
	})
}

// fitGuesses returns, in their order, those guesses that hold and whose columns are not known to be tied.
func (f *finder) fitGuesses(guesses []guess, known func(columns []int) bool) []way {
	// A sum is guessed anew from each set of rows, and fitting it twice is enough.
	var forms [][]int
	places := make(map[string]int)
	for k := range guesses {
		form := guesses[k].form()
		place, seen := places[form]
		switch {
		case !seen && !f.stopped() && !known(guesses[k].columns()):
			places[form], forms = len(forms), append(forms, []int{k})
		case seen && len(forms[place]) == 1:
			forms[place] = append(forms[place], k)
		}
	}
	ways, width := make([]way, len(guesses)), float64(len(f.those(isQuantity)))
	f.each(len(forms), func(f *finder, place int) {
		for _, k := range forms[place] {
			if w, ok := f.fitGuess(&guesses[k], guesses[k].columns(), width); ok {
				ways[k] = w
				return
			}
		}
	})
	return slices.DeleteFunc(ways, func(w way) bool { return w.entry == nil })
}

// fitGuess gives a guess its constants, and returns it if it holds on the screened rows and is no accident.
func (f *finder) fitGuess(g *guess, columns []int, width float64) (way, bool) {
	r := f.newRegression(g, columns, screenRows/2)
	if r == nil {
		return way{}, false
	}
	coefficients := r.refine(g.coefficients)
	if slices.ContainsFunc(coefficients, func(k float64) bool { return k == 0 || !portable.Finite(k) }) || !r.isClose(coefficients) {
		return way{}, false
	}
	l := r.simplest(coefficients)
	if float64(l.loosely) < (1-2*mostBroken)*float64(len(r.y)) {
		return way{}, false
	}
	e := &entry{Formula: l.formula(g, r)}
	if !f.prepare(e) || !f.hasDimensions(g, l.coefficients) {
		return way{}, false
	}
	c := f.chooseRounding(e, f.screen)
	e.Broken = c.rate()
	if c.rate() > 1.5*mostBroken || !f.needsEveryColumn(e, c, width) {
		return way{}, false
	}
	w := f.weigh(e)
	w.guess = g
	return w, true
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
