package quality

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/ebb-sampler/ebb/internal/columns/numbering"
	"github.com/ebb-sampler/ebb/internal/columns/privacy"
)

const (
	maxScatterRows = 3000 // in a panel
	maxDots        = 600  // about
)

// A Scatter is two columns together, ready to draw: twice from real rows, and once from B's.
type Scatter struct {
	Scales [2]Scale
	// Panels are two halves of A that share no subject, and then B. If A was held
	// out, they are the rows that were learnt, then A, and then B.
	Panels [3]Panel
}

// A Panel is random rows, in groups of neighbours. Each group has enough subjects. Blanks among
// numbers are left out, and so are pairs of levels that few subjects have.
type Panel struct {
	Rows int
	Dots []Dot
}

// A Dot is the mean of a group: a number or the bin of a level, on each scale.
type Dot struct {
	At    [2]float64
	Share float64 // of the panel's rows
}

// Scatter returns that of Columns[j] and Columns[k].
func (f *Figures) Scatter(j, k int) Scatter {
	s := Scatter{Scales: [2]Scale{f.scale(f.matched[j], false), f.scale(f.matched[k], false)}}
	random := rand.New(rand.NewPCG(0, 5))
	some := func(rows int) []int { return choose(random, rows, maxScatterRows) }
	if learnt := f.scope.Learnt; learnt != nil {
		s.Panels[0], s.Panels[1] = learnt.panel(&s.Scales, 0, some(learnt.Sizes[0])), f.panel(&s.Scales, 0, some(f.Sizes[0]))
	} else {
		var members [][]int32
		if groups := f.censuses[0]().Groups(); groups != nil {
			members = numbering.Members(groups)
		}
		half := min(f.Sizes[0]/2, maxScatterRows)
		for p, rows := range f.split(random, members, [2]int{half, half}) {
			s.Panels[p] = f.panel(&s.Scales, 0, rows)
		}
	}
	s.Panels[2] = f.panel(&s.Scales, 1, some(f.Sizes[1]))
	return s
}

// A point is a row, and its place on two scales.
type point struct {
	row int
	at  [2]float64
}

// A grouper cuts points into groups of neighbours.
type grouper struct {
	Panel
	scales  *[2]Scale
	counter *privacy.Counter
}

func (f *Figures) panel(scales *[2]Scale, side int, rows []int) Panel {
	var columns [2]*column
	var place [2]func(int) float64
	for axis := range scales {
		columns[axis] = f.matched[slices.IndexFunc(f.matched, func(c *column) bool { return c.Name == scales[axis].Column.Name })]
		place[axis] = scales[axis].placer(columns[axis], side)
	}
	byLevels := map[[2]float64][]point{}
	var keys [][2]float64
	for _, i := range rows {
		p := point{i, [2]float64{place[0](i), place[1](i)}}
		if math.IsNaN(p.at[0]) || math.IsNaN(p.at[1]) {
			continue
		}
		key := p.at
		for axis := range key {
			if !columns[axis].isCategory() {
				key[axis] = 0
			}
		}
		if byLevels[key] = append(byLevels[key], p); len(byLevels[key]) == 1 {
			keys = append(keys, key)
		}
	}
	g := grouper{Panel{Rows: len(rows)}, scales, f.counter(side, columns[:]...)}
	for _, key := range keys {
		if g.enough(byLevels[key]) {
			g.divide(byLevels[key])
		}
	}
	return g.Panel
}

func (g *grouper) enough(points []point) bool {
	g.counter.Reset()
	for k := 0; k < len(points) && !g.counter.Enough(); k++ {
		g.counter.Add(points[k].row)
	}
	return g.counter.Enough()
}

// divide cuts points in two across their longer side, for as long as both parts have enough subjects.
func (g *grouper) divide(points []point) {
	along := func(axis int) func(p, q point) int {
		return func(p, q point) int { return cmp.Compare(p.at[axis], q.at[axis]) }
	}
	var length [2]float64
	for axis, s := range g.scales {
		if !s.IsLevels() {
			length[axis] = (slices.MaxFunc(points, along(axis)).at[axis] - slices.MinFunc(points, along(axis)).at[axis]) / (s.High - s.Low)
		}
	}
	axes := []int{0, 1}
	if length[1] > length[0] {
		slices.Reverse(axes)
	}
	for _, axis := range axes {
		slices.SortStableFunc(points, along(axis))
		for _, cut := range g.cuts(points, axis) {
			if g.enough(points[:cut]) && g.enough(points[cut:]) {
				g.divide(points[:cut])
				g.divide(points[cut:])
				return
			}
		}
	}
	dot := Dot{Share: float64(len(points)) / float64(g.Rows)}
	for _, p := range points {
		dot.At[0] += p.at[0] / float64(len(points))
		dot.At[1] += p.at[1] / float64(len(points))
	}
	g.Dots = append(g.Dots, dot)
}

// cuts returns two places between unequal values of sorted points. The first leaves the least
// variance (Otsu's method), so that a group seldom spans a gap. The second is the most even.
func (g *grouper) cuts(points []point, axis int) []int {
	n, fewest := len(points), max(g.Rows/maxDots, privacy.DefaultMinSubjects)
	mean, sum, most, best, even := 0.0, 0.0, 0.0, 0, 0
	for _, p := range points {
		mean += p.at[axis] / float64(n)
	}
	for k := 1; k <= n-fewest; k++ {
		if sum += points[k-1].at[axis] - mean; k < fewest || points[k-1].at[axis] == points[k].at[axis] {
			continue
		}
		if between := math.Abs(sum) / math.Sqrt(float64(k*(n-k))); between > most {
			most, best = between, k
		}
		if k*(n-k) > even*(n-even) {
			even = k
		}
	}
	return []int{best, even}
}
