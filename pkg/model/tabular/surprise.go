package tabular

import (
	"fmt"
	"math"
	"slices"

	"github.com/ebb-sampler/ebb/internal/columns/cells"
	"github.com/ebb-sampler/ebb/internal/columns/rules"
	"github.com/ebb-sampler/ebb/internal/portable"
	"github.com/ebb-sampler/ebb/pkg/table"
)

// strayShare is how often a wrong cell is an arbitrary value. Otherwise it is another row's, which differs from the right one.
const strayShare = 0.1

// weigh adds to a cell's surprise the logarithm of its chance if it is wrong, over its chance given the rest of the row.
func (s *scorer) weigh(r *row, j int) {
	if f := &s.findings[r.index]; r.shown[j] {
		c := &f.readings[j]
		mass := s.law.massAt(c)
		ifWrong := portable.Mul((1-strayShare)*s.law.displaced(c, mass), c.share*c.beyond) + portable.Mul(strayShare, c.stray)
		// A network's least chances are guesses: no number of rows can show that one is under a row's share.
		ifRight := (mass + portable.Mul(s.once, c.share)) * c.beyond
		if c.beyond != 1 {
			ifRight = max(ifRight, s.law.massOutside(r.result[j], c.width))
		}
		f.surprises[j] += portable.Log(ifWrong / ifRight)
	}
}

// displaced returns the factor by which a value's share of its column gives its chance as a wrong cell. The right cell
// follows the law, which gives the value some mass, and the wrong one is drawn from the column's other values.
func (l *law) displaced(c *reading, mass float64) float64 {
	cells, factor := float64(l.Blanks)+l.Filled(), 1.0
	for option, chance := range l.shares[:l.firstOffset] {
		count := float64(l.Blanks)
		if option >= l.firstAtom {
			count = float64(l.Counts[option-l.firstAtom])
		}
		// Where the right cell is a common value, the others are drawn the more often.
		if v := l.point(option); v != c.value && !(math.IsNaN(v) && math.IsNaN(c.value)) {
			factor += float64(chance) * count / (cells - count)
		}
	}
	return max(factor-mass, 0)
}

// conclude adds the broken rules to a row's score, and finds its most surprising cell.
func (s *scorer) conclude(dst *Score, r *row) {
	f := &s.findings[r.index]
	for _, b := range f.breaches {
		f.blame(b.Columns, -portable.Log(max(b.Rate, s.once)))
		if b.Rate == 0 { // a near rule has had its say, through its hidden column
			dst.LogLikelihood += portable.Log(s.once)
		}
	}
	surprises := f.surprises[:s.table.Columns.Width()]
	s.excuse(r, surprises)
	most, mean := slices.Max(surprises), 0.0
	for _, surprise := range surprises {
		mean += portable.Exp(surprise-most) / float64(len(surprises))
	}
	dst.Surprise, dst.Column = most+portable.Log(mean), slices.Index(surprises, most)
	if dst.Surprise > Notable {
		dst.Reason, dst.Expected = s.reason(r, dst.Column), s.expected(r, dst.Column)
	}
}

// excuse lowers the notable surprises of cells that the rules compute from the others. However rare
// their values are, a wrong one would hardly have kept the rules.
func (s *scorer) excuse(r *row, surprises []float64) {
	for j, surprise := range surprises {
		breaks := func(b rules.Breach) bool { return slices.Contains(b.Columns, j) }
		if surprise <= Notable || !r.shown[j] || !s.table.Rules.Binds(j) || slices.ContainsFunc(s.findings[r.index].breaches, breaks) {
			continue
		}
		if v, one := only(s.domainGivenRest(r, j)); one && v == r.result[j] {
			surprises[j] += portable.Log(s.once)
		}
	}
}

// reason says what is odd about a cell.
func (s *scorer) reason(r *row, j int) string {
	f, m := &s.findings[r.index], s.table.Marginals[j]
	lo, hi, filled := m.Range()
	switch {
	case !f.known[j] && s.withheld(j).Levels > 0:
		return "a level that is new, or was too rare to keep"
	case !f.known[j]:
		return "a level that the model has not seen"
	case !r.shown[j] && math.IsNaN(r.result[j]):
		return "blank in a column that has next to no blanks"
	case !filled:
		return "filled in a column that was always blank"
	case !r.shown[j]:
		return "a value that the model has not seen"
	case f.readings[j].beyond != 1:
		return fmt.Sprintf("outside the model's range, %s to %s", m.Column.Format(lo), m.Column.Format(hi))
	}
	var rarest *rules.Breach
	for k, b := range f.breaches {
		if slices.Contains(b.Columns, j) && (rarest == nil || b.Rate < rarest.Rate) {
			rarest = &f.breaches[k]
		}
	}
	if rarest != nil {
		return "breaks the rule that " + rarest.Sentence
	}
	return "unlikely given the rest of the row"
}

// domainGivenRest returns what the rules allow a cell, given the other cells of its row. A near rule is taken to hold.
func (s *scorer) domainGivenRest(r *row, j int) *rules.Domain {
	r.conditions = r.conditions[:0]
	for k, v := range r.result[:s.table.Columns.Width()] {
		c := cells.Condition{Mode: cells.Exact, Lo: v, Hi: v}
		if k == j || !r.shown[k] {
			c = cells.Condition{Mode: cells.Unknown}
		}
		r.conditions = append(r.conditions, c)
	}
	if s.table.Start(r.rules, &s.domains, r.conditions) != nil {
		return &rules.Domain{Blank: true, Filled: true, Lo: -math.MaxFloat64, Hi: math.MaxFloat64}
	}
	for k, source := range s.sources {
		if source.Flag && slices.Contains(source.Columns, j) {
			r.rules.Fix(len(r.conditions)+k, 1)
		}
	}
	return r.rules.Domain(j)
}

// expected returns the text of a cell that suits the rest of its row, and keeps the rules if it can.
func (s *scorer) expected(r *row, j int) (text string) {
	m := s.table.Marginals[j]
	if m.Column.Kind == table.Identifier || m.Filled() == 0 {
		return ""
	}
	d := s.domainGivenRest(r, j)
	for k, source := range s.sources {
		if slices.Contains(source.Columns, j) { // it would give the cell away
			s.hide(r, len(r.conditions)+k)
		}
	}
	s.eachLaw(s.givenRest(j), []*row{r}, func(r *row) {
		if v, ok := s.law.usual(r, d); ok && !math.IsNaN(v) && v != r.result[j] {
			text = m.Column.Format(v)
		}
	})
	return text
}
