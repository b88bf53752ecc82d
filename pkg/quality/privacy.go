package quality

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/ebb-sampler/ebb/internal/parallel"
	"github.com/ebb-sampler/ebb/pkg/quality/internal/nearest"
)

const (
	// A near copy is within a radius that only nearShare of real rows come within, and at most widestRadius.
	nearShare    = 0.02
	widestRadius = 0.1
	radii        = 3 // each a tenth of the last
	// A leak is bad if it is twice what real rows score and at least leastLeak of the
	// rows, or if it is grossLeak more than they score.
	leastLeak = 0.01
	grossLeak = 0.1
)

// Privacy says how much of A's rows shows in B's. Each range comes from holding
// A's own rows against A's other subjects.
type Privacy struct {
	Subjects int `json:"subjects"` // of A

	CopiesRange Range `json:"copies_range"`
	// Near is the share of rows that have the levels and blanks of a real row, and
	// numbers that are each under NearRadius of a deviation from its. Copies count.
	Near       Share   `json:"near_copies"`
	NearRadius float64 `json:"near_radius"`

	// Rare has the set of columns that gives most away, and then each identifier.
	Rare []Rare `json:"rare"`
}

// checkPrivacy fills in p, and returns the leaks.
func (s *study) checkPrivacy(ctx context.Context, p *Privacy) (leaks []Fault) {
	if p.Subjects = len(s.members); p.Subjects == 0 {
		p.Subjects = s.Sizes[0]
	}
	distances := s.nearestDistances(ctx)
	// The least number above 0 is the radius of exact copies.
	exact := s.within(distances, math.SmallestNonzeroFloat64)
	p.CopiesRange = against(rate{s.Copies, s.independent(s.Sizes)[1]}, exact[0], 1).Range

	radius := widestRadius
	if apart := slices.DeleteFunc(slices.Sorted(slices.Values(distances[0])), func(d float64) bool { return d == 0 }); len(apart) > 0 {
		radius = apart[int(nearShare*float64(len(apart)))] * (1 - 1e-9) // under it, however a gap was rounded
	}
	var near [2]rate
	for k := range radii {
		rates := s.within(distances, radius)
		share := against(rates[1], rates[0], radii)
		if k == 0 || share.Excess && evidence(rates[0], rates[1]) > evidence(near[0], near[1]) {
			near, p.Near, p.NearRadius = rates, share, radius
		}
		radius /= 10
	}
	// A database has narrow tables, most of whose real rows match another subject's. Only rare cells tell anything there.
	p.Near.Excess = p.Near.Excess && (s.scope.Parts == 0 || near[0].share < 0.5)
	p.Rare, leaks = s.rareCombinations(ctx)
	copied := func(what string) Fault { return leak(CopyFault, []string{}, near, 0, what) }
	switch {
	case !p.Near.Excess:
		return leaks
	case exact[1].share >= 0.9*near[1].share:
		return slices.Insert(leaks, 0, copied("are copies of real rows"))
	case near[1].share >= 0.9 || len(leaks) > 0 && leaks[0].Size < (near[1].share-near[0].share)/2:
		return slices.Insert(leaks, 0, copied("are near copies of real rows"))
	}
	return append(leaks, copied("are near copies of real rows")) // the columns that come back say more
}

func leak(kind FaultKind, columns []string, rates [2]rate, least float64, what string) Fault {
	excess := rates[1].share - rates[0].share
	return Fault{
		Kind: kind, Columns: columns, Size: excess, Bad: excess >= max(rates[0].share, least) || excess >= grossLeak,
		Text: fmt.Sprintf("%s %s, against %s of real rows that are held out", Percent(rates[1].share), what, Percent(rates[0].share)),
	}
}

// heldOut returns the rates of some chosen rows of A and of B that match a row of A.
// A's rows match each other in pairs, so they are worth half as much.
func (s *study) heldOut(counts [2]int) [2]rate {
	rates := [2]rate{s.rate(0, counts[0]), s.rate(1, counts[1])}
	rates[0].rows /= 2
	return rates
}

func (s *study) within(distances [2][]float64, radius float64) [2]rate {
	var counts [2]int
	for side := range distances {
		for _, d := range distances[side] {
			if d < radius {
				counts[side]++
			}
		}
	}
	return s.heldOut(counts)
}

// nearestDistances returns how far each chosen row is from any row of A that is
// of another subject, up to widestRadius.
func (s *study) nearestDistances(ctx context.Context) (distances [2][]float64) {
	// Columns of many values come first, as they rule out the most rows.
	columns := slices.Clone(s.matched)
	slices.SortStableFunc(columns, byVariety)
	tree := nearest.New(s.Sizes[0], len(columns), func(row, axis int) float64 { return columns[axis].standardised(0, row) })
	for side, rows := range s.rows {
		distances[side] = make([]float64, len(rows))
		parallel.Chunks(len(rows), 512, func(first, end int) {
			point := make([]float64, len(columns))
			for k := first; k < end && ctx.Err() == nil; k++ {
				for axis, c := range columns {
					point[axis] = c.standardised(side, rows[k])
				}
				distances[side][k] = tree.Distance(point, widestRadius, func(row int) bool {
					return side == 0 && s.subject(0, row) == s.subject(0, rows[k])
				})
			}
		})
	}
	return distances
}

// standardised returns a number in A's deviations, a level's index, or something far from both for a blank.
func (c *column) standardised(side, row int) float64 {
	const far = 1e100
	switch v := c.at(side, row); {
	case c.isCategory():
		return v
	case math.IsNaN(v):
		return -2 * far
	case c.Deviation[0] == 0:
		return min(max(v-c.Mean[0], -far), far)
	default:
		return min(max((v-c.Mean[0])/c.Deviation[0], -far), far)
	}
}
