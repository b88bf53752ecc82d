package network

import (
	"math"

	"github.com/ebb-sampler/ebb/internal/portable"
)

// A group is a share of the rows, as a normal law with independent columns.
type group struct {
	share          float64
	detail         float64 // the height of the waves: 0 if the rows are so few that waves would memorise them, else 1
	mean, variance []float64
}

// tinyVariance keeps a constant column finite at σ = 0.
const tinyVariance = 1e-60

// A guess is what the groups alone say of one noisy row. The perceptron corrects it:
//
//	D(x) = mean + σ·doubt·F(input, chances)
//
// Mean and σ·doubt are the posterior's mean and deviation, so the target of F has
// unit size at every place and level. The input is the row in the units of the groups
// that are likely to have made it. With one group these are the scalings of Karras et al.
type guess struct {
	groups []group
	waves  waves
	sigma  float64

	in, logOdds []float64   // 1/√(variance + σ²) by group and column; a group's log density at its mean
	ownHeights  [][]float64 // of each group's waves

	offsets                  []float64 // in·(x − mean) by group and column
	chances                  []float64 // of the groups
	heights                  []float64 // of the waves
	input, mean, pull, doubt []float64 // pull is (x − mean)/σ²
}

func newGuess(h *pointsHead) *guess {
	n, dim := len(h.groups), len(h.variance)
	values := func(n int) []float64 { return make([]float64, n) }
	g := &guess{
		groups: h.groups, waves: h.waves, in: values(n * dim), logOdds: values(n), offsets: values(n * dim), chances: values(n),
		input: values(dim), mean: values(dim), pull: values(dim), doubt: values(dim), heights: values(dim * int(h.waves)),
	}
	for range n {
		g.ownHeights = append(g.ownHeights, values(len(g.heights)))
	}
	return g
}

func (g *guess) setLevel(sigma float64) {
	g.sigma = sigma
	for k, c := range g.groups {
		in := g.in[k*len(c.variance):]
		for j, v := range c.variance {
			in[j] = 1 / math.Sqrt(v+float64(sigma*sigma)+tinyVariance)
		}
		g.waves.fade(g.ownHeights[k], c, sigma)
		if len(g.groups) > 1 {
			g.logOdds[k] = logProduct(c.share, in[:len(c.variance)])
		}
	}
}

// logProduct takes one logarithm for many factors, each within 10^±100.
func logProduct(product float64, factors []float64) (sum float64) {
	for _, f := range factors {
		product *= f
		if product > 1e200 || product < 1e-200 {
			sum, product = sum+portable.Log(product), 1
		}
	}
	return sum + portable.Log(product)
}

// read makes the guess for the row x.
func (g *guess) read(x []float64) {
	g.weigh(x)
	dim, noise := len(x), float64(g.sigma*g.sigma)
	for j := range x {
		var input, mean, pull, doubt float64
		for k, chance := range g.chances {
			c, in, offset := &g.groups[k], g.in[k*dim+j], g.offsets[k*dim+j]
			own := float64(in * offset)
			input += float64(chance * offset)
			pull += float64(chance * own)
			mean += float64(chance * (c.mean[j] + float64(c.variance[j]*own)))
		}
		for k, chance := range g.chances {
			in := g.in[k*dim+j]
			apart := float64(in*g.offsets[k*dim+j]) - pull
			doubt += float64(chance * (float64(g.groups[k].variance[j]*in*in) + float64(noise*apart*apart)))
		}
		g.input[j], g.mean[j], g.pull[j], g.doubt[j] = input, mean, pull, math.Sqrt(doubt)
	}
}

// weigh finds the offsets and the chances.
func (g *guess) weigh(x []float64) {
	for k, c := range g.groups {
		in, offsets, squares := g.in[k*len(x):], g.offsets[k*len(x):], 0.0
		for j, v := range x {
			offsets[j] = in[j] * (v - c.mean[j])
			squares += float64(offsets[j] * offsets[j])
		}
		g.chances[k] = g.logOdds[k] - float64(squares/2)
	}
	portable.Softmax(g.chances, 80)
	g.blend(g.heights, g.chances)
}

// blend stores a weighted sum of the groups' heights.
func (g *guess) blend(dst, weights []float64) {
	clear(dst)
	for k, weight := range weights {
		portable.AddScaled(dst, weight, g.ownHeights[k])
	}
}

// differentiate stores in slope the derivative of the last guess along v, but for its mean.
func (g *guess) differentiate(slope *guess, v []float64) {
	dim, noise, usual := len(v), float64(g.sigma*g.sigma), 0.0
	for k, chance := range g.chances {
		slope.chances[k] = 0
		for j, along := range v {
			slope.chances[k] -= float64(g.in[k*dim+j] * g.offsets[k*dim+j] * along)
		}
		usual += float64(chance * slope.chances[k])
	}
	for k, chance := range g.chances {
		slope.chances[k] = chance * (slope.chances[k] - usual)
	}
	g.blend(slope.heights, slope.chances)
	for j, along := range v {
		var input, pull, variance float64
		for k, chance := range g.chances {
			in, offset, change := g.in[k*dim+j], g.offsets[k*dim+j], slope.chances[k]
			apart, direct := float64(in*offset)-g.pull[j], float64(chance*in*along)
			input += float64(change*offset) + direct
			pull += float64(change*apart) + float64(in*direct)
			variance += float64(change*(float64(g.groups[k].variance[j]*in*in)+float64(noise*apart*apart))) + float64(2*noise*apart*in*direct)
		}
		slope.input[j], slope.pull[j], slope.doubt[j] = input, pull, 0
		if g.doubt[j] > 0 {
			slope.doubt[j] = variance / (2 * g.doubt[j])
		}
	}
}

// features stores a row of the perceptron's inputs.
func (g *guess) features(row []float32) {
	g.ends(row)
	g.waves.expand(row, len(g.input), g.heights)
}

// ends stores the input at the start of a row of the perceptron's inputs, and
// the chances of two or more groups at its end.
func (g *guess) ends(row []float32) {
	portable.AppendAs(row[:0], g.input...)
	if n := len(g.groups); n > 1 {
		portable.AppendAs(row[:len(row)-n], g.chances...)
	}
}
