package wasserstein

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat"
)

// FloorRange returns where m's Matched would fall, about 19 times in 20, if the
// second cloud followed the law of the first, a.
//
// More floors would each cost as much as the distance. So their scatter, in
// proportion, comes from small parts of a. It does not grow with their size.
func FloorRange(ctx context.Context, a Cloud, m Measurement, o Options) ([2]float64, error) {
	const repeats, rows, width = 16, 200, 2.1
	pool := o.order(rand.New(rand.NewPCG(o.Seed, 1)), a.Rows)
	pool = pool[:min(len(pool), 4*repeats*rows)]
	n := min(m.FloorRows[1], rows, Limit(a.Dim)/8)
	random, floors := rand.New(rand.NewPCG(o.Seed, 2)), make([]float64, repeats)
	for k := range floors {
		parts := o.shuffle(random, pool)
		var err error
		if floors[k], err = Distance(ctx, a.pick(parts[:n]), a.pick(parts[len(parts)-n:]), o.p()); err != nil {
			return [2]float64{}, err
		}
	}
	mean, deviation := stat.MeanStdDev(floors, nil)
	if m.Floor == 0 || mean == 0 {
		return [2]float64{0, max(m.Floor, slices.Max(floors))}, nil
	}
	factor := math.Exp(width * math.Sqrt2 * deviation / mean) // the floor is one draw, and the distance another
	return [2]float64{m.Floor / factor, m.Floor * factor}, nil
}

// order returns the points of the first cloud at random, those of a group together.
func (o Options) order(random *rand.Rand, rows int) []int {
	if o.Groups == nil {
		return random.Perm(rows)
	}
	sizes := make([]int, slices.Max(o.Groups)+1)
	for _, group := range o.Groups[:rows] {
		sizes[group]++
	}
	next, start, order := make([]int, len(sizes)), 0, make([]int, rows)
	for _, group := range random.Perm(len(sizes)) {
		next[group], start = start, start+sizes[group]
	}
	for i, group := range o.Groups[:rows] {
		order[next[group]] = i
		next[group]++
	}
	return order
}

// shuffle reorders some points of the first cloud, and keeps those of a group together.
func (o Options) shuffle(random *rand.Rand, points []int) []int {
	if o.Groups == nil {
		random.Shuffle(len(points), func(i, k int) { points[i], points[k] = points[k], points[i] })
		return points
	}
	places := map[int32]int{}
	for _, i := range points {
		places[o.Groups[i]] = random.Int()
	}
	slices.SortFunc(points, func(i, k int) int { return cmp.Or(cmp.Compare(places[o.Groups[i]], places[o.Groups[k]]), i-k) })
	return points
}
