package density

import (
	"math"
	"slices"

	"github.com/ebb-sampler/ebb/internal/kernel"
	"github.com/ebb-sampler/ebb/internal/portable"
	"github.com/ebb-sampler/ebb/pkg/density/internal/proposal"
)

// shortfall is the share of the mass that may lie above the bound on the weights. The law of the rows
// is that far from the true one in total variation.
const shortfall = 0.001

// A sample is the paths that ended with a weight, of a number that were drawn.
type sample struct {
	proposal.Cloud
	labels []int // the component of each
	drawn  int
	e      kernel.Matrix // the residuals of all that were drawn,
	places []int         // and where each point is among them

	shares     []float64
	logZ       float64
	count      float64 // the effective number of points
	divergence float64 // the relative entropy of the density from the proposal
	missed     float64 // the mass above the bound on the weights, as a probe found it
}

// sample sums up finished paths.
func (p *paths) sample() *sample {
	var alive []int
	s := &sample{drawn: len(p.logWeights)}
	for i, w := range p.logWeights {
		if finite(w) {
			label, _ := slices.BinarySearch(p.ends, i+1)
			alive, s.labels = append(alive, i), append(s.labels, label)
		}
	}
	s.Cloud = proposal.Cloud{Y: p.y, LogWeights: p.logWeights}.Pick(alive)
	s.e, s.places = p.e, alive
	s.shares, s.logZ, s.count = s.Weights()
	s.logZ -= portable.Log(float64(s.drawn))
	for at, i := range alive {
		s.divergence += float64(s.shares[at] * (p.logRatio[i] - s.logZ))
	}
	return s
}

// error returns the standard error of log Z.
func (s *sample) error() float64 { return math.Sqrt(max(1/s.count-1/float64(s.drawn), 0)) }

// tries returns the bound on the weights that leaves the shortfall above it, as a multiple of their mean.
func (s *sample) tries() float64 {
	ranked, above := slices.Sorted(slices.Values(s.shares)), 0.0
	for i, share := range slices.Backward(ranked) {
		above += share
		if bound := (above - shortfall) / float64(len(ranked)-i); i == 0 || bound >= ranked[i-1] {
			return bound * float64(s.drawn)
		}
	}
	return math.Inf(1)
}

// excess returns the share of the mass that lies above a bound on the weights, which is a multiple of their mean.
func (s *sample) excess(bound float64) (excess float64) {
	for _, share := range s.shares {
		excess += max(share-bound/float64(s.drawn), 0)
	}
	return excess
}

// shortfall returns the mass above the bound that a sampler would have.
func (s *sample) shortfall() float64 { return max(shortfall, s.excess(mostTries), s.missed) }

// masses returns the share of the weight that has each of so many labels.
func (s *sample) masses(labels []int, count int) []float64 {
	masses := make([]float64, count)
	for i, k := range labels {
		masses[k] += s.shares[i]
	}
	return masses
}
