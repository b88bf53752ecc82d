package kernel

// These kernels evaluate Gaussian mixtures. Points are columns, so that vectors
// run across points and are full in any dimension.

// Components describes K Gaussians in d dimensions by their log densities:
// Offsets[k] + Σⱼ factor·(xⱼ − Means[k·d+j])².
type Components struct {
	Means, Offsets []float32
	Factors        []float32 // one for each component, or for each of its axes
}

// A columnWork is the work of one call of a kernel in this file.
type columnWork struct {
	cols, count, dim   int
	perComponent       []float32 // count × cols
	perAxis            []float32 // dim × cols, or count·dim × cols
	first, second, own []float32 // coefficients; own has one for each component
}

// Spherical stores in row k of dst the log density of component k at each column
// of x. Both are dense. Taking differences first keeps narrow components accurate.
func (c *Components) Spherical(dst, x Matrix) {
	w := newColumnWork(&dst, &x, x.Rows)
	require(len(c.Means) == w.count*w.dim && len(c.Factors) == w.count && len(c.Offsets) == w.count)
	w.first, w.second, w.own = c.Means, c.Factors, c.Offsets
	spherical(&w)
}

// OnAxes is like Spherical for components with a factor for each axis. Row k·d+j
// of y holds the points' coordinates on axis j of component k.
func (c *Components) OnAxes(dst, y Matrix) {
	w := newColumnWork(&dst, &y, y.Rows/dst.Rows)
	require(y.Rows == w.count*w.dim && len(c.Means) == y.Rows && len(c.Factors) == y.Rows && len(c.Offsets) == w.count)
	w.first, w.second, w.own = c.Means, c.Factors, c.Offsets
	onAxes(&w)
}

// Shrink replaces each row i = k·d+j of y by (gains[i]·y + intercepts[i]) times
// row k of weights. Both matrices are dense.
func Shrink(y, weights Matrix, gains, intercepts []float32) {
	w := newColumnWork(&weights, &y, y.Rows/weights.Rows)
	require(y.Rows == w.count*w.dim && len(gains) == y.Rows && len(intercepts) == y.Rows)
	w.first, w.second = gains, intercepts
	shrink(&w)
}

func newColumnWork(perComponent, perAxis *Matrix, dim int) columnWork {
	count, cols := perComponent.Rows, perComponent.Cols
	require(count > 0 && dim > 0 && perComponent.Stride == cols && perAxis.Stride == cols &&
		perComponent.is(count, cols) && perAxis.is(perAxis.Rows, cols))
	return columnWork{cols: cols, count: count, dim: dim, perComponent: perComponent.Data, perAxis: perAxis.Data}
}

func sphericalGo(w *columnWork) {
	for k := range w.count {
		sums := w.perComponent[k*w.cols:][:w.cols]
		clear(sums)
		for j, mean := range w.first[k*w.dim:][:w.dim] {
			for n, x := range w.perAxis[j*w.cols:][:w.cols] {
				sums[n] = fma(mean-x, mean-x, sums[n])
			}
		}
		for n, sum := range sums {
			sums[n] = fma(sum, w.second[k], w.own[k])
		}
	}
}

func onAxesGo(w *columnWork) {
	for k := range w.count {
		for n := range w.cols {
			sum := w.own[k]
			for i := k * w.dim; i < (k+1)*w.dim; i++ {
				d := w.first[i] - w.perAxis[i*w.cols+n]
				sum = fma(d*w.second[i], d, sum)
			}
			w.perComponent[k*w.cols+n] = sum
		}
	}
}

func shrinkGo(w *columnWork) {
	for i, gain := range w.first {
		y := w.perAxis[i*w.cols:]
		for n, weight := range w.perComponent[i/w.dim*w.cols:][:w.cols] {
			y[n] = fma(y[n], gain, w.second[i]) * weight
		}
	}
}
