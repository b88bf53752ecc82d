package transport

import (
	"cmp"
	"math"
	"slices"

	"github.com/ebb-sampler/ebb/internal/lists"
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
	power  Power
}

func (c *cloud) len() int { return len(c.mass) }

func (c *cloud) at(i int) []float64 { return c.points[i*c.dim : (i+1)*c.dim] }

// newCloud gives each row the same mass, and merges equal rows. It also returns the rows of each point.
func newCloud(rows []float64, dim int, each int64, power Power) (c *cloud, members [][]int) {
	type point struct {
		x    []float64
		rows []int
	}
	var points []point
	sorted := sortedRows(rows, dim)
	for k, i := range sorted {
		if x, n := rows[i*dim:][:dim], len(points); n > 0 && slices.Equal(points[n-1].x, x) {
			points[n-1].rows = points[n-1].rows[:len(points[n-1].rows)+1]
		} else {
			points = append(points, point{x, sorted[k : k+1]})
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
	c = &cloud{dim: dim, points: make([]float64, 0, len(points)*dim), power: power}
	for _, p := range points {
		c.points, c.mass, members = append(c.points, p.x...), append(c.mass, each*int64(len(p.rows))), append(members, p.rows)
	}
	return c, members
}

// sortedRows returns the numbers of the rows, in their lexicographic order.
func sortedRows(rows []float64, dim int) []int {
	order := lists.UpTo[int](len(rows) / dim)
	slices.SortFunc(order, func(i, k int) int { return cmp.Or(slices.Compare(rows[i*dim:][:dim], rows[k*dim:][:dim]), i-k) })
	return order
}

// coarser returns the centres of mass of c's groups.
func (c *cloud) coarser() *cloud {
	n := (c.len() + groupSize - 1) / groupSize
	coarse := &cloud{dim: c.dim, points: make([]float64, n*c.dim), mass: make([]int64, n), power: c.power}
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

// centre returns the centre of mass.
func (c *cloud) centre() []float64 {
	for c.len() > 1 {
		c = c.coarser()
	}
	return c.points
}

// seenFrom returns c with the origin moved to a point.
func (c *cloud) seenFrom(origin []float64) *cloud {
	moved := &cloud{dim: c.dim, points: make([]float64, len(c.points)), mass: c.mass, power: c.power}
	for i, x := range c.points {
		moved.points[i] = x - origin[i%c.dim]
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
