package infer

import (
	"math"
	"slices"

	"github.com/ebb-sampler/ebb/internal/lazy"
	"github.com/ebb-sampler/ebb/internal/lexicon"
	"github.com/ebb-sampler/ebb/internal/portable"
)

// amountName ends in a word for what is counted or summed.
var amountName = lazy.Regexp(`(^| )(amount|revenues?|sales|turnover|income|profit|assets|liabilities|debt|budget|costs?|price|` +
	`balance|gdp|population|market cap|volume|bytes|views|usd|eur|gbp|jpy)$`)

// areAmounts reports whether numbers as long as those of telephones and accounts
// measure something. They do if they are round. Otherwise they must seldom recur, and have
// the first digits of amounts, or the name of one.
func (n numbers) areAmounts(name string, header lexicon.Header) bool {
	values := n.distinct[slices.Index(n.distinct, n.low):]
	round := countFunc(values, func(v float64) bool { return math.Mod(v, 10_000) == 0 })
	switch {
	case header.Role == lexicon.Person || header.Role == lexicon.Handler:
		return false
	case 10*round >= 9*len(values):
		return true
	case 4*n.repeats >= n.cells:
		return false
	}
	return amountName().MatchString(lexicon.Words(name)) || followBenford(values)
}

// followBenford reports whether the logarithms of some numbers have even fractions, as
// those of amounts that differ by large factors do. Keys that are issued evenly are 0.27
// from that in Kuiper's distance. Telephones of many countries leave out first digits.
func followBenford(values []float64) bool {
	const furthest, leastValues = 0.16, 40
	fractions, starts := make([]float64, len(values)), map[int]bool{}
	for i, v := range values {
		for v >= 100 {
			v /= 10
		}
		fractions[i], starts[int(v)] = portable.Log(v/10)/math.Ln10, true
	}
	slices.Sort(fractions)
	n := float64(len(values))
	var above, below, expected float64
	for i, f := range fractions {
		above, below = max(above, float64(i+1)/n-f), max(below, f-float64(i)/n)
	}
	for start := 10.0; start < 100; start++ {
		expected += 1 - portable.Pow(1-portable.Log1p(1/start)/math.Ln10, n)
	}
	return n >= leastValues && above+below < furthest && float64(len(starts)) > 0.85*expected
}
