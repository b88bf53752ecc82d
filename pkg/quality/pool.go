package quality

import (
	"cmp"
	"math"
	"slices"

	"github.com/ebb-sampler/ebb/internal/lists"
	"github.com/ebb-sampler/ebb/internal/parallel"
	"github.com/ebb-sampler/ebb/internal/splitmix"
	"github.com/ebb-sampler/ebb/pkg/quality/internal/twosample"
	"github.com/ebb-sampler/ebb/pkg/table"
)

const (
	maxGaps       = 6  // features that are the gap between two columns
	maxGapColumns = 64 // that are searched for those
)

// A pool is the chosen rows of both sides, ready for the two-sample tests.
type pool struct {
	twosample.Pool
	sources [][]int // of each feature: its column, or the two whose gap it is
	heldOut []bool  // from the classifier
}

func (s *study) newPool() *pool {
	p := &pool{Pool: twosample.Pool{Sizes: [2]int{len(s.rows[0]), len(s.rows[1])}, Tries: max(s.scope.Parts, 1)}}
	if s.scope.Learnt != nil {
		// B also has the chance of the rows that were learnt, which dealing cannot show. With a fifth held
		// out, that adds up to a quarter to a variance, and would raise false alarms about fourfold.
		p.Tries *= 4
	}
	p.Pairs = func(k, l int) bool { return s.scope.spans(p.sources[k][0], p.sources[l][0]) }
	for _, j := range s.columns {
		p.sources = append(p.sources, []int{j})
	}
	p.sources = append(p.sources, s.closeColumns()...)
	p.Features = make([]twosample.Feature, len(p.sources))
	parallel.Each(len(p.sources), func(k int) {
		source := p.sources[k]
		cells := s.cells(source[0])
		if c := s.matched[source[0]]; c.isCategory() {
			p.Features[k] = twosample.Levels(cells, len(c.Levels))
			return
		}
		if len(source) == 2 {
			for i, v := range s.cells(source[1]) {
				cells[i] -= v
			}
		}
		p.Features[k] = twosample.Numbers(cells)
		p.Features[k].Derived = len(source) == 2
	})
	s.group(p)
	return p
}

// cells returns a column's chosen cells: A's, then B's.
func (s *study) cells(j int) []float64 {
	cells := make([]float64, 0, len(s.rows[0])+len(s.rows[1]))
	for side, rows := range s.rows {
		for _, i := range rows {
			cells = append(cells, s.At(side, i, j))
		}
	}
	return cells
}

// closeColumns returns pairs of numbers that differ far less than either varies,
// as the start and end of a trip do. Bins of each are too coarse to show their gap.
func (s *study) closeColumns() [][]int {
	const rows, nearness = 300, 0.25
	var columns []int
	var cells [][]float64
	for _, j := range s.columns {
		if !s.matched[j].isCategory() && len(columns) < maxGapColumns {
			columns, cells = append(columns, j), append(cells, lists.Evenly(s.cells(j), rows, func(v float64) float64 { return v }))
		}
	}
	ratios := map[[2]int]float64{}
	var pairs [][]int
	for k, j := range columns {
		spread := quartileRange(slices.Clone(cells[k]))
		for l, earlier := range columns[:k] {
			gaps := slices.Clone(cells[k])
			for i, v := range cells[l] {
				gaps[i] -= v
			}
			ratio := quartileRange(gaps) / spread
			if ratio < nearness && (s.Columns[j].Kind == table.Date) == (s.Columns[earlier].Kind == table.Date) {
				pairs, ratios[[2]int{j, earlier}] = append(pairs, []int{j, earlier}), ratio
			}
		}
	}
	slices.SortStableFunc(pairs, func(p, q []int) int { return cmp.Compare(ratios[[2]int(p)], ratios[[2]int(q)]) })
	return pairs[:min(len(pairs), maxGaps)]
}

// quartileRange reorders x, and leaves out its blanks.
func quartileRange(x []float64) float64 {
	if x = slices.DeleteFunc(x, math.IsNaN); len(x) == 0 {
		return math.NaN()
	}
	slices.Sort(x)
	return x[3*len(x)/4] - x[len(x)/4]
}

// unit returns a key that a row shares with those of its subject, or else with its duplicates.
func (s *study) unit(side, row int) uint64 {
	if h := s.hashes[side][row]; s.subjects[side] == nil && s.duplicates[h] {
		return h
	}
	return splitmix.Mix(uint64(s.subject(side, row))<<1 + uint64(side) + 1)
}

// half puts a unit in half 0 or 1. Duplicates on both sides are in the same one,
// so that the classifier is never tested on a row that it has learnt.
func (s *study) half(unit uint64) uint64 { return splitmix.Mix(unit+s.seed) & 1 }

// group sets the pool's units, and holds half of them out.
func (s *study) group(p *pool) {
	for side, rows := range s.rows {
		units := map[uint64]int{}
		for _, i := range rows {
			key := s.unit(side, i)
			if _, ok := units[key]; !ok {
				units[key], p.Units = len(p.Units), append(p.Units, nil)
			}
			p.Units[units[key]] = append(p.Units[units[key]], int32(len(p.heldOut)))
			p.heldOut = append(p.heldOut, s.half(key) == 0)
		}
	}
}

// findDuplicates returns the hashes of rows that recur though their cells are too
// rare to meet by chance. A row that makes up much of a side is not one of them,
// but a value of the law.
func (s *study) findDuplicates() map[uint64]bool {
	var hashes []uint64
	counts := map[uint64]int{}
	for side, rows := range s.rows {
		for _, i := range rows {
			hashes = append(hashes, s.hashes[side][i])
			counts[s.hashes[side][i]]++
		}
	}
	if len(counts) == len(hashes) {
		return nil
	}
	n := float64(len(hashes))
	expected := slices.Repeat([]float64{n}, len(hashes)) // rows like each, were the columns independent
	for _, j := range s.columns[:min(len(s.columns), maxGapColumns)] {
		cells, frequency := s.cells(j), map[uint64]float64{}
		for _, v := range cells {
			frequency[hashCell(v)] += 1 / n
		}
		for i, v := range cells {
			expected[i] *= frequency[hashCell(v)]
		}
	}
	most := max(8, min(len(s.rows[0]), len(s.rows[1]))/50)
	duplicates := map[uint64]bool{}
	for i, h := range hashes {
		if counts[h] > 1 && counts[h] <= most && expected[i] < 0.02*float64(counts[h]) {
			duplicates[h] = true
		}
	}
	return duplicates
}
