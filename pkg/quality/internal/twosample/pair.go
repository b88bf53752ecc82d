package twosample

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/ebb-sampler/ebb/internal/parallel"
)

const (
	maxClasses    = 16
	testedPairs   = 64
	screenedPairs = 20_000
	screenRows    = 2000
)

// A grid counts rows by the classes of two features.
type grid [maxClasses * maxClasses]int

func (g *grid) margins() (m [2][maxClasses]int) {
	for cell, n := range g {
		m[0][cell/maxClasses] += n
		m[1][cell%maxClasses] += n
	}
	return m
}

// correlation returns Fisher's z of the correlation between the classes' numbers.
func (g *grid) correlation() float64 {
	var n, x, y, xx, yy, xy float64
	for cell, count := range g {
		if count > 0 {
			w, u, v := float64(count), float64(cell/maxClasses), float64(cell%maxClasses)
			n, x, y, xx, yy, xy = n+w, x+w*u, y+w*v, xx+w*u*u, yy+w*v*v, xy+w*u*v
		}
	}
	spread := (n*xx - x*x) * (n*yy - y*y)
	if spread <= 0 {
		return 0
	}
	return math.Atanh(0.95 * (n*xy - x*y) / math.Sqrt(spread))
}

// A pairTest looks at how two features vary together.
type pairTest struct {
	cells []uint8 // of each row
	all   grid
}

func (p *Pool) newPairTest(features [2]int) *pairTest {
	t := &pairTest{cells: make([]uint8, p.rows())}
	for i := range t.cells {
		t.cells[i] = p.Features[features[0]].classes[i]*maxClasses + p.Features[features[1]].classes[i]
		t.all[t.cells[i]]++
	}
	return t
}

// measure has one statistic for the gap in correlation, and one for what the
// grid shows beyond its margins.
func (t *pairTest) measure(c contrast, hand []int32) measurement {
	var counts, rest grid
	for _, i := range hand {
		counts[t.cells[i]]++
	}
	for cell, n := range t.all {
		rest[cell] = n - counts[cell]
	}
	m, all := counts.margins(), t.all.margins()
	beyond := c.g(counts[:], t.all[:]) - c.g(m[0][:], all[0][:]) - c.g(m[1][:], all[1][:])
	gap := math.Abs(counts.correlation()-rest.correlation()) * math.Sqrt(float64(c.hand)*float64(c.all-c.hand)/float64(c.all))
	return measurement{[2]float64{gap, math.Sqrt(max(beyond, 0))}, c.variation(counts[:], t.all[:])}
}

// closestPairs returns the pairs of features that depend most on each other in
// the pool. A pair that is independent there can hardly differ between the sets.
func (p *Pool) closestPairs(seed uint64, xLogX []float64) [][2]int {
	var pairs [][2]int
	for j, f := range p.Features {
		for k, g := range p.Features[:j] {
			if !f.Derived && !g.Derived && (p.Pairs == nil || p.Pairs(k, j)) {
				pairs = append(pairs, [2]int{k, j})
			}
		}
	}
	if len(pairs) <= testedPairs {
		return pairs
	}
	random := rand.New(rand.NewPCG(seed, 0))
	order := random.Perm(len(pairs))[:min(len(pairs), screenedPairs)]
	rows := random.Perm(p.rows())[:min(p.rows(), screenRows)]
	slices.Sort(rows)
	information := make([]float64, len(pairs))
	parallel.Each(len(order), func(k int) {
		var counts grid
		x, y := p.Features[pairs[order[k]][0]].classes, p.Features[pairs[order[k]][1]].classes
		for _, i := range rows {
			counts[x[i]*maxClasses+y[i]]++
		}
		// Each cell that is in use adds a half by chance.
		term := func(counts []int) (sum float64) {
			for _, n := range counts {
				sum += xLogX[n] - float64(min(n, 1))/2
			}
			return sum
		}
		m := counts.margins()
		information[order[k]] = term(counts[:]) - term(m[0][:]) - term(m[1][:])
	})
	slices.SortStableFunc(order, func(k, l int) int { return cmp.Compare(information[l], information[k]) })
	closest := make([][2]int, testedPairs)
	for k := range closest {
		closest[k] = pairs[order[k]]
	}
	return closest
}
