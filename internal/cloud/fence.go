package cloud

import (
	"math"
	"slices"
)

// fenceFor says where the fence of n rows stands: at factor times their k-th
// greatest distance from the centre. Usually that is twice the fifth. A normal law
// does not reach it, a heavy tail loses two or three rows, and a row inside weighs
// no more in a variance than the next four. Among few rows it stands further from a
// higher rank, so as not to cut into their bulk.
func fenceFor(least, n int) (k int, factor float64) {
	k = min(least, 1+n/4)
	return k, 2 * max(1, float64(min(least, 5))/float64(k))
}

// inliers returns the rows within the fence.
func (c Cloud) inliers(rows []int, least int) []int {
	k, factor := fenceFor(least, len(rows))
	centre, ones := make([]float64, c.Dim), slices.Repeat([]float64{1}, c.Dim)
	c.eachColumn(rows, func(j int, column []float64) { centre[j] = winsorisedMean(column, k) })
	distances := make([]float64, len(rows))
	for at, i := range rows {
		distances[at] = distance(c.Row(i), centre, ones)
	}
	fence := factor * greatest(distances, k, identity)
	var kept []int
	for at, i := range rows {
		if distances[at] <= fence {
			kept = append(kept, i)
		}
	}
	return kept
}

// pullIn moves each cell beyond its column's fence onto it. Such a cell can hide
// in a row that is not far, if its column is narrow.
func (c Cloud) pullIn(rows []int, least int) {
	k, factor := fenceFor(least, len(rows))
	c.eachColumn(rows, func(j int, column []float64) {
		centre := winsorisedMean(column, k)
		fence := float64(factor * greatest(column, k, func(v float64) float64 { return math.Abs(v - centre) }))
		for at, v := range column {
			if math.Abs(v-centre) > fence {
				c.Row(rows[at])[j] = centre + math.Copysign(fence, v-centre)
			}
		}
	})
}

// eachColumn calls use with a copy of each column of some rows.
func (c Cloud) eachColumn(rows []int, use func(j int, column []float64)) {
	const together = 8 // a line of the cache
	n := len(rows)
	columns := make([]float64, min(together, c.Dim)*n)
	for from := 0; from < c.Dim; from += together {
		end := min(from+together, c.Dim)
		for at, i := range rows {
			for j, v := range c.Row(i)[from:end] {
				columns[j*n+at] = v
			}
		}
		for j := range end - from {
			use(from+j, columns[j*n:][:n])
		}
	}
}

// winsorisedMean counts the values beyond the k-th from each end as that value.
func winsorisedMean(values []float64, k int) float64 {
	lo, hi := -greatest(values, k, func(v float64) float64 { return -v }), greatest(values, k, identity)
	sum := 0.0
	for _, v := range values {
		sum += min(max(v, lo), hi) - lo
	}
	return lo + sum/float64(len(values))
}

func identity(v float64) float64 { return v }

// greatest returns the k-th greatest key of the values.
func greatest(values []float64, k int, key func(float64) float64) float64 {
	top, floor := make([]float64, 0, 2*k), math.Inf(-1)
	prune := func() {
		slices.Sort(top)
		top = slices.Delete(top, 0, len(top)-k)
		floor = top[0]
	}
	for _, v := range values {
		if key(v) > floor {
			top = append(top, key(v))
		}
		if len(top) == 2*k {
			prune()
		}
	}
	prune()
	return floor
}
