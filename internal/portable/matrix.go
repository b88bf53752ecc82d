package portable

import (
	"cmp"
	"math"
	"slices"
)

// Dot returns the sum of x[i]·y[i], in order.
func Dot(x, y []float64) float64 {
	sum := 0.0
	for i, v := range x {
		sum = math.FMA(v, y[i], sum)
	}
	return sum
}

// AddScaled adds a·x to dst.
func AddScaled(dst []float64, a float64, x []float64) {
	for i, v := range x {
		dst[i] = math.FMA(a, v, dst[i])
	}
}

// Cholesky returns the lower triangular L with LLᵀ = a, both n × n and
// row-major. It reads a's lower triangle, and reports whether a is positive definite.
func Cholesky(a []float64, n int) (l []float64, ok bool) {
	l = make([]float64, n*n)
	for i := range n {
		for j := range i + 1 {
			rest := a[i*n+j] - Dot(l[i*n:][:j], l[j*n:])
			switch {
			case j < i:
				l[i*n+j] = rest / l[j*n+j]
			case rest > 0:
				l[i*n+i] = math.Sqrt(rest)
			default:
				return nil, false
			}
		}
	}
	return l, true
}

// SymEigen returns the eigenvalues of the finite, symmetric n × n matrix a in
// rising order, and its unit eigenvectors as the rows of a row-major matrix.
// The method is that of Golub and Van Loan, section 8.3.
func SymEigen(a []float64, n int) (values, vectors []float64) {
	// Scaling by a power of two keeps squares in range and rounds nothing.
	largest := 0.0
	for _, v := range a {
		largest = max(largest, math.Abs(v))
	}
	_, exponent := math.Frexp(largest)
	t, q := make([]float64, n*n), make([]float64, n*n)
	for i := range t {
		t[i] = math.Ldexp(a[i], -exponent)
	}
	tridiagonalize(t, q, n)
	diagonal, beside, order := make([]float64, n), make([]float64, n), make([]int, n)
	for i := range n {
		diagonal[i], order[i] = t[i*n+i], i
		if i+1 < n {
			beside[i] = t[i*n+i+1]
		}
	}
	diagonalize(diagonal, beside, q)
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(diagonal[i], diagonal[j]) })
	for _, i := range order {
		values, vectors = append(values, math.Ldexp(diagonal[i], exponent)), append(vectors, q[i*n:][:n]...)
	}
	return values, vectors
}

// negligible is an entry that cannot matter in a matrix whose largest is about 1.
const negligible = 0x1p-200

// tridiagonalize finds by Householder's reflections a q such that q·t·qᵀ is
// tridiagonal. It leaves that matrix's diagonal, and the one above it, in t.
func tridiagonalize(t, q []float64, n int) {
	for i := range n {
		q[i*n+i] = 1
	}
	scratch := make([]float64, n)
	for k := 1; k < n-1; k++ {
		v := t[(k-1)*n+k : k*n]
		norm := math.Copysign(math.Sqrt(Dot(v, v)), v[0])
		if math.Abs(norm) < negligible {
			continue
		}
		v[0] += norm
		beta, w := 2/Dot(v, v), scratch[:len(v)]
		for i := range w {
			w[i] = beta * Dot(v, t[(k+i)*n+k:])
		}
		AddScaled(w, -0.5*beta*Dot(v, w), v)
		for i := range w {
			AddScaled(t[(k+i)*n+k:], -v[i], w)
			AddScaled(t[(k+i)*n+k:], -w[i], v)
		}
		clear(scratch)
		for i := range v {
			AddScaled(scratch, v[i], q[(k+i)*n:][:n])
		}
		for i := range v {
			AddScaled(q[(k+i)*n:], -beta*v[i], scratch)
		}
		v[0] = -norm
	}
}

// diagonalize takes QR steps with Wilkinson's shift on the tridiagonal matrix
// with diagonal d and off-diagonal e, and rotates the rows of q along.
func diagonalize(d, e, q []float64) {
	n := len(d)
	couples := func(i int) bool {
		return math.Abs(e[i]) > max(0x1p-53*(math.Abs(d[i])+math.Abs(d[i+1])), negligible)
	}
	for last, steps := n-1, 0; last > 0 && steps < 50*n; steps++ {
		first := last
		for first > 0 && couples(first-1) {
			first--
		}
		if first == last {
			last--
			continue
		}
		half, b := float64((d[last-1]-d[last])/2), e[last-1]
		shift := d[last] - b*b/(half+math.Copysign(hypot(half, b), half))
		x, z := d[first]-shift, e[first]
		for k := first; k < last; k++ {
			r := hypot(x, z)
			if r == 0 {
				break
			}
			turn := rotation{x / r, z / r}
			if k > first {
				e[k-1] = r
			}
			a00, a10 := turn.apply(d[k], e[k])
			a01, a11 := turn.apply(e[k], d[k+1])
			d[k], e[k] = turn.apply(a00, a01)
			_, d[k+1] = turn.apply(a10, a11)
			x = e[k]
			z, e[k+1] = turn.apply(0, e[k+1])
			for i := k * n; i < (k+1)*n; i++ {
				q[i], q[i+n] = turn.apply(q[i], q[i+n])
			}
		}
	}
}

type rotation struct{ cos, sin float64 }

func (r rotation) apply(x, y float64) (float64, float64) {
	return math.FMA(r.cos, x, r.sin*y), math.FMA(r.cos, y, -r.sin*x)
}

func hypot(x, y float64) float64 { return math.Sqrt(math.FMA(x, x, y*y)) }

// SolveLower replaces x by L⁻¹x, for a factor L from [Cholesky].
func SolveLower(l, x []float64) {
	n := len(x)
	for i := range x {
		x[i] = (x[i] - Dot(l[i*n:][:i], x[:i])) / l[i*n+i]
	}
}

// SolveTransposed replaces x by L⁻ᵀx, for a factor L from [Cholesky].
func SolveTransposed(l, x []float64) {
	n := len(x)
	for i := n - 1; i >= 0; i-- {
		x[i] /= l[i*n+i]
		AddScaled(x[:i], -x[i], l[i*n:][:i])
	}
}
