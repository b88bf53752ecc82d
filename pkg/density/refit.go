package density

import (
	"slices"

	"github.com/ebb-sampler/ebb/internal/parallel"
	"github.com/ebb-sampler/ebb/internal/portable"
	"github.com/ebb-sampler/ebb/pkg/density/internal/proposal"
)

const (
	leastShare  = 1e-5 // of the mass, under which a component is dropped once it has had time to find more
	leastLead   = 2e-4 // of the mass, on which a component must be the likeliest if it overlaps others
	leastPoints = 16   // that a component is fitted to
)

// refit fits each component to its own paths, and drops those that are of no use. With grow it tries
// to split those whose weights vary most. Young says that a component may yet find more mass.
func (r *run) refit(s *sample, grow, young bool) {
	old, random := r.Proposal, r.draw()
	groups, masses := proposal.Groups(s.labels, len(old)), s.masses(s.labels, len(old))
	_, likeliest := old.Labels(s.Y, random)
	leads, spreads := s.masses(likeliest, len(old)), s.spreads(groups)
	misfit := 0.0
	for k := range old {
		misfit += spreads[k] - masses[k]
	}
	parts := make([]proposal.Mixture, len(old))
	parallel.Each(len(old), func(k int) {
		settled := !young || spreads[k] < 3*masses[k]
		if settled && (masses[k] < leastShare || leads[k] < min(leastLead, masses[k]/10)) {
			return
		}
		c, cloud := old[k], s.Pick(groups[k])
		if len(groups[k]) >= leastPoints {
			c = proposal.Fit(cloud)
		}
		c.Share, c.Step = max(masses[k], leastShare), old[k].Step
		parts[k] = proposal.Mixture{c}
		if grow && k < proposal.MaxComponents-len(old) && c.Share > 0.001 && spreads[k]-masses[k] > 0.7*misfit/float64(len(old)) {
			parts[k] = proposal.Split(c, cloud, random.Sub(k))
		}
	})
	r.Proposal = slices.Concat(parts...)
	r.Proposal.Normalise()
}

// spreads returns each group's part in the mean square of the weights, had each been drawn as
// often as its mass says. That is its mass if its weights are equal, and more if they are not.
func (s *sample) spreads(groups [][]int) []float64 {
	spreads := make([]float64, len(groups))
	for k, group := range groups {
		mass, squares := 0.0, 0.0
		for _, i := range group {
			mass, squares = mass+s.shares[i], squares+portable.Square(s.shares[i])
		}
		if mass > 1e-100 {
			spreads[k] = squares * float64(len(group)) / mass
		}
	}
	return spreads
}
