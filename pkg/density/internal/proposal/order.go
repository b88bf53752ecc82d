package proposal

import (
	"math"
	"slices"

	"github.com/ebb-sampler/ebb/internal/portable"
	"github.com/ebb-sampler/ebb/internal/vector"
)

// order returns that of revealing. In a hierarchical model the others are independent given a few coordinates, the
// hubs, so those come first: the ones that govern scales, and then the ones that govern means. The rest keep the
// user's order, in which a series depends on few earlier values.
func (f *fitter) order() []int {
	order := upTo(f.y.Rows)
	f.hubs, f.scaleHubs = make([]bool, len(order)), make([]bool, len(order))
	first := func(hubs []int) {
		order = append(hubs, slices.DeleteFunc(order, func(i int) bool { return slices.Contains(hubs, i) })...)
		for _, i := range hubs {
			f.hubs[i] = true
		}
	}
	sway := f.swayOnMeans()
	least := max(3*slices.Sorted(slices.Values(sway))[(len(sway)-1)/2], slices.Max(sway)/8)
	first(slices.DeleteFunc(upTo(len(sway)), func(i int) bool { return sway[i] <= least }))
	if !f.plain {
		governors := f.governors(order)
		first(governors)
		for _, i := range governors {
			f.scaleHubs[i] = true
		}
	}
	return order
}

// swayOnMeans sums the squares of each coordinate's partial correlations.
func (f *fitter) swayOnMeans() []float64 {
	const ridge = 1e-4
	d := f.y.Rows
	sway, matrix := make([]float64, d), slices.Concat(f.correlations...)
	for i := range d {
		matrix[i*d+i] += ridge
	}
	factor, ok := portable.Cholesky(matrix, d)
	if !ok || d < 3 {
		return sway
	}
	precision := make([]float64, d*d)
	for i := range d {
		row := precision[i*d:][:d]
		row[i] = 1
		portable.SolveLower(factor, row)
		portable.SolveTransposed(factor, row)
	}
	for i := range d {
		for j := range d {
			if i != j {
				sway[i] += portable.Square(precision[i*d+j]) / (precision[i*d+i] * precision[j*d+j])
			}
		}
	}
	return sway
}

// governors returns the coordinates that explain the sizes of the others' residuals, beyond chance and beyond each other.
func (f *fitter) governors(order []int) (found []int) {
	const most = 8
	crosses, size := make([][]float64, len(order)), make([]float32, f.y.Cols)
	for at, j := range order {
		mean := f.mean(j, order[:at])
		mean.at(size, f.y)
		vector.AddScaled(size, f.y.Row(j), -1, size)
		standardise(size, size, f.weights)
		logSize(size, size)
		crosses[j], _, _ = f.correlate(size, order)
	}
	others := float64(len(order) - 1)
	least := (others + float64(6*math.Sqrt(2*others)) + 12) / f.count
	for len(found) < most {
		sway := make([]float64, len(order))
		for j, cross := range crosses {
			for i, c := range cross {
				if i != j {
					sway[i] += portable.Square(c)
				}
			}
		}
		best := slices.Index(sway, slices.Max(sway))
		if best < 0 || sway[best] <= max(least, 3*slices.Sorted(slices.Values(sway))[(len(sway)-1)/2]) || slices.Contains(found, best) {
			break
		}
		found, least = append(found, best), max(least, sway[best]/20)
		for _, cross := range crosses {
			portable.AddScaled(cross, -cross[best], f.correlations[best])
		}
	}
	return found
}
