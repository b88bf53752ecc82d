package solver

import (
	"math"

	"github.com/ebb-sampler/ebb/internal/portable"
)

// uniPCX is unipc with a last step for a model whose lowest level is not small.
// There the estimate is narrower than the data, by σ²/2s² for a deviation of s.
var uniPCX = method{name: "unipc-x", order: uniPC.order, steps: uniPC.steps, step: uniPCStep, finish: extrapolate}

// extrapolate continues the last two estimates to level 0, linearly in σ². The
// weights sum to 1, so a point mass is still returned exactly.
func extrapolate(p path, i int) [3]float64 {
	if i == 0 {
		return [3]float64{1}
	}
	c := math.Round(4096/portable.Expm1(2*p.h(i-1))) / 4096 // so that the sum is 1 in float32 too
	return [3]float64{1 + c, -c}
}
