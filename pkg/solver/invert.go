package solver

import "slices"

// falling returns the request with falling levels. Rising ones ask to undo a reversal over them.
func (r Request) falling() Request {
	if (r.Task == Reverse || r.Task == Invert) && len(r.Sigmas) > 1 && r.Sigmas[0] < r.Sigmas[1] {
		r.Task, r.Sigmas = Invert, reversed(r.Sigmas)
	}
	return r
}

func reversed(sigmas []float64) []float64 {
	sigmas = slices.Clone(sigmas)
	slices.Reverse(sigmas)
	return sigmas
}

// planInverse runs an ODE solver up the levels that [Reverse] would take down. The two undo each other to the solver's order.
func (s *setup) planInverse(p *Plan) error {
	levels, err := s.levels()
	if err != nil {
		return err
	}
	p.Sigmas = reversed(levels)
	positive := p.Sigmas
	if positive[0] == 0 {
		// No denoiser answers at level 0. The step down to it replaces x by its estimate D, so this one adds x − D.
		positive = positive[1:]
		p.Updates = []Update{{Sigma: positive[0], X: 2, D: [3]float64{-1}}}
	}
	for _, u := range s.method.updates(s.path(positive), nil) {
		u.Step += len(p.Sigmas) - len(positive)
		p.Updates = append(p.Updates, u)
	}
	return nil
}
