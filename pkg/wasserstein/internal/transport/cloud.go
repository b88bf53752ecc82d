package transport

import (
	"cmp"
	"math"
	"slices"
)

const (
	leafSize  = 16 // points that are priced together, and pruned by one box
	groupSize = 4  // points that become one in the next coarser cloud
)

// A cloud is a set of weighted points in the order of a k-d tree, so that
// points that are near in the list are near in space.
type cloud struct {
	dim    int
	points []float64 // row-major
	mass   []int64
}

func (c *cloud) len() int { return len(c.mass) }

func (c *cloud) at(i int) []float64 { return c.points[i*c.dim : (i+1)*c.dim] }

// newCloud gives each row the same mass, and merges equal rows.
func newCloud(rows []float64, dim int, each int64) *cloud {
	type point struct {
		x    []float64
		mass int64
	}
	var points []point
	for _, x := range slices.SortedFunc(slices.Chunk(rows, dim), slices.Compare) {
		if n := len(points); n > 0 && slices.Equal(points[n-1].x, x) {
			points[n-1].mass += each
		} else {
			points = append(points, point{x, each})
		}
	}
	var order func([]point)
	order = func(points []point) {
		if len(points) <= 2 {
			return
		}
		axis, widest := 0, 0.0
		for k := range dim {
			var sum, squares float64
			for _, p := range points {
				d := p.x[k] - points[0].x[k]
				sum, squares = sum+d, squares+float64(d*d)
			}
			if spread := squares - sum*sum/float64(len(points)); spread > widest {
				axis, widest = k, spread
			}
		}
		slices.SortFunc(points, func(p, q point) int { return cmp.Compare(p.x[axis], q.x[axis]) })
		half := 1 // a power of two, so that no leaf or group straddles a cut
		for 3*half < len(points) {
			half *= 2
		}
		order(points[:half])
		order(points[half:])
	}
	order(points)
	c := &cloud{dim: dim, points: make([]float64, 0, len(points)*dim)}
	for _, p := range points {
		c.points, c.mass = append(c.points, p.x...), append(c.mass, p.mass)
	}
	return c
}

// coarser returns the centres of mass of c's groups.
func (c *cloud) coarser() *cloud {
	n := (c.len() + groupSize - 1) / groupSize
	coarse := &cloud{dim: c.dim, points: make([]float64, n*c.dim), mass: make([]int64, n)}
	for i, mass := range c.mass {
		g := i / groupSize
		coarse.mass[g] += mass
		share, centre := float64(mass)/float64(coarse.mass[g]), coarse.at(g)
		for k, x := range c.at(i) {
			centre[k] += float64(share * (x - centre[k]))
		}
	}
	return coarse
}

// centred returns c with its centre of mass at the origin. Moving a cloud does
// not change which plan is best.
func (c *cloud) centred() *cloud {
	centre := c
	for centre.len() > 1 {
		centre = centre.coarser()
	}
	moved := &cloud{dim: c.dim, points: make([]float64, len(c.points)), mass: c.mass}
	for i, x := range c.points {
		moved.points[i] = x - centre.points[i%c.dim]
	}
	return moved
}

// radius returns the distance from the origin to the farthest point.
func (c *cloud) radius() float64 {
	origin, farthest := make([]float64, c.dim), 0.0
	for i := range c.len() {
		farthest = max(farthest, squaredDistance(origin, c.at(i)))
	}
	return math.Sqrt(farthest)
}

func squaredDistance(x, y []float64) float64 {
	var sum float64
	for k, y := range y[:len(x)] {
		d := x[k] - y
		sum += float64(d * d)
	}
	return sum
}
