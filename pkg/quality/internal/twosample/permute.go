package twosample

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/ebb-sampler/ebb/internal/parallel"
)

const (
	deals      = 200 // the true one included
	firstDeals = 25  // after which a family that has already lost is given up
	columnRank = 2   // the true deal must be among so many of the highest: 1% by chance
	pairRank   = 1   // 0.5% by chance
	// leastDeviation keeps a statistic that hardly varies from drowning the others.
	// All are on the scale of a standard normal.
	leastDeviation = 0.4
)

type measurement struct {
	statistics [2]float64
	variation  float64
}

type test interface {
	measure(c contrast, hand []int32) measurement
}

// A Difference is one that chance does not explain.
type Difference struct {
	Features []int
	// Size is the share of B's rows that would have to change: the total variation, less chance's.
	Size   float64
	Region Region // of one feature
}

// Differences returns the features and the pairs that differ. Where the law is
// the same, it returns any at all 1.5% of the time.
func (p *Pool) Differences(ctx context.Context, seed uint64) (columns, pairs []Difference) {
	d := &dealer{Pool: p, seed: seed, xLogX: xLogXTable(p.rows())}
	var tests []test
	for j := range p.Features {
		tests = append(tests, columnTest{&p.Features[j]})
	}
	for _, found := range d.run(ctx, tests, columnRank) {
		t, hand := columnTest{&p.Features[found.test]}, p.hand(0, seed)
		region, _ := t.scan(d.contrast(hand), t.count(hand))
		if p.smaller() == 1 {
			slices.Reverse(region.Shares[:])
		}
		columns = append(columns, Difference{[]int{found.test}, max(found.size, math.Abs(region.Shares[0]-region.Shares[1])), region})
	}
	closest := p.closestPairs(seed, d.xLogX)
	tests = nil
	for _, features := range closest {
		tests = append(tests, p.newPairTest(features))
	}
	for _, found := range d.run(ctx, tests, pairRank) {
		pairs = append(pairs, Difference{Features: closest[found.test][:], Size: found.size})
	}
	return columns, pairs
}

type dealer struct {
	*Pool
	seed  uint64
	xLogX []float64
}

func (d *dealer) contrast(hand []int32) contrast { return contrast{len(hand), d.rows(), d.xLogX} }

type finding struct {
	test int
	size float64
}

// run holds each test against the highest score of the whole family in each
// deal (Westfall and Young, 1993), so that many tests raise no more false alarms than one.
func (d *dealer) run(ctx context.Context, tests []test, rank int) (found []finding) {
	var table [][]measurement // by deal and test
	var scores []float64
	var bar float64
	for _, total := range []int{firstDeals, deals} {
		done := len(table)
		table = append(table, make([][]measurement, total-done)...)
		parallel.Each(total-done, func(k int) {
			hand := d.hand(done+k, d.seed)
			for j := 0; j < len(tests) && ctx.Err() == nil; j++ {
				table[done+k] = append(table[done+k], tests[j].measure(d.contrast(hand), hand))
			}
		})
		if len(tests) == 0 || ctx.Err() != nil {
			return nil
		}
		var highest []float64
		scores, highest = standardise(table)
		slices.Sort(highest[1:])
		if bar = highest[total-rank]; total == deals {
			bar += d.margin(highest[1:])
		}
		if highest[0] <= bar {
			return nil
		}
	}
	for j, score := range scores {
		if score > bar {
			found = append(found, finding{j, beyondChance(table, j)})
		}
	}
	return found
}

// margin returns how much higher a score must be, to be rarer by the number of tries. The
// highest of many scores follows Gumbel's law, whose tail falls by e with each step of its scale.
func (d *dealer) margin(highest []float64) float64 {
	return stat.StdDev(highest, nil) * math.Sqrt(6) / math.Pi * math.Log(float64(max(d.Tries, 1)))
}

// beyondChance returns the true deal's total variation in a test, less a high one of the
// other deals. Noise adds to a real gap as a side of a right triangle does to the other.
func beyondChance(table [][]measurement, j int) float64 {
	squares := make([]float64, len(table))
	for k, deal := range table {
		squares[k] = deal[j].variation * deal[j].variation
	}
	slices.Sort(squares[1:])
	// What so few rows can show at all is not small, so the scatter of the noise sets a least size.
	usual, high := squares[len(squares)/2], squares[len(squares)*9/10]
	return max(math.Sqrt(max(squares[0]-high, 0)), 2*(math.Sqrt(high)-math.Sqrt(usual)))
}

// standardise puts each statistic in its deviations from its mean over the deals.
// It returns the true deal's score in each test, and each deal's highest score.
func standardise(table [][]measurement) (scores, highest []float64) {
	scores, highest = make([]float64, len(table[0])), make([]float64, len(table))
	values := make([]float64, len(table))
	for j := range scores {
		for s := range table[0][j].statistics {
			for k, deal := range table {
				values[k] = deal[j].statistics[s]
			}
			mean, deviation := stat.MeanStdDev(values, nil)
			score := func(k int) float64 { return (values[k] - mean) / max(deviation, leastDeviation) }
			scores[j] = max(scores[j], score(0))
			for k := range highest {
				highest[k] = max(highest[k], score(k))
			}
		}
	}
	return scores, highest
}
