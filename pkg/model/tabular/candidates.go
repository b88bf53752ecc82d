package tabular

import (
	"math"
	"slices"
)

// candidates returns the sums that a search starts from: single columns, and with more their pairs and rates.
func (s *search) candidates(counts *tally, more bool) (all []*sum) {
	var singles []*sum
	for k, j := range s.numbers {
		single := s.newSum(counts, anchor{}, j, 1)
		all = append(all, single)
		for i := 0; more && i < k && k < pairedColumns; i++ {
			other := s.numbers[i]
			pairs := []*sum{s.newSum(counts, single.anchor, other, 1), s.newSum(counts, single.anchor, other, -1), s.newSum(counts, singles[i].anchor, j, -1)}
			all = append(all, slices.DeleteFunc(pairs, func(p *sum) bool { return s.shuffles(single, p) || s.shuffles(singles[i], p) })...)
		}
		singles = append(singles, single)
	}
	for _, j := range s.numbers[:min(len(s.numbers), 3)] {
		for _, rate := range rates {
			if more && s.isPlausible(j, rate) {
				all = append(all, s.newSum(counts, anchor{}, j, rate))
			}
		}
	}
	return all
}

// rates are the factors that taxes, tips and discounts tend to have.
var rates = []float64{
	0.01, 0.02, 0.03, 0.04, 0.05, 0.06, 0.07, 0.075, 0.08, 0.09, 0.1, 0.12, 0.125, 0.15, 0.16, 0.17, 0.18, 0.19, 0.2, 0.21, 0.22, 0.23, 0.24, 0.25,
	0.3, 0.35, 0.4, 0.5, 0.6, 0.7, 0.75, 0.8, 0.85, 0.9, 0.95, 1.05, 1.07, 1.1, 1.19, 1.2, 1.21, 1.25, 1.5, 2, 3, 4, 5, 10, 12,
}

// isPlausible reports whether the column is within a factor of two of a rate times column j, in a tenth of the rows.
func (s *search) isPlausible(j int, rate float64) bool {
	near, rows := 0, s.some[:min(len(s.some), 200)]
	for _, i := range rows {
		if ratio := s.row(int(i))[s.column] / (rate * s.row(int(i))[j]); ratio > 0.5 && ratio < 2 {
			near++
		}
	}
	return 10*near >= len(rows)
}

// extensions returns the sums with one more term.
func (s *search) extensions(counts *tally, c *sum) (longer []*sum) {
	for _, j := range s.numbers {
		if !slices.Contains(c.Columns, j) {
			longer = append(longer, s.newSum(counts, c.anchor, j, c.Weights[0]), s.newSum(counts, c.anchor, j, -c.Weights[0]))
		}
	}
	return slices.DeleteFunc(longer, func(l *sum) bool { return s.shuffles(c, l) })
}

// shuffles reports whether a longer sum brings no more rows together than c does, by a term of few steps such as an age.
// That only deals the same rows out to other offsets, and some of them then seem better explained.
func (s *search) shuffles(c, longer *sum) bool {
	const fewSteps = 128
	term := slices.IndexFunc(longer.Columns, func(j int) bool { return !slices.Contains(c.Columns, j) })
	lo, hi, _ := s.table.Marginals[longer.Columns[term]].Range()
	return longer.pairs <= c.pairs && math.Abs(longer.Weights[term])*(hi-lo) <= fewSteps*s.curve.Step
}
