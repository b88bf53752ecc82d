package solver

import (
	"context"
	"math"

	"github.com/ebb-sampler/ebb/internal/kernel"
	"github.com/ebb-sampler/ebb/internal/portable"
	"github.com/ebb-sampler/ebb/pkg/diffusion"
)

// A twist looks ahead from a particle to the observation (Wu et al. 2023). It takes the clean
// row for normal, with Tweedie's mean D and covariance C = σ²·∂D/∂x. With the miss e = y − V·D
// and its covariance M = V·C·Vᵀ + S, the observation has the density N(e; 0, M), and pulls the
// estimate by C·Vᵀ·M⁻¹·e.
//
// One more call of the denoiser gives C times a vector, by a finite difference. So M is solved on
// a Krylov space of a few such probes (Rozet et al. 2024), which is exact for as few directions.
type twist struct {
	misses    []float32       // e, for each particle
	variances []float64       // S, which all rows share
	bases     [][]float32     // orthonormal vectors w, for each probe and particle
	responses []kernel.Matrix // C·Vᵀ·w
	grams     []float64       // for each particle, a matrix with w·M·w′ in the row of the later probe
	lengths   []float64       // of each w before it was scaled. Were M symmetric, these would be beside that matrix's diagonal.
	scalars   []float32       // scratch, one for each particle
}

func newTwist(probes, particles, width int) twist {
	t := twist{
		misses: make([]float32, particles*width), variances: make([]float64, width), responses: make([]kernel.Matrix, probes),
		grams: make([]float64, particles*probes*probes), lengths: make([]float64, particles*probes), scalars: make([]float32, particles),
	}
	for range probes {
		t.bases = append(t.bases, make([]float32, particles*width))
	}
	return t
}

// steer sets each particle's pull at step i, and brings the twist in its weight up to date.
func (s *swarm) steer(ctx context.Context, i int) error {
	sigma, probes := s.Sigmas[i], 0
	s.project(s.misses, s.estimates[0], s.n)
	s.eachRow(sigma, func(row int, e *diffusion.Evidence, path []float64) {
		s.measureMisses(row, e, path, sigma)
		probes = max(probes, min(len(path), len(s.bases)))
	})
	for k := range probes {
		if err := s.probe(ctx, k, i); err != nil {
			return err
		}
	}
	s.eachRow(sigma, func(row int, _ *diffusion.Evidence, path []float64) {
		for p := row * s.n; p < (row+1)*s.n; p++ {
			twist := s.pull(p, min(len(path), probes), len(path), sigma) + s.confine(p, sigma)
			s.logWeights[p], s.twists[p] = s.logWeights[p]+(twist-s.twists[p]), twist
		}
	})
	return nil
}

// measureMisses turns the projected estimates of a row's particles into their misses. The state
// holds the share q of the observation's noise, so y is first freed from that.
func (s *swarm) measureMisses(row int, e *diffusion.Evidence, path []float64, sigma float64) {
	least := math.Inf(1)
	for p := row * s.n; p < (row+1)*s.n; p++ {
		miss, squares := s.part(s.misses, p), 0.0
		for j, u := range path {
			y, scale := e.Values[j], 1.0
			if noise := e.Noise[j]; noise > 0 {
				q := portable.Square(noise / sigma)
				y, scale, s.variances[j] = math.FMA(-q, u, y)/(1-q), 1-q, noise*noise/(1-q)
			}
			miss[j] = float32(y - float64(miss[j]))
			squares = math.FMA(scale*float64(miss[j]), float64(miss[j]), squares)
		}
		clear(miss[len(path):])
		least = min(least, squares)
	}
	s.noteStray(row, least/(sigma*sigma), len(path))
}

// noteStray marks a row whose best miss is far beyond what the model allows. Whatever the
// law, a miss has a variance of at most σ² in each of m directions: the bound is that of χ².
func (s *swarm) noteStray(row int, squares float64, m int) {
	const logOdds = 8
	if squares > float64(m)+portable.Mul(2, math.Sqrt(float64(logOdds*m)))+2*logOdds {
		s.stray[row] = true
	}
}

// probe makes step k of Arnoldi's method for each particle.
func (s *swarm) probe(ctx context.Context, k, step int) error {
	sigma, basis, response, last := s.Sigmas[step], s.bases[k], s.responses[k], s.along[0]
	if k == 0 {
		last = s.misses
	}
	reach := float32(sigma / 4) // wide enough for a network's rounding, and narrow beside the noise
	s.eachRow(sigma, func(row int, _ *diffusion.Evidence, path []float64) {
		for p := row * s.n; p < (row+1)*s.n; p++ {
			w := s.part(basis, p)
			clear(w)
			if k < len(path) {
				copy(w, s.part(last, p)[:len(path)])
				length := s.orthonormalise(w[:len(path)], k, p)
				s.lengths[p*len(s.bases)+k] = length
			}
		}
	})
	kernel.Combine(s.along[1], kernel.Term{A: reach, X: basis})
	copy(s.shift.Data, s.state.Data)
	s.lift(s.shift, s.along[1], s.n)
	if err := s.denoise(ctx, response, s.shift, step); err != nil {
		return err
	}
	kernel.Combine(response.Data, kernel.Term{A: 1, X: response.Data}, kernel.Term{A: -1, X: s.estimates[0].Data})
	kernel.Combine(response.Data, kernel.Term{A: float32(sigma*sigma) / reach, X: response.Data})

	s.project(s.along[0], response, s.n)
	size := len(s.bases)
	s.eachRow(sigma, func(row int, _ *diffusion.Evidence, path []float64) {
		for p := row * s.n; p < (row+1)*s.n; p++ {
			product := s.part(s.along[0], p)[:len(path)]
			for j, w := range s.part(basis, p)[:len(path)] {
				product[j] += float32(s.variances[j] * float64(w))
			}
			for l := range k + 1 {
				s.grams[(p*size+k)*size+l] = dot32(product, s.part(s.bases[l], p))
			}
		}
	})
	return nil
}

// orthonormalise makes w a unit vector at right angles to a particle's first k, or else zero.
func (s *swarm) orthonormalise(w []float32, k, particle int) (length float64) {
	for l := range 2 * k { // twice over, since little may be left of w
		other := s.part(s.bases[l%k], particle)
		overlap := float32(dot32(w, other))
		for j := range w {
			w[j] -= float32(overlap * other[j])
		}
	}
	length = math.Sqrt(dot32(w, w))
	for j, v := range w {
		w[j] = float32(float64(v) / max(length, 1e-30))
	}
	return length
}

// pull solves M on the span of a particle's first probes, sets its pull, and returns its log twist.
// A network's covariance is neither symmetric nor positive. No pivot is taken to be smaller than
// the flaws that the probes have shown, since a small one would throw the particle far away.
func (s *swarm) pull(p, probes, m int, sigma float64) (logTwist float64) {
	var factor [maxProbes][maxProbes]float64 // Cholesky's
	var solved [maxProbes]float64
	size, floor, volume := len(s.bases), portable.Square(sigma/10), 1.0
	for k := range probes {
		gram, row, flaw := s.grams[(p*size+k)*size:], &factor[k], 0.0
		for l := range k {
			mirrored := 0.0
			if l == k-1 {
				mirrored = s.lengths[p*size+k]
			}
			flaw += math.Abs(gram[l] - mirrored)
			row[l] = (portable.Mul(0.5, gram[l]+mirrored) - portable.Dot(row[:l], factor[l][:])) / factor[l][l]
		}
		explained := portable.Dot(row[:k], row[:])
		pivot := max(math.Abs(gram[k]-explained), flaw, explained/3) + floor
		row[k], volume = math.Sqrt(pivot), volume*(pivot/(sigma*sigma))
		solved[k] = -portable.Dot(row[:k], solved[:]) / row[k]
		if k == 0 {
			solved[0] = s.lengths[p*size] / row[0]
		}
	}
	logTwist = -portable.Mul(0.5, portable.Dot(solved[:probes], solved[:])+portable.QuickLog(volume))

	pull := s.pulls[0].Row(p)
	if probes == 0 {
		clear(pull)
		return 0
	}
	terms := s.terms[:probes]
	for k := probes - 1; k >= 0; k-- {
		solved[k] /= factor[k][k]
		portable.AddScaled(solved[:k], -solved[k], factor[k][:k])
		terms[k] = kernel.Term{A: float32(solved[k]), X: s.responses[k].Row(p)}
	}
	kernel.Combine(pull, terms...)
	// A normal law whose covariance is at most σ² would hardly pull farther than this.
	if length, most := math.Sqrt(dot32(pull, pull)), sigma*(math.Sqrt(float64(min(m, len(pull)-m)))+4); length > most {
		kernel.Combine(pull, kernel.Term{A: float32(most / length), X: pull})
	}
	return logTwist
}

func dot32(x, y []float32) (sum float64) {
	for i, v := range x {
		sum += float64(float64(v) * float64(y[i]))
	}
	return sum
}
