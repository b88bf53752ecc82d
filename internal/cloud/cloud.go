// Package cloud finds the coarse shape of a cloud of points: the rows that lie far
// from all others, the groups whose places or sizes differ widely, and the axes
// along which it is long.
//
// Its results are the same bits on every processor.
package cloud

import (
	"math"
	"slices"

	"github.com/ebb-sampler/ebb/internal/lists"
)

// A Cloud is a row-major block of points.
type Cloud struct {
	Values []float64
	Dim    int
}

// Row returns point i, in the cloud's memory.
func (c Cloud) Row(i int) []float64 { return c.Values[i*c.Dim:][:c.Dim] }

// A Survey is a cloud made safe to summarise.
type Survey struct {
	// Cloud has the rows that were kept, in their order.
	Cloud
	// Groups lists the rows of each group. They are all the rows of Cloud.
	Groups [][]int
	// SetAside lists, rising, the rows of the original that were left out.
	SetAside []int
	// PulledIn is the number of cells that were moved to a fence.
	PulledIn int
}

// Survey divides the cloud into groups of at least so many rows, and removes the
// extremes that fewer rows than that share. With 1 it removes nothing.
func (c Cloud) Survey(least int) Survey {
	all := lists.UpTo[int](len(c.Values) / c.Dim)
	fenced := Cloud{slices.Clone(c.Values), c.Dim}
	kept := fenced.inliers(all, least)
	if len(kept) < least {
		kept = all
	}
	fenced.pullIn(kept, least)
	kept, groups := fenced.fenceGroups(kept, least)

	s := Survey{Cloud: Cloud{fenced.Values[:0], c.Dim}, Groups: groups}
	place := slices.Repeat([]int{-1}, len(all))
	for k, i := range kept {
		for j, v := range fenced.Row(i) {
			if v != c.Row(i)[j] {
				s.PulledIn++
			}
		}
		place[i], s.Values = k, append(s.Values, fenced.Row(i)...)
	}
	for _, rows := range groups {
		for k, i := range rows {
			rows[k] = place[i]
		}
	}
	s.SetAside = slices.DeleteFunc(all, func(i int) bool { return place[i] >= 0 })
	return s
}

// fenceGroups divides the rows, and gives each group fences of its own: a row
// between two groups is within the fence of the whole, and far from both.
func (c Cloud) fenceGroups(rows []int, least int) (kept []int, groups [][]int) {
	groups = c.partition(rows, least)
	if len(groups) == 1 {
		return rows, [][]int{slices.Clone(rows)}
	}
	for _, group := range groups {
		kept = append(kept, c.inliers(group, least)...)
	}
	slices.Sort(kept)
	if least <= len(kept) && len(kept) < len(rows) {
		rows, groups = kept, c.partition(slices.Clone(kept), least)
	}
	for _, group := range groups {
		c.pullIn(group, least)
	}
	return rows, groups
}

// Moments returns the mean and variance of each column over some rows.
func (c Cloud) Moments(rows []int) (mean, variance []float64) {
	t := newTally(c.Dim)
	for _, i := range rows {
		t.add(c.Row(i))
	}
	for j := range t.squares {
		t.squares[j] /= t.n
	}
	return t.mean, t.squares
}

// A tally sums rows by Welford's updates, which leave a constant column exact.
type tally struct {
	n             float64
	mean, squares []float64
}

func newTally(dim int) *tally {
	return &tally{mean: make([]float64, dim), squares: make([]float64, dim)}
}

func (t *tally) add(row []float64) {
	t.n++
	share := 1 / t.n
	for j, v := range row {
		d := v - t.mean[j]
		t.mean[j] += float64(d * share)
		t.squares[j] += float64(d * (v - t.mean[j]))
	}
}

// distance returns that between two points, with each column times its weight.
func distance(x, y, weights []float64) float64 {
	sum := 0.0
	for j, v := range x {
		d := (v - y[j]) * weights[j]
		sum += float64(d * d)
	}
	return math.Sqrt(sum)
}
