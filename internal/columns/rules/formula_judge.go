package rules

import (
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
	if fractions := slices.DeleteFunc(slices.Clone(wide), func(j int) bool { return f.columns[j].Step() == 1 }); len(fractions) > 0 {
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
		if k == 0 || c.broken < best.broken && (option.rounded == nil || 3*c.broken < 2*best.broken) {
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

// cost ranks formulas. It grows with their columns and constants, with the rows that break
// them, and with the number of values that they leave the result.
func (f *finder) cost(e *entry) float64 {
	form := e.Formula
	cost := float64(len(e.columns)) + float64(40*e.Broken)
	for _, n := range form.Of {
		switch n.Op {
		case constant:
			cost += 1.25 + float64(0.02*float64(len(spellNumber(n.Value))))
		case '-', '/':
			cost += 0.1
		}
	}
	if len(form.Rounded) == 0 {
		return cost
	}
	var widths []float64
	for k := range min(f.screen, 64) {
		if form.judge(f.loadSample(k, e.columns)) == kept {
			allowed := form.allowed(f.row)
			widths = append(widths, (allowed.hi-allowed.lo)/max(form.step, singlePrecision*max(allowed.hi, -allowed.lo), 1e-300))
		}
	}
	if len(widths) == 0 {
		return cost + 2
	}
	return cost + 0.6 + float64(0.5*portable.Log(max(1, median(widths))))
}

// confirm settles a formula's rounding on the whole sample, and verifies it.
func (f *finder) confirm(e *entry) bool {
	f.chooseRounding(e, len(f.rows))
	f.settleZero(e)
	_, holds := f.verify(e)
	return holds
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
