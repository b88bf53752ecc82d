package rules

import (
	"math"
	"slices"

	"github.com/ebb-sampler/ebb/internal/portable"
)

// chooseRounding gives a formula the tightest rounding that the first rows of the sample
// keep as well as any, and returns their count.
func (f *finder) chooseRounding(e *entry, rows int) (best count) {
	type rounding struct {
		fit     fit
		rounded []int
	}
	form := e.Formula
	options := []rounding{{form.Fit, nil}}
	if form.Fit != floor && form.Fit != ceiling {
		form.Fit = nearest
		options = []rounding{{halfEven, nil}, {halfUp, nil}, {nearest, nil}}
	}
	if form.step == 0 {
		options = options[len(options)-1:]
	}
	wide := f.mayBeRounded(form.inputs)
	if fractions := slices.DeleteFunc(slices.Clone(wide), func(j int) bool { return f.grid[j] == 1 }); len(fractions) > 0 {
		options = append(options, rounding{form.Fit, fractions})
	}
	if len(wide) > len(options[len(options)-1].rounded) {
		options = append(options, rounding{form.Fit, wide})
	}
	var chosen rounding
	for k, option := range options {
		form.Fit, form.Rounded = option.fit, option.rounded
		f.prepare(e)
		// A wider rounding must explain most of what is left, or it only catches strays.
		c := f.countSample(e, rows)
		if k == 0 || c.broken < best.broken && (option.rounded == nil || 3*c.broken < 2*best.broken && best.broken-c.broken > c.rows/300) {
			best, chosen = c, option
		}
		if best.broken == 0 {
			break
		}
	}
	form.Fit, form.Rounded = chosen.fit, chosen.rounded
	f.prepare(e)
	return best
}

// needsEveryColumn reports whether the formula would break if any one column were shuffled.
// Rows that repeat each other's cells count once, less one for each constant that was fitted.
func (f *finder) needsEveryColumn(e *entry, c count, width float64) bool {
	var results []float64
	for k := range f.screen {
		if e.rule.judge(f.loadSample(k, e.columns)) == kept {
			results = append(results, f.row[e.Formula.Result])
		}
	}
	constants := 0
	for _, n := range e.Formula.Of {
		if n.Op == constant {
			constants++
		}
	}
	if len(distinct(results)) < 3+2*constants {
		return false
	}
	// Each column could have been any, in any of several forms.
	const forms = 3
	candidates := portable.Pow(forms*width, float64(min(len(e.columns), 4)))
	whole := f.table.Frame.Rows / f.screen
	c = count{(c.rows - constants) * whole, c.broken * whole}
	for _, j := range e.columns {
		if j != e.Formula.Result {
			// The result has been shown to follow. An input need only be worth its place.
			if !f.isNoAccident(c, f.countShuffled(e, j).rate(), forms*width) {
				return false
			}
		} else if chance := f.countShuffled(e, j).rate(); chance < 0.2 || !f.isNoAccident(c, chance, candidates) {
			return false
		}
	}
	return true
}

// weigh ranks a formula among relations, and among the ways to solve its own.
func (f *finder) weigh(e *entry) way {
	w := way{entry: e, cost: float64(len(e.columns)) + float64(40*e.Broken)}
	for _, n := range e.Formula.Of {
		switch {
		case n.Op == constant && n.Value != 1:
			w.cost += 1.25 + float64(0.02*float64(len(spellNumber(n.Value))))
		case n.Op == '-' || n.Op == '/':
			w.cost += 0.1
		}
	}
	// A count that is rounded from fractions leaves them far more room than a fraction that is
	// computed from counts. Of two ways that leave the same room, the coarser result is surer.
	share, values := f.room(e)
	w.rank = w.cost + portable.Log(share) + float64(0.3*portable.Log(values))
	if len(e.Formula.Rounded) > 0 {
		w.cost += 0.6
	}
	if !e.Formula.Of.isSum() {
		w.cost += float64(0.3 * max(0, portable.Log(share/1e-3)))
	}
	return w
}

// room returns how far a formula lets its result stray, as a share of its size and in steps of its column.
// It leaves out rows with a 0 in any of its columns, so that all ways to solve a relation are measured on the same rows.
func (f *finder) room(e *entry) (share, steps float64) {
	form := e.Formula
	shares, widths := []float64{1}, []float64{0}
	for k := 0; k < f.screen && len(shares) < 64; k++ {
		if row := f.loadSample(k, e.columns); form.judge(row) == kept && !slices.ContainsFunc(e.columns, func(j int) bool { return row[j] == 0 }) {
			bounds, size := form.Of.bounds(row), math.Abs(row[form.Result])
			for _, j := range form.inputs {
				if isDate(form.result) && isDate(&f.columns[j]) { // a date has no size but its distance from another
					size = max(math.Abs(row[form.Result]-row[j]), 1)
				}
			}
			shares = append(shares, min(1, (bounds.hi-bounds.lo+f.grid[form.Result])/size))
			widths = append(widths, min(1e9, (bounds.hi-bounds.lo)/max(form.step, singlePrecision*size)))
		}
	}
	return noise + median(shares), 1 + median(widths)
}

// confirm settles a formula's rounding on the whole sample, and verifies it.
func (f *finder) confirm(e *entry) bool {
	f.chooseRounding(e, len(f.rows))
	f.settleZero(e)
	_, holds := f.verify(e)
	return holds
}

// sharpen looks for a factor with more digits by which a formula holds exactly, as 2.20462 pounds to a kilogram.
func (f *finder) sharpen(w way) way {
	e, g := w.entry, w.guess
	if len(g.terms) > 1 || e.Formula.step == 0 || !slices.ContainsFunc(e.Formula.Of, func(n node) bool { return n.Op == constant && n.Value != 1 }) {
		return w
	}
	c := f.chooseRounding(e, len(f.rows))
	if c.broken == 0 && len(e.Formula.Rounded) == 0 {
		return w
	}
	r := f.newRegression(g, e.columns, len(f.rows))
	if len(e.Formula.Rounded) == 0 { // then it must do clearly better
		c.broken -= 1 + c.broken/2
	}
	for _, shift := range []float64{0, -r.step / 2, r.step / 2} {
		l := shortestIn(r.factors(shift))
		l.constant = shift
		if l.coefficients[0] == 0 {
			continue
		}
		sharp := &entry{Formula: l.formula(g, r)}
		if f.prepare(sharp) && f.countSample(sharp, len(f.rows)).broken <= c.broken {
			return f.weigh(sharp)
		}
	}
	return w
}

// settleZero notes whether the result is 0 wherever the formula divides by 0.
func (f *finder) settleZero(e *entry) {
	form := e.Formula
	if !slices.ContainsFunc(form.Of, func(n node) bool { return n.Op == '/' }) {
		return
	}
	before := f.countSample(e, len(f.rows))
	form.Zero = true
	after := f.countSample(e, len(f.rows))
	form.Zero = 20*(after.broken-before.broken) <= after.rows-before.rows
}
