package rules

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/ebb-sampler/ebb/internal/portable"
)

// falseAlarms is the chance, at most, that a search of independent columns finds a rule.
const falseAlarms = 1e-4

// needed returns the evidence that a rule needs as one of some candidates (Bonferroni's correction).
// Evidence is minus the logarithm of the chance that independent columns would keep the rule as well.
func needed(candidates float64) float64 { return portable.Log(max(candidates, 1) / falseAlarms) }

// evidence bounds the chance that so few of some trials break a rule, if each does so
// with some probability. It is Chernoff's bound.
func evidence(trials, seen, chance float64) float64 {
	chance = min(chance, 1-1/(trials+2))
	if !(seen < chance) || trials <= 0 {
		return 0
	}
	return float64(trials * (entropyTerm(seen, chance) + entropyTerm(1-seen, 1-chance)))
}

// entropyTerm is p·log(p/q), of which a relative entropy is the sum.
func entropyTerm(p, q float64) float64 {
	if p <= 0 {
		return 0
	}
	return float64(p * portable.Log(p/q))
}

// isNoAccident reports whether a rule breaks far less often than it would by chance.
func (f *finder) isNoAccident(c count, chance, candidates float64) bool {
	return c.rate() <= chance/10 && evidence(f.weight*float64(c.rows), c.rate(), chance) >= needed(candidates)
}

// nullRows returns the number of rows that nullTable makes: fewer past 8,192 columns, to spare memory.
func (f *finder) nullRows() int { return min(1024, max(256, sampleCells/len(f.columns))) }

// nullTable returns rows in which only the rules that compute columns hold: the other
// columns are drawn on their own. What holds there needs no rule of its own.
func (f *finder) nullTable() [][]float64 {
	null, random := make([][]float64, len(f.columns)), rand.New(rand.NewPCG(2, 2))
	var fill func(j int)
	fill = func(j int) {
		if null[j] != nil {
			return
		}
		null[j] = make([]float64, f.nullRows())
		for i := range null[j] {
			null[j][i] = math.NaN()
			if len(f.sample[j]) > 0 {
				null[j][i] = f.sample[j][random.IntN(len(f.rows))]
			}
		}
		e := f.decided[j]
		if e == nil {
			return
		}
		for _, input := range e.columns {
			fill(input)
		}
		for i := range null[j] {
			for _, input := range e.columns {
				f.row[input] = null[input][i]
			}
			// A blank input leaves the result free.
			if !slices.ContainsFunc(e.columns[:len(e.columns)-1], func(input int) bool { return f.gappy[input] && isBlank(f.row[input]) }) {
				null[j][i] = e.rule.(decider).decide(f.row)
			}
		}
	}
	for _, j := range f.usable {
		fill(j)
	}
	return null
}

// countShuffled judges the screened rows with one column's cells taken from other rows.
func (f *finder) countShuffled(e *entry, column int) (c count) {
	for k := range max(f.screen, screenRows) {
		f.loadSample(k%f.screen, e.columns)
		f.row[column] = f.sample[column][(k+1+k/f.screen)%len(f.rows)]
		c.add(e.rule.judge(f.row))
	}
	return c
}
