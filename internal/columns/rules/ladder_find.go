package rules

import (
	"math"
	"slices"
	"sync"

	"github.com/ebb-sampler/ebb/internal/portable"
	"github.com/ebb-sampler/ebb/pkg/table"
)

// fewestRungs is the number of runs that can show even steps.
const fewestRungs = 4

// findLadders finds the numbers that climb or fall evenly with a quantity. It takes none that has exceptions.
func (f *finder) findLadders() {
	quantities, numbers := f.those(isQuantity), f.those((*table.Column).IsNumber)
	for _, of := range quantities {
		screened := f.sortBy(of, f.rows[:f.screen])
		all := sync.OnceValue(func() sorting { return f.sortAllBy(of) })
		for _, j := range f.around(numbers, of) {
			if j != of && j >= f.context && f.decided[j] == nil && len(f.runs(screened, j, isMonotone)) > 1 && f.isFree(of, j) && !f.stopped() {
				f.tryLadder(of, j, f.runs(all(), j, isMonotone), float64(len(quantities)*len(numbers)))
			}
		}
	}
}

// isMonotone reports whether the last of some runs goes on the way that the first two went.
func isMonotone(runs []run) bool {
	n := len(runs)
	return n < 3 || (runs[n-1].cell > runs[n-2].cell) == (runs[1].cell > runs[0].cell)
}

func (f *finder) tryLadder(of, column int, runs []run, candidates float64) {
	if len(runs) < fewestRungs {
		return
	}
	rise := math.Inf(1)
	for k, r := range runs[1:] {
		rise = min(rise, portable.Significant(math.Abs(r.cell-runs[k].cell), 9))
	}
	// The ladder is laid from the middle run, since an end would tell of the few subjects there.
	middle := runs[len(runs)/2]
	for _, l := range rungWidths(&f.columns[of], runs, rise) {
		l.Of, l.Column, l.Origin, l.Cell, l.Rise = of, column, middle.of.lo, middle.cell, math.Copysign(rise, runs[1].cell-runs[0].cell)
		if l.Months == 0 { // where each value has a rung of its own, the origin must be nobody's
			back := math.Round(l.Cell / l.Rise)
			l.Origin, l.Cell = l.Origin-float64(back*l.Width), f.columns[column].Round(l.Cell-float64(back*l.Rise))
		}
		e := &entry{Ladder: &l}
		if !f.prepare(e) || !l.place(runs) {
			continue
		}
		// Each run could have ended anywhere, so the rows between its ends are the evidence.
		c, holds := f.verify(e)
		if holds && c.broken == 0 && f.isNoAccident(count{rows: c.rows - fewestRungs}, f.countShuffled(e, column).rate(), candidates) {
			f.addDecider(e)
		}
		return
	}
}

// rungWidths returns ladders with the widths that some runs may have, the plainest first.
func rungWidths(of *table.Column, runs []run, rise float64) (ladders []ladder) {
	// Two values that are k rungs apart differ by more than k − 1 widths, and by less than k + 1.
	widths, stride := span{0, math.Inf(1)}, 1+len(runs)/64
	for i := 0; i < len(runs); i += stride {
		for j := i + stride; j < len(runs); j += stride {
			k := math.Round(math.Abs(runs[j].cell-runs[i].cell) / rise)
			widths = widths.meet(span{(runs[j].of.hi - runs[i].of.lo) / (k + 1), (runs[j].of.lo - runs[i].of.hi) / (k - 1)})
		}
	}
	about := (widths.lo + widths.hi) / 2
	if months := math.Round(about / meanMonth); of.HasDay() && months >= 1 && math.Abs(about/meanMonth/months-1) < 0.05 {
		ladders = append(ladders, ladder{Months: int(months)}, ladder{Width: months / 12 * julianYear}, ladder{Width: months * meanMonth})
	}
	units := []float64{1}
	if isDate(of) || of.Kind == table.Duration {
		units = []float64{day, hour, minute, 1}
	}
	for _, unit := range units {
		for digits := 1; digits <= 4; digits++ {
			if width := float64(unit * portable.Significant(about/unit, digits)); widths.has(width) && (width >= unit || unit == 1) {
				ladders = append(ladders, ladder{Width: width})
			}
		}
	}
	// A number that only restates another is a formula's to find, but no formula counts from a fixed date.
	return slices.DeleteFunc(ladders, func(l ladder) bool { return l.Months == 0 && l.Width < 2*of.Step() && !isDate(of) })
}

// place moves the origin to where each of some runs lies on one rung, and reports whether there is such a place.
func (l *ladder) place(runs []run) bool {
	guess, shifts := l.Origin, everything
	for _, r := range runs {
		rung := math.Round((r.cell - l.Cell) / l.Rise)
		shifts = shifts.meet(span{r.of.hi - l.start(rung+1), r.of.lo - l.start(rung)})
	}
	fits := func(origin float64) bool {
		l.Origin = origin
		return !slices.ContainsFunc(runs, func(r run) bool { return l.cellAt(r.of.lo) != r.cell || l.cellAt(r.of.hi) != r.cell })
	}
	// A calendar moves its rungs unevenly, and a width need not be whole steps. So the shifts are only a guide.
	const near = 3 * day
	if l.Months > 0 && shifts.lo > shifts.hi+near || l.Months == 0 && shifts.lo > shifts.hi {
		return false
	}
	under, over := l.of.Round(guess+min(shifts.lo, shifts.hi)), l.of.Round(guess+max(shifts.lo, shifts.hi))
	origins := []float64{cutBetween(l.of, under, over), guess + (shifts.lo+shifts.hi)/2}
	if l.Months > 0 {
		origins = []float64{origins[0], origins[0] + day, origins[0] - day, origins[0] + 2*day, origins[0] - 2*day}
	}
	return slices.ContainsFunc(origins, fits)
}
