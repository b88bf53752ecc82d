package tabular

import (
	"cmp"
	"maps"
	"math"
	"math/bits"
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
	var candidates []*sum
	for k, j := range s.numbers {
		single := s.newSum(counts, anchor{}, j, 1)
		candidates = append(candidates, single)
		for _, other := range s.numbers[:k] {
			if terms > 1 && k < pairedColumns && s.columns <= 200 {
				candidates = append(candidates, s.newSum(counts, single.anchor, other, 1), s.newSum(counts, single.anchor, other, -1),
					s.newSum(counts, anchor{Columns: []int{other}, Weights: []float64{1}}, j, -1))
			}
		}
	}
	for _, j := range s.numbers[:min(len(s.numbers), 3)] {
		for _, rate := range rates {
			if terms > 1 && s.columns <= 200 && s.isPlausible(j, rate) {
				candidates = append(candidates, s.newSum(counts, anchor{}, j, rate))
			}
		}
	}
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

func (s *search) extensions(counts *tally, c *sum) (longer []*sum) {
	for _, j := range s.numbers {
		if !slices.Contains(c.Columns, j) {
			longer = append(longer, s.newSum(counts, c.anchor, j, c.Weights[0]), s.newSum(counts, c.anchor, j, -c.Weights[0]))
		}
	}
	return longer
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

// A tally counts keys, several times faster than a map would.
type tally struct {
	keys   []int64
	counts []int32
	slots  []int32 // of each key that was added
}

func newTally(keys int) *tally {
	size := 4 << bits.Len(uint(keys)-1)
	return &tally{keys: make([]int64, size), counts: make([]int32, size)}
}

func (t *tally) reset() {
	clear(t.counts)
	t.slots = t.slots[:0]
}

func (t *tally) add(key int64) {
	last := len(t.keys) - 1
	slot := int(uint64(key)*0x9e3779b97f4a7c15>>40) & last
	for t.counts[slot] > 0 && t.keys[slot] != key {
		slot = (slot + 1) & last
	}
	t.keys[slot] = key
	t.counts[slot]++
	t.slots = append(t.slots, int32(slot))
}
