package tabular

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/ebb-sampler/ebb/internal/portable"
)

const (
	maxSums, maxOffsets = 5, 16
	maxSumTerms         = 6
	pairedColumns       = 12 // every sum and difference of two of these is tried
	// leastGain is the log likelihood, for each row, that a sum must add.
	leastGain = 0.03
)

// A sum is a candidate for an anchor with offsets: some columns, each added or taken away.
type sum struct {
	anchor
	logShares []float32 // for each row: of the rows at its offset, or −∞ if that is a rare one
	pairs     int       // of rows that have the same common offset
}

// sums finds the sums of other cells from which the column often differs by the very same
// amounts: a payment that is the bill, or a total that is its parts and one of a few fees.
func (s *search) sums(fits []anchor, terms int) (found []anchor) {
	explained := s.explained(fits)
	gain := func(c *sum) (total float64) {
		for k, logShare := range c.logShares {
			if more := logShare - explained[k]; more > 0 {
				total += float64(more)
			}
		}
		return total / float64(len(explained))
	}
	best := func(candidates []*sum) (top *sum, most float64) {
		for _, c := range candidates {
			if g := gain(c) - float64(float64(len(c.Columns))*leastGain/8); g > most {
				top, most = c, g
			}
		}
		return top, most
	}
	counts := newTally(len(s.some))
	candidates := s.candidates(counts, terms > 1 && s.columns <= 200)
	for len(found) < maxSums {
		top, most := best(candidates)
		for top != nil && most >= leastGain/2 && len(top.Columns) < terms {
			longer, more := best(s.extensions(counts, top))
			if more <= most {
				break
			}
			top, most = longer, more
		}
		if most < leastGain {
			break
		}
		for k, logShare := range top.logShares {
			explained[k] = max(explained[k], logShare+1)
		}
		s.setOffsets(&top.anchor)
		if len(top.Offsets) > 0 {
			s.setScale(&top.anchor)
			found = append(found, top.anchor)
		}
	}
	return found
}

// explained returns, for each row, about the log chance of its cell without any sum.
func (s *search) explained(fits []anchor) []float32 {
	const margin = 0.5 // for what the network will add
	logChances, distances := make([]float32, len(s.some)), []float64(nil)
	if len(fits) > 0 {
		distances = s.distances(&fits[0])
	}
	usual := 0.0
	if distances != nil {
		usual = median(distances) + 1e-4
	}
	for k, i := range s.some {
		from, to := s.curve.Span(s.row(int(i))[s.column])
		density := 1.0
		if distances != nil {
			density = max(1, usual/math.Pi/(portable.Square(distances[k])+portable.Square(usual)))
		}
		logChances[k] = float32(min(portable.QuickLog(density*(to-from)/s.curve.Cells()), -0.5) + margin)
	}
	return logChances
}

// noOffset stands for that of a row that has none.
const noOffset = math.MinInt64

// offset returns how far a row's cell is from an anchor, in steps of its grid.
func (s *search) offset(a *anchor, i int32) int64 {
	row := s.row(int(i))
	distance := row[s.column] - a.value(row)
	if steps := distance / s.curve.Step; math.Abs(steps) < 1<<53 {
		return int64(math.Ceil(steps - 0.5 - 1e-4))
	} else if distance == 0 {
		return 0
	}
	return noOffset
}

// newSum returns a sum with one more term.
func (s *search) newSum(counts *tally, base anchor, j int, weight float64) *sum {
	c := &sum{anchor: anchor{Columns: append(slices.Clip(base.Columns), j), Weights: append(slices.Clip(base.Weights), weight)}}
	counts.reset()
	for _, i := range s.some {
		counts.add(s.offset(&c.anchor, i))
	}
	least, n := int32(max(5, len(s.some)/200)), float64(len(s.some))
	for k, slot := range counts.slots {
		if count := counts.counts[slot]; count >= least && counts.keys[slot] != noOffset {
			if c.logShares == nil {
				c.logShares = slices.Repeat([]float32{never}, len(s.some))
			}
			c.pairs += int(count)
			c.logShares[k] = float32(portable.QuickLog((float64(count) - float64(1.5*math.Sqrt(float64(count)))) / n)) // less what chance may have added
		}
	}
	return c
}

// setOffsets keeps the commonest offsets that enough subjects share.
func (s *search) setOffsets(a *anchor) {
	rows := map[int64][]int32{}
	for _, i := range s.some {
		offset := s.offset(a, i)
		rows[offset] = append(rows[offset], i)
	}
	delete(rows, noOffset)
	commonest := slices.SortedFunc(maps.Keys(rows), func(x, y int64) int { return cmp.Or(len(rows[y])-len(rows[x]), cmp.Compare(x, y)) })
	subjects := s.newCounter(append([]int{s.column}, a.Columns...)...)
	for _, offset := range commonest[:min(len(commonest), maxOffsets)] {
		subjects.Reset()
		for _, i := range rows[offset] {
			subjects.Add(int(s.source[i]))
		}
		if subjects.Enough() && len(rows[offset]) >= max(5, len(s.some)/400) {
			a.Offsets = append(a.Offsets, float64(offset)*s.curve.Step)
		}
	}
}
