package tabular

import (
	"math"
	"math/bits"
	"math/rand/v2"

	"github.com/ebb-sampler/ebb/internal/columns/cells"
	"github.com/ebb-sampler/ebb/internal/columns/rules"
	"github.com/ebb-sampler/ebb/internal/vector"
)

// A row is one that is being drawn.
type row struct {
	index    int // in its block
	result   []float64
	cells    []float64 // as the networks see them: NaN where blank or hidden
	shown    []bool    // to the networks
	settled  []bool
	features []float32
	// The number of the shown cells that have features, and the sum of their turns.
	turns, turnSum int

	rules      *rules.Row
	conditions []cells.Condition // none if nothing is given
	random     rand.PCG
	attempts   uint32
	stuck      bool // the rules left some cell no value
}

// mode returns what is given about a cell.
func (r *row) mode(j int) cells.Mode {
	if j < len(r.conditions) {
		return r.conditions[j].Mode
	}
	return cells.Free
}

// giveUp leaves every cell blank, those that were given too.
func (r *row) giveUp() {
	r.stuck = false
	for j := range r.result {
		r.result[j] = math.NaN()
	}
}

// restricted reports whether a cell is given as a range or as several values.
func (r *row) restricted(j int) bool { return r.mode(j) == cells.Within || r.mode(j) == cells.OneOf }

// only returns the one cell that a domain allows, if there is just one.
func only(d *rules.Domain) (float64, bool) {
	if !d.Filled {
		return math.NaN(), true
	}
	return d.Lo, !d.Blank && d.Lo == d.Hi
}

// maxDraws is how many values of a cell are offered to the rules.
const maxDraws = 200

// plainDraws is how many come from the whole law first. Restricting it costs about as much as ten.
const plainDraws = 6

// choose draws cell j from its law within the row's domain. If final, the rules must accept it, and then hold to it.
func (r *row) choose(l *law, j int, bound, final bool) (float64, bool) {
	// Only the first draw may be a blank. Else a formula, which leaves a cell one value, would leave it mostly blank.
	filled := r.mode(j) >= cells.Fill
	for k := 0; k < plainDraws && (r.mode(j) == cells.Free || r.mode(j) == cells.Fill); k++ {
		v := l.draw(&r.random)
		if blank := math.IsNaN(v); blank && filled {
			continue
		} else if bound && !blank {
			v = r.rules.Align(j, v)
		}
		if r.rules.Domain(j).Allows(v) && (!bound || !final || r.rules.Fix(j, v)) {
			return v, true
		}
		filled = true
	}
	return r.chooseWithin(l, j, filled, bound, final)
}

// chooseWithin is choose for a domain that holds little of the law, and for a best guess.
func (r *row) chooseWithin(l *law, j int, filled, bound, final bool) (float64, bool) {
	d := *r.rules.Domain(j)
	if filled && d.Filled {
		d.Blank = false
	}
	accept := func(v float64) bool { return d.Allows(v) && (!bound || !final || r.rules.Fix(j, v)) }
	align := func(v float64) float64 {
		if bound && !math.IsNaN(v) {
			return r.rules.Align(j, v)
		}
		return v
	}
	if r.mode(j) == cells.OneOf {
		return r.chooseAmong(l, r.conditions[j].Values, accept)
	}
	v := l.draw(&r.random)
	if r.mode(j) == cells.Best {
		l.restrict(&d)
		v, _ = l.best(&r.random)
	}
	if v = align(v); accept(v) {
		return v, true
	}
	if r.mode(j) == cells.Best && bound && l.Ordered() {
		if near, ok := r.rules.Nearest(j, v); ok && accept(near) {
			return near, true
		}
	}
	if d.Levels != nil && l.Rest != nil && d.Filled {
		return r.chooseAmong(l, levelsOf(&d), accept)
	}
	l.restrict(&d)
	for range maxDraws {
		next, ok := l.drawWithin(&r.random)
		if !ok {
			break
		}
		if v = align(next); accept(v) {
			return v, true
		}
	}
	return r.lastResort(l, j, &d, v, accept)
}

// chooseAmong draws one of some values, without replacement, until one is accepted.
func (r *row) chooseAmong(l *law, values []float64, accept func(float64) bool) (float64, bool) {
	weights := vector.Resize(&l.weights, len(values))
	for k, v := range values {
		weights[k] = l.chance(v)
	}
	for {
		k := choose(weights, uniform(&r.random))
		if k < 0 || accept(values[k]) {
			return values[max(k, 0)], k >= 0
		}
		weights[k] = 0
	}
}

// levelsOf lists the levels that a domain allows.
func levelsOf(d *rules.Domain) (levels []float64) {
	for word, set := range d.Levels {
		for ; set != 0; set &= set - 1 {
			levels = append(levels, float64(64*word+bits.TrailingZeros64(set)))
		}
	}
	return levels
}

// lastResort finds a value where the law has none: beyond the column's range, off its grid, or too rare to be hit.
func (r *row) lastResort(l *law, j int, d *rules.Domain, v float64, accept func(float64) bool) (float64, bool) {
	if d.Filled && l.Filled() > 0 {
		if math.IsNaN(v) {
			v, _, _ = l.Range()
		}
		v = min(max(v, d.Lo), d.Hi)
		if accept(v) {
			return v, true
		}
		if near, ok := r.rules.Nearest(j, v); ok && accept(near) {
			return near, true
		}
	}
	d.Blank = r.rules.Domain(j).Blank
	return math.NaN(), accept(math.NaN())
}
