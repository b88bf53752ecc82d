package wasserstein

import (
	"errors"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/ebb-sampler/ebb/internal/portable"
)

// A Gaussian is a normal law. Its covariance is row-major, and may be singular.
type Gaussian struct {
	Mean, Covariance []float64
}

// BetweenGaussians returns W₂ between two normal laws, in closed form:
//
//	W₂² = |m₁ − m₂|² + tr(Σ₁ + Σ₂ − 2(Σ₁^½ Σ₂ Σ₁^½)^½)
func BetweenGaussians(a, b Gaussian) (float64, error) {
	n := len(a.Mean)
	if n == 0 || len(b.Mean) != n || len(a.Covariance) != n*n || len(b.Covariance) != n*n {
		return 0, errors.New("the means and covariances do not have one dimension")
	}
	// The trace is the least |Σ₁^½ − Σ₂^½ Q|² over rotations Q, which does not
	// cancel when the two laws are close.
	rootA, rootB := root(a.Covariance, n), root(b.Covariance, n)
	var product, u, v, rest mat.Dense
	var svd mat.SVD
	product.Mul(rootB, rootA)
	if !svd.Factorize(&product, mat.SVDFull) {
		return 0, errors.New("a covariance is not finite")
	}
	svd.UTo(&u)
	svd.VTo(&v)
	rest.Product(rootB, &u, v.T())
	rest.Sub(rootA, &rest)
	return math.Hypot(floats.Distance(a.Mean, b.Mean, 2), rest.Norm(2)), nil
}

func root(covariance []float64, n int) *mat.Dense {
	values, vectors := portable.SymEigen(covariance, n)
	r := mat.NewDense(n, n, nil)
	for k, value := range values {
		v := mat.NewVecDense(n, vectors[k*n:][:n])
		r.RankOne(r, math.Sqrt(max(value, 0)), v, v)
	}
	return r
}
