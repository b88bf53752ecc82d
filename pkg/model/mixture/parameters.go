package mixture

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/ebb-sampler/ebb/internal/portable"
)

// Parameters describe a mixture in the user's units. Each list has an entry for
// every component, and exactly one of Variances and Covariances is set.
type Parameters struct {
	Means       [][]float64
	Variances   []float64   // of each coordinate; 0 is a point mass
	Covariances [][]float64 // row-major; positive definite, or all 0 for a point mass
	Weights     []float64   // in proportion to the probabilities; equal if nil
}

// Limits that bound the memory of a denoiser and the time to open one.
const (
	maxComponents = 100_000
	maxDim        = 1 << 16
	maxFullDim    = 1024    // with covariances
	maxAxes       = 1 << 18 // components times dimension, with covariances
	maxMagnitude  = 1e100   // of any number, so that squares stay finite
)

func (p Parameters) validate() error {
	count := len(p.Means)
	if count == 0 || len(p.Means[0]) == 0 {
		return errors.New(`a mixture needs "means": a list of numbers for each component`)
	}
	dim, full := len(p.Means[0]), p.Covariances != nil
	switch {
	case count > maxComponents || dim > maxDim:
		return fmt.Errorf("%d components in %d dimensions are past the limit of %d in %d", count, dim, maxComponents, maxDim)
	case full && (dim > maxFullDim || count*dim > maxAxes):
		return fmt.Errorf("%d covariances in %d dimensions are past the limit of %d dimensions, and %d in all", count, dim, maxFullDim, maxAxes)
	case full == (p.Variances != nil):
		return errors.New(`a mixture needs either "variances" or "covariances"`)
	case full && len(p.Covariances) != count:
		return fmt.Errorf(`"means" has %d entries and "covariances" has %d`, count, len(p.Covariances))
	case !full && len(p.Variances) != count:
		return fmt.Errorf(`"means" has %d entries and "variances" has %d`, count, len(p.Variances))
	case p.Weights != nil && len(p.Weights) != count:
		return fmt.Errorf(`"means" has %d entries and "weights" has %d`, count, len(p.Weights))
	}
	for k := range count {
		if err := p.validateComponent(k, dim); err != nil {
			return fmt.Errorf("component %d: %w", k+1, err)
		}
	}
	if p.Weights != nil && slices.Max(p.Weights) == 0 {
		return errors.New("all the weights are zero")
	}
	return nil
}

func (p Parameters) validateComponent(k, dim int) error {
	if len(p.Means[k]) != dim {
		return fmt.Errorf("its mean has %d numbers and the first has %d", len(p.Means[k]), dim)
	}
	if err := checkNumbers("mean", p.Means[k]); err != nil {
		return err
	}
	if p.Weights != nil {
		if err := checkAmount("weight", p.Weights[k]); err != nil {
			return err
		}
	}
	if p.Covariances == nil {
		return checkAmount("variance", p.Variances[k])
	}
	return checkCovariance(p.Covariances[k], dim)
}

func checkNumbers(name string, values []float64) error {
	for _, v := range values {
		if !(math.Abs(v) <= maxMagnitude) {
			return fmt.Errorf("its %s holds %g, which is not a number within ±%g", name, v, maxMagnitude)
		}
	}
	return nil
}

func checkAmount(name string, v float64) error {
	if v < 0 {
		return fmt.Errorf("its %s is negative (%g)", name, v)
	}
	return checkNumbers(name, []float64{v})
}

func checkCovariance(c []float64, dim int) error {
	if len(c) != dim*dim {
		return fmt.Errorf("its covariance is not %d × %d", dim, dim)
	}
	if err := checkNumbers("covariance", c); err != nil {
		return err
	}
	for i := range dim {
		for j := range i {
			// The tolerance admits a matrix that was computed in float32.
			if math.Abs(c[i*dim+j]-c[j*dim+i]) > 1e-6*math.Sqrt(math.Abs(c[i*dim+i]*c[j*dim+j])) {
				return fmt.Errorf("its covariance is not symmetric in row %d, column %d", i+1, j+1)
			}
		}
	}
	if _, ok := portable.Cholesky(c, dim); !ok && slices.ContainsFunc(c, func(v float64) bool { return v != 0 }) {
		return errors.New("its covariance is not positive definite")
	}
	return nil
}

// clone returns a deep copy with the weights spelled out, and each covariance's
// lower triangle mirrored.
func (p Parameters) clone() Parameters {
	c := Parameters{Variances: slices.Clone(p.Variances), Weights: slices.Clone(p.Weights)}
	if c.Weights == nil {
		c.Weights = slices.Repeat([]float64{1}, len(p.Means))
	}
	for _, mean := range p.Means {
		c.Means = append(c.Means, slices.Clone(mean))
	}
	dim := len(p.Means[0])
	for _, covariance := range p.Covariances {
		mirrored := make([]float64, dim*dim)
		for n := range mirrored {
			i, j := n/dim, n%dim
			mirrored[n] = covariance[max(i, j)*dim+min(i, j)]
		}
		c.Covariances = append(c.Covariances, mirrored)
	}
	return c
}

// covariance returns element i, j of component k's covariance.
func (p Parameters) covariance(k, i, j int) float64 {
	switch {
	case p.Covariances != nil:
		return p.Covariances[k][i*len(p.Means[k])+j]
	case i == j:
		return p.Variances[k]
	}
	return 0
}
