package mixture

import (
	"errors"
	"math"
	"slices"

	"github.com/ebb-sampler/ebb/internal/kernel"
	"github.com/ebb-sampler/ebb/internal/portable"
	"github.com/ebb-sampler/ebb/pkg/diffusion"
)

// given is the components of a mixture, given y = V·x + noise. With G = V·Σ·Vᵀ + S, a component
// is reweighed by N(y; V·μ, G). A draw x from it, with a y′ of its own, becomes one from its
// posterior as x + Σ·Vᵀ·G⁻¹·(y − y′), by Matheron's rule.
type given struct {
	diffusion.Evidence
	components []component
	factors    []factor
	cumulative []float64 // of the new weights
}

// A factor is the Cholesky factor of one component's G.
type factor struct {
	lower     []float64 // only the diagonal, if G has no more
	diagonal  bool
	logWeight float64 // with the density's constant
}

// atomVariance is that of a point mass, as far as float32 can tell a value from it.
const atomVariance = 1e-13

func (c *component) isAtom() bool { return c.variances[len(c.variances)-1] == 0 }

func newGiven(components []component, e *diffusion.Evidence) *given {
	g := &given{Evidence: *e, components: components, cumulative: make([]float64, len(components))}
	m, dim := len(e.Values), len(components[0].mean)
	unit, column := make([]float64, m), make([]float64, dim)
	for k := range components {
		c := &components[k]
		f := factor{diagonal: c.axes == nil || c.isAtom(), logWeight: portable.Log(c.weight)}
		for j, s := range e.Noise {
			if f.diagonal {
				variance := c.variances[0]
				if c.isAtom() {
					variance = atomVariance
				}
				f.lower = append(f.lower, math.Sqrt(math.FMA(s, s, variance)))
				continue
			}
			clear(column)
			unit[j] = 1
			g.addGain(column, c, unit)
			unit[j] = 0
			f.lower = g.appendProjection(f.lower, column)
			f.lower[j*m+j] = math.FMA(s, s, f.lower[j*m+j]*(1+1e-13)) // rounding must not make G singular
		}
		stride := 1
		if !f.diagonal {
			f.lower, _ = portable.Cholesky(f.lower, m)
			stride = m + 1
		}
		for j := 0; j < len(f.lower); j += stride {
			f.logWeight -= portable.Log(f.lower[j])
		}
		g.factors = append(g.factors, f)
	}
	return g
}

// appendProjection appends V·x.
func (g *given) appendProjection(dst, x []float64) []float64 {
	for _, j := range g.Columns {
		dst = append(dst, x[j])
	}
	for at := 0; at < len(g.Axes); at += len(x) {
		dst = append(dst, portable.Dot(x, g.Axes[at:]))
	}
	return dst
}

// addGain adds Σ·Vᵀ·w to x.
func (g *given) addGain(x []float64, c *component, w []float64) {
	dim := len(x)
	lifted := make([]float64, dim)
	for k, j := range g.Columns {
		lifted[j] = w[k]
	}
	for k := range len(g.Axes) / dim {
		portable.AddScaled(lifted, w[k], g.Axes[k*dim:][:dim])
	}
	if c.axes == nil {
		portable.AddScaled(x, c.variances[0], lifted)
	}
	for k := range len(c.axes) / dim {
		axis := c.axes[k*dim:][:dim]
		portable.AddScaled(x, c.variances[k]*portable.Dot(axis, lifted), axis)
	}
}

// miss returns y − V·x, in the memory of dst.
func (g *given) miss(dst, x []float64) []float64 {
	dst = g.appendProjection(dst[:0], x)
	for j, y := range g.Values {
		dst[j] = y - dst[j]
	}
	return dst
}

// solve replaces x by L⁻¹·x or, with both, by G⁻¹·x.
func (f *factor) solve(x []float64, both bool) {
	if f.diagonal {
		for j, l := range f.lower {
			if x[j] /= l; both {
				x[j] /= l
			}
		}
		return
	}
	portable.SolveLower(f.lower, x)
	if both {
		portable.SolveTransposed(f.lower, x)
	}
}

// weigh takes the observed values, and finds the components' new weights.
func (g *given) weigh(values []float64) error {
	g.Values = values
	logs, miss := g.cumulative, make([]float64, len(values))
	for k := range g.components {
		c, f := &g.components[k], &g.factors[k]
		if len(f.lower) < len(values) {
			return errors.New("a covariance of the mixture is too near to singular for these known values")
		}
		f.solve(g.miss(miss, c.mean), false)
		logs[k] = math.FMA(-0.5, portable.Dot(miss, miss), f.logWeight)
		for j := 0; j < len(miss) && g.Noise[j] == 0 && c.isAtom(); j++ {
			if math.Abs(miss[j]) > 10*(1+math.Abs(values[j])) {
				logs[k] = math.Inf(-1)
			}
		}
	}
	top, total := slices.Max(logs), 0.0
	if math.IsInf(top, 0) {
		return errors.New("no point of the mixture has the known values")
	}
	for k, log := range logs {
		total += portable.Exp(log - top)
		g.cumulative[k] = total
	}
	return nil
}

// A drawer makes draws for one goroutine.
type drawer struct {
	*given
	row, miss []float64
	normals   []float32
}

func (g *given) newDrawer() *drawer {
	dim, m := len(g.components[0].mean), len(g.Values)
	return &drawer{g, make([]float64, dim), make([]float64, m), make([]float32, 2*dim)}
}

// draw returns one attempt at a row, whatever the ranges. It is valid until the next.
func (d *drawer) draw(seed, row uint64, attempt uint32) []float64 {
	var words [2]uint32
	kernel.Bits(words[:], len(words), kernel.Key{Seed: seed, Purpose: kernel.Resample, Step: attempt}, row)
	kernel.Normal(d.normals, len(d.normals), kernel.Key{Seed: seed, Purpose: kernel.Observe, Step: attempt}, row)
	k, dim := pick(d.cumulative, words[:]), len(d.row)
	copy(d.row, d.components[k].mean)
	d.components[k].addNoise(d.row, 1, d.normals[:dim])
	d.condition(d.row, k, d.normals[dim:], d.miss)
	return d.row
}

// condition moves x by Matheron's rule. The normals make the noise of its own observation, if there are any.
func (g *given) condition(x []float64, k int, normals []float32, scratch []float64) {
	miss := g.miss(scratch, x)
	for j := range min(len(miss), len(normals)) {
		miss[j] = math.FMA(g.Noise[j], float64(normals[j]), miss[j])
	}
	g.factors[k].solve(miss, true)
	g.addGain(x, &g.components[k], miss)
}

func (g *given) storeMean(dst []float64) {
	x, miss := make([]float64, len(dst)), make([]float64, len(g.Values))
	before, total := 0.0, g.cumulative[len(g.cumulative)-1]
	for k, upTo := range g.cumulative {
		copy(x, g.components[k].mean)
		g.condition(x, k, nil, miss)
		portable.AddScaled(dst, (upTo-before)/total, x)
		before = upTo
	}
}
