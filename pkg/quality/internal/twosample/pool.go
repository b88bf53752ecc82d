// Package twosample tests whether two sets of rows follow one law: column by
// column, pair by pair, and with a classifier.
//
// Nothing that prepares a test looks at which set a row is in. So if the law is
// the same, dealing the rows out again gives the exact law of each statistic.
package twosample

import (
	"math"
	"math/rand/v2"
)

// A Pool is the rows of A followed by those of B.
type Pool struct {
	Sizes    [2]int
	Features []Feature
	// Units are rows that depend on each other, such as those of one subject, and
	// are dealt together. Each row is in one, and each lies within one set.
	Units [][]int32
	// Pairs, if not nil, says which pairs of features are tested.
	Pairs func(j, k int) bool
	// Tries is the number of pools that together may raise as many false alarms as one, if above 1.
	Tries int
}

func (p *Pool) rows() int { return p.Sizes[0] + p.Sizes[1] }

// side returns 0 for a row of A, and 1 for a row of B.
func (p *Pool) side(row int32) int { return min(int(row)/p.Sizes[0], 1) }

// smaller is the side whose rows are counted. The other has the rest.
func (p *Pool) smaller() int {
	if p.Sizes[0] < p.Sizes[1] {
		return 0
	}
	return 1
}

// hand returns the rows of the smaller side, in order: the true ones for deal 0,
// and for any other, random units with about as many rows.
func (p *Pool) hand(deal int, seed uint64) []int32 {
	side, taken := p.smaller(), make([]bool, p.rows())
	if deal > 0 {
		wanted := p.Sizes[side]
		for _, u := range rand.New(rand.NewPCG(seed, uint64(deal))).Perm(len(p.Units)) {
			if 2*wanted < len(p.Units[u]) && wanted < p.Sizes[side] {
				break
			}
			for _, i := range p.Units[u] {
				taken[i] = true
			}
			wanted -= len(p.Units[u])
		}
	}
	hand := make([]int32, 0, p.Sizes[side])
	for i := range int32(p.rows()) {
		if taken[i] || deal == 0 && p.side(i) == side {
			hand = append(hand, i)
		}
	}
	return hand
}

// A contrast compares how many rows of a hand, and of the whole pool, fall in some cells.
type contrast struct {
	hand, all int
	xLogX     []float64 // by count
}

func xLogXTable(n int) []float64 {
	table := make([]float64, n+1)
	for k := 1; k <= n; k++ {
		table[k] = float64(k) * math.Log(float64(k))
	}
	return table
}

// purity is the log likelihood of a cell's split between the hand and the rest.
func (c contrast) purity(hand, all int) float64 {
	return c.xLogX[hand] + c.xLogX[all-hand] - c.xLogX[all]
}

// g returns the likelihood-ratio statistic of a table of cells.
func (c contrast) g(hand, all []int) float64 {
	sum := -c.purity(c.hand, c.all)
	for k, n := range all {
		sum += c.purity(hand[k], n)
	}
	return max(2*sum, 0)
}

// shares returns the part of the hand, and of the rest, that a cell holds.
func (c contrast) shares(hand, all int) [2]float64 {
	return [2]float64{float64(hand) / float64(c.hand), float64(all-hand) / float64(max(c.all-c.hand, 1))}
}

// variation returns the total variation between the hand and the rest.
func (c contrast) variation(hand, all []int) float64 {
	sum := 0.0
	for k, n := range all {
		shares := c.shares(hand[k], n)
		sum += math.Abs(shares[0]-shares[1]) / 2
	}
	return sum
}
