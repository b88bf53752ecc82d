package quality

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/ebb-sampler/ebb/internal/lists"
	"github.com/ebb-sampler/ebb/pkg/quality/internal/twosample"
)

// alarmingAUC is how many deviations above a half the classifier must score: 0.1% by chance.
const alarmingAUC = 3.1

// checkLaw returns the ways in which B's rows are spread otherwise than A's.
func (s *study) checkLaw(ctx context.Context, j *Judgement) []Fault {
	p := s.newPool()
	faults := s.repeats()
	columns, pairs := p.Differences(ctx, s.seed)
	atFault := map[int]bool{}
	for _, d := range columns { // those of one column come first
		source := p.sources[d.Features[0]]
		if len(source) == 1 || !atFault[source[0]] && !atFault[source[1]] {
			faults = append(faults, s.columnFault(p, d))
			atFault[source[0]] = atFault[source[0]] || len(source) == 1 && d.Size >= tolerance
		}
	}
	for _, d := range pairs {
		if x, y := p.sources[d.Features[0]][0], p.sources[d.Features[1]][0]; !atFault[x] && !atFault[y] {
			names := s.names(x, y)
			faults = append(faults, difference(PairFault, names, d.Size, List(names)+" do not vary together as in real rows"))
		}
	}
	d := p.Detect(ctx, p.heldOut)
	j.Detection, j.DetectionRange = d.AUC, Range{max(0.5-2*d.Deviation, 0), min(0.5+2*d.Deviation, 1)}
	if d.AUC > 0.5+math.Sqrt(alarmingAUC*alarmingAUC+2*math.Log(float64(p.Tries)))*d.Deviation {
		names := s.names(p.telling(d.Gains)...)
		faults = append(faults, difference(JointFault, names, d.Size, "a classifier tells them from real rows, mostly by "+List(names)))
	}
	return faults
}

func difference(kind FaultKind, columns []string, size float64, text string) Fault {
	return Fault{Kind: kind, Columns: columns, Size: size, Bad: size >= tolerance, Text: text}
}

func (s *study) columnFault(p *pool, d twosample.Difference) Fault {
	source, feature := p.sources[d.Features[0]], &p.Features[d.Features[0]]
	kind, subject := ColumnFault, quote(s.Columns[source[0]].Name)
	if len(source) == 2 {
		kind, subject = PairFault, subject+" minus "+quote(s.Columns[source[1]].Name)
	}
	return difference(kind, s.names(source...), d.Size, fmt.Sprintf("%s is %s in %s of rows, against %s of real ones",
		subject, s.spellRegion(s.matched[source[0]], feature, d.Region), Percent(d.Region.Shares[1]), Percent(d.Region.Shares[0])))
}

// telling returns the few columns that the classifier gained most from.
func (p *pool) telling(gains []float64) (columns []int) {
	order := lists.Order(len(gains), func(k, l int) int { return cmp.Compare(gains[l], gains[k]) })
	for _, k := range order {
		for _, j := range p.sources[k] {
			if len(columns) < 3 && gains[k] >= gains[order[0]]/3 && !slices.Contains(columns, j) {
				columns = append(columns, j)
			}
		}
	}
	return columns
}

// repeats finds a collapse onto some rows, which the other tests take for duplicates and count once.
func (s *study) repeats() []Fault {
	n, random := min(len(s.rows[0]), len(s.rows[1])), rand.New(rand.NewPCG(s.seed, 3))
	var distinct [2]float64
	variance := 0.0
	for side, rows := range s.rows {
		seen := map[uint64]bool{}
		for _, k := range choose(random, len(rows), n) {
			seen[s.hashes[side][rows[k]]] = true
		}
		distinct[side] = float64(len(seen))
		variance += distinct[side] * max(float64(n)/s.worth[side], 1)
	}
	if distinct[0]-distinct[1] < 3.5*math.Sqrt(variance) {
		return nil
	}
	return []Fault{difference(RepeatFault, []string{}, (distinct[0]-distinct[1])/float64(n),
		fmt.Sprintf("the rows repeat, with %.0f distinct among %d where real ones have %.0f", distinct[1], n, distinct[0]))}
}
