package solver

import (
	"math"

	"github.com/ebb-sampler/ebb/internal/portable"
)

// narrow shortens the range of σ for a few steps of a model whose grid is not fitted. Over
// the whole range, solvers above order 1 would extrapolate so far that they return noise.
//
// The reach in log σ on each side of the model's middle grows as the root of the steps,
// which shares the error between the steps and the ends that are cut off.
func (s *setup) narrow() {
	const enough, reach = 10, 1.6
	rangeAsked := len(s.Sigmas) > 0 || s.SigmaMax > 0 || s.SigmaMin > 0 || s.stop() > 0
	middle := s.info.Prefer.Middle
	if middle == 0 || rangeAsked || s.Task != Sample || s.Steps >= enough || s.method.order == 1 {
		return
	}
	factor := portable.Exp(reach * math.Sqrt(max(float64(s.Steps-1), 0.5)))
	hi, lo := s.info.Span()
	if hi, lo = min(hi, middle*factor), max(lo, middle/factor); lo < hi {
		s.SigmaMax, s.SigmaMin = hi*s.unit, lo*s.unit
	}
}
