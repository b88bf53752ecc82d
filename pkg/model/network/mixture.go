package network

import (
	"github.com/ebb-sampler/ebb/internal/kernel"
	"github.com/ebb-sampler/ebb/internal/vector"
)

const (
	// A network's outputs move a prior of so many components, so far apart and of
	// this variance, whose weights make it very nearly N(0, 1).
	components, componentGap, componentVariance = 6, 0.85, 0.4
	// No component's variance is under this share of the posterior's under N(0, 1).
	sharpest = 0.01
	// The logarithm of a variance moves by less than this, so no output overflows it.
	widestSwing = 24

	// A number's inputs are its mean, its variance, and bumps this far apart.
	bumps, bumpGap = 10, 0.48
	numberFeatures = 2 + bumps
)

// A mixture does the arithmetic of a block's numbers. A cell is one number of one
// row. The network gives each cell a prior Σ wₖ·N(μₖ, sₖ²), and the cell is seen as
// x with noise of variance σ². Matrices have a row for each component k and a
// column for each cell.
type mixture struct {
	x, noise, ones []float32
	mean, spread   []float32 // the cell's posterior mean and variance under N(0, 1)
	bounds         []bound

	logit, centre   kernel.Matrix // log w up to a constant, and μ
	learnt, squared kernel.Matrix // the network's part of s², and s²
	swing           kernel.Matrix // how far the logarithm of that part has moved, from −1 to 1
	seen            fit           // to x
	root            kernel.Matrix
	a, b            []float32
}

// A fit says how each component explains an observation y, which has the density
// N(μ, t) under it: its share of the posterior, and the derivatives of its log
// density by μ and (twice that) by t.
type fit struct{ share, slope, curve kernel.Matrix }

// observe takes the numbers of a transposed block.
func (m *mixture) observe(numbers []number, x kernel.Matrix, variance []float32) {
	cells := len(numbers) * x.Cols
	for _, s := range []*[]float32{&m.x, &m.noise, &m.mean, &m.spread, &m.a, &m.b} {
		vector.Resize(s, cells)
	}
	if len(m.ones) != cells {
		vector.Fill(vector.Resize(&m.ones, cells), 1)
	}
	m.bounds = m.bounds[:0]
	if cells == 0 {
		return
	}
	for i, v := range variance {
		m.a[i] = 1 / (1 + v)
	}
	for j, n := range numbers {
		copy(m.x[j*x.Cols:], x.Row(n.Offset))
		copy(m.noise[j*x.Cols:], variance)
		copy(m.a[j*x.Cols:], m.a[:x.Cols])
	}
	kernel.Mul(m.mean, m.x, m.a)
	kernel.Mul(m.spread, m.noise, m.a)
}

// features stores, for each cell, its posterior mean and variance, and the
// posterior mean of bumps along the line, which let the first layer bend.
func (m *mixture) features(dst kernel.Matrix) {
	dst = kernel.Dense(dst.Data, numberFeatures, len(m.x))
	copy(dst.Row(0), m.mean)
	copy(dst.Row(1), m.spread)
	const width = 0.6 * bumpGap
	vector.AddScaled(m.a, m.spread, width*width, m.ones)
	kernel.InverseRoot(m.a, m.a)
	kernel.Combine(m.b, vector.Term(width, m.a))
	for k := range bumps {
		bump := dst.Row(2 + k)
		vector.AddScaled(bump, m.mean, bumpGap*float32(bumps-1-2*k)/2, m.ones)
		kernel.Mul(bump, bump, m.a)
		kernel.Mul(bump, bump, bump)
		vector.Scale(bump, -0.5)
		kernel.Exp(bump, bump)
		kernel.Mul(bump, bump, m.b)
		vector.AddScaled(bump, bump, 1e-9, m.ones) // keeps slow denormals out of the products
	}
}

// infer reads the priors from the network's outputs, which it changes and keeps.
func (m *mixture) infer(outputs kernel.Matrix) {
	cells := len(m.x)
	all := kernel.Dense(outputs.Data, 3*components, cells)
	m.logit, m.centre, m.learnt = all.Slice(0, components), all.Slice(components, 2*components), all.Slice(2*components, 3*components)
	m.squared.Resize(components, cells)
	m.swing.Resize(components, cells)
	kernel.Combine(vector.Flat(m.swing), vector.Term(1.0/widestSwing, vector.Flat(m.learnt)))
	kernel.Tanh(vector.Flat(m.swing), vector.Flat(m.swing))
	kernel.Combine(vector.Flat(m.learnt), vector.Term(widestSwing, vector.Flat(m.swing)))
	kernel.Exp(vector.Flat(m.learnt), vector.Flat(m.learnt))
	vector.Scale(vector.Flat(m.learnt), componentVariance)
	kernel.Combine(m.a, vector.Term(sharpest, m.spread), vector.Term(1e-6, m.ones))
	for k := range components {
		centre := componentGap * float32(2*k+1-components) / 2
		vector.AddScaled(m.centre.Row(k), m.centre.Row(k), centre, m.ones)
		vector.AddScaled(m.logit.Row(k), m.logit.Row(k), -centre*centre/(2*(1-componentVariance)), m.ones)
		kernel.Add(m.squared.Row(k), m.learnt.Row(k), m.a)
	}
	m.explain()
	for _, b := range m.bounds {
		m.confine(b)
	}
}

// explain fits the observations.
func (m *mixture) explain() {
	f, y := &m.seen, m.x
	for _, matrix := range []*kernel.Matrix{&f.share, &f.slope, &f.curve, &m.root} {
		matrix.Resize(components, len(y))
	}
	for k := range components {
		root, slope, curve := m.root.Row(k), f.slope.Row(k), f.curve.Row(k)
		kernel.Add(root, m.squared.Row(k), m.noise)
		kernel.InverseRoot(root, root)
		vector.AddScaled(slope, y, -1, m.centre.Row(k))
		kernel.Mul(slope, slope, root)
		kernel.Mul(curve, slope, slope)
		vector.AddScaled(f.share.Row(k), m.logit.Row(k), -0.5, curve)
		kernel.Mul(slope, slope, root)
	}
	kernel.SoftmaxColumns(f.share)
	kernel.Mul(vector.Flat(f.share), vector.Flat(f.share), vector.Flat(m.root))
	total := m.sum(f.share)
	kernel.Mul(total, total, total)
	kernel.InverseRoot(total, total)
	for k := range components {
		kernel.Mul(f.share.Row(k), f.share.Row(k), total)
	}
}

// sum returns the sum over the components, in scratch space.
func (m *mixture) sum(terms kernel.Matrix) []float32 {
	copy(m.a, terms.Row(0))
	for k := 1; k < terms.Rows; k++ {
		kernel.Add(m.a, m.a, terms.Row(k))
	}
	return m.a
}

// posteriorMeans returns Σ shareₖ·(μₖ + sₖ²·slopeₖ) for each cell, in scratch space.
func (m *mixture) posteriorMeans() []float32 {
	terms := vector.Flat(m.root)
	kernel.Mul(terms, vector.Flat(m.squared), vector.Flat(m.seen.slope))
	kernel.Add(terms, terms, vector.Flat(m.centre))
	kernel.Mul(terms, terms, vector.Flat(m.seen.share))
	means := m.sum(m.root)
	for _, b := range m.bounds {
		means[b.cell] = min(max(means[b.cell], float32(b.lo)), float32(b.hi))
	}
	return means
}

// component returns the posterior of a cell under component k alone, with no bound.
func (m *mixture) component(k, cell int) (mean, variance float64) {
	at := k*len(m.x) + cell
	centre, squared, noise := float64(m.centre.Data[at]), float64(m.squared.Data[at]), float64(m.noise[cell])
	gain := squared / (squared + noise)
	return centre + float64(gain*(float64(m.x[cell])-centre)), gain * noise
}
