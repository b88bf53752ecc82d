package bound

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/ebb-sampler/ebb/internal/parallel"
	"github.com/ebb-sampler/ebb/internal/portable"
)

const (
	levelStep  = 0.1 // the longest gap between surveyed levels, in log σ
	krylovSize = 8   // directions in which a Jacobian is examined
	climbs     = 5   // rounds of the search for the largest eigenvalue
)

// A level is what the theorem needs to know of the model at one σ.
type level struct {
	sigma      float64
	scoreError mean // against the truth's score, or else the denoising loss
	loss       mean // the denoising loss, E|s + ε/σ|²
	lipschitz  float64
	proved     bool
}

// survey returns an odd number of levels, evenly spaced in log σ, rising from
// the stopping level to the sampler's first.
func (j *job) survey(ctx context.Context) ([]level, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	length := math.Log(j.plan.Sigmas[0] / j.stop)
	levels := make([]level, 2*max(int(math.Ceil(length/(2*levelStep))), 1)+1)
	epsilon := normals(j.random(math.MaxUint32+1), len(j.probes.rows))
	add := j.progress("examining noise levels", len(levels))
	parallel.Each(len(levels), func(k int) {
		defer add(1)
		levels[k].sigma = j.stop * math.Exp(length*float64(k)/float64(len(levels)-1))
		if ctx.Err() == nil {
			if err := j.examine(ctx, &levels[k], epsilon, j.random(uint64(k))); err != nil {
				cancel(err)
			}
		}
	})
	return levels, context.Cause(ctx)
}

func (j *job) examine(ctx context.Context, l *level, epsilon []float64, random *rand.Rand) error {
	x := floats.AddScaledTo(make([]float64, len(epsilon)), j.probes.rows, l.sigma, epsilon)
	s, err := j.field.score(ctx, x, l.sigma)
	if err != nil {
		return err
	}
	weighted, noise := j.probes.weigh(x, l.sigma), floats.ScaleTo(make([]float64, len(s)), -1/l.sigma, epsilon)
	if j.truth == nil {
		l.loss = weighted.meanSquare(s, noise)
		l.scoreError = l.loss
	} else {
		// The loss is b plus the true score's own, which has no rare large terms.
		exact := j.truth.score(x, l.sigma)
		l.scoreError, l.loss = weighted.meanSquare(s, exact), j.probes.byOrigin().meanSquare(exact, noise)
		l.loss.value += l.scoreError.value
	}
	if j.lipschitz != nil {
		l.lipschitz = j.lipschitz.ScoreLipschitz(l.sigma)
		l.proved = !math.IsInf(l.lipschitz, 1)
	}
	if !l.proved {
		if l.lipschitz, err = j.steepest(ctx, x, l.sigma, random); err != nil {
			return err
		}
	}
	if !portable.Finite(l.loss.margin + l.scoreError.margin + l.lipschitz) {
		return fmt.Errorf("the score is not finite at σ = %.3g", l.sigma*j.info.Unit())
	}
	return nil
}

// steepest searches for the largest eigenvalue of the symmetrised Jacobian of
// the score. It starts at noised rows and between pairs of them, where modes
// meet, and then looks ever closer around the best. The result is a lower
// estimate of L_s.
func (j *job) steepest(ctx context.Context, noised []float64, sigma float64, random *rand.Rand) (float64, error) {
	type probe struct {
		x     []float64
		value float64
	}
	dim, count := j.info.Dim, min(max(j.Rows/16, 4), 96)
	row := func() []float64 { return noised[random.IntN(len(noised)/dim)*dim:][:dim] }
	var x []float64
	for i := range count {
		a, b, part := row(), row(), float64(i%2)/2
		for k := range dim {
			x = append(x, a[k]+part*(b[k]-a[k]))
		}
	}
	var best []probe
	for round := range climbs {
		values, err := j.topEigenvalues(ctx, x, sigma, random)
		if err != nil {
			return 0, err
		}
		for i, value := range values {
			best = append(best, probe{x[i*dim:][:dim], value})
		}
		slices.SortFunc(best, func(p, q probe) int { return cmp.Compare(q.value, p.value) })
		x = normals(random, count/2*dim)
		floats.Scale(math.Hypot(sigma, 0.2)/math.Sqrt(float64(dim))/math.Pow(3, float64(round)), x)
		for i := range count / 2 {
			floats.Add(x[i*dim:][:dim], best[i%3].x)
		}
	}
	return best[0].value, nil
}

// topEigenvalues returns, for each row of x, the largest eigenvalue of the
// symmetrised Jacobian within a Krylov subspace (Arnoldi's method). That is the
// whole space in up to krylovSize dimensions.
func (j *job) topEigenvalues(ctx context.Context, x []float64, sigma float64, random *rand.Rand) ([]float64, error) {
	dim, size := j.info.Dim, min(j.info.Dim, krylovSize)
	var basis, images [][]float64 // each holds a vector for every row
	for k := range size {
		v := normals(random, len(x))
		for at := 0; at < len(x); at += dim {
			u := v[at:][:dim]
			if k > 0 { // the random part stays, in case the image holds nothing new
				image := images[k-1][at:][:dim]
				floats.AddScaled(u, 1e4/cmp.Or(floats.Norm(image, 2), 1), image)
			}
			for _, b := range slices.Concat(basis, basis) { // the second pass removes rounding
				floats.AddScaled(u, -floats.Dot(u, b[at:][:dim]), b[at:][:dim])
			}
			floats.Scale(1/floats.Norm(u, 2), u)
		}
		image, err := j.field.derivative(ctx, x, v, sigma)
		if err != nil {
			return nil, err
		}
		basis, images = append(basis, v), append(images, image)
	}
	var tops []float64
	for at := 0; at < len(x); at += dim {
		small := make([]float64, size*size)
		for a := range size {
			for b := range size {
				half := floats.Dot(basis[a][at:][:dim], images[b][at:][:dim]) / 2
				small[a*size+b] += half
				small[b*size+a] += half
			}
		}
		values, _ := portable.SymEigen(small, size)
		tops = append(tops, values[size-1])
	}
	return tops, nil
}
