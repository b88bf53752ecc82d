package network

import (
	"math"
	"slices"

	"github.com/ebb-sampler/ebb/internal/mlp"
	"github.com/ebb-sampler/ebb/internal/portable"
	"github.com/ebb-sampler/ebb/pkg/diffusion"
)

// A pointsHead makes a denoiser of centred points. It turns a row, makes a [guess]
// from the groups, and has the perceptron correct that. So the perceptron sees unit
// scales whatever the data's are, while the noise stays the same in every direction.
type pointsHead struct {
	variance, covariance []float64 // of all rows, before they are turned

	rotation rotation
	groups   []group // of turned rows; a single one has the mean 0
	waves    waves
}

// plainHead returns the head of one group, with no rotation and no waves.
func plainHead(variance []float64) *pointsHead {
	return &pointsHead{variance: variance, groups: []group{{share: 1, detail: 1, mean: make([]float64, len(variance)), variance: variance}}}
}

func (h *pointsHead) plain() bool {
	return len(h.groups) == 1 && len(h.rotation.mirrors) == 0 && h.waves == 0
}

func (h *pointsHead) shape(width, depth int) mlp.Shape {
	inputs := h.waves.inputs(len(h.variance))
	if len(h.groups) > 1 {
		inputs += len(h.groups)
	}
	return mlp.Shape{Inputs: inputs, Context: levelFeatures, Width: width, Depth: depth, Outputs: len(h.variance)}
}

// logScales returns the logarithms of the deviations of the columns that vary.
func logScales(variance []float64) (scales []float64) {
	for _, v := range variance {
		if v > 0 {
			scales = append(scales, float64(portable.Log(max(v, 1e-30))/2))
		}
	}
	return scales
}

// scales returns the logScales of each group that has any, and those of all rows
// if there are several groups. They are not all empty.
func (h *pointsHead) scales() (all [][]float64) {
	for _, g := range h.groups {
		all = append(all, logScales(g.variance))
	}
	if len(h.groups) > 1 {
		all = append(all, logScales(h.variance))
	}
	all = slices.DeleteFunc(all, func(scales []float64) bool { return scales == nil })
	if len(all) == 0 {
		return [][]float64{{0}}
	}
	return all
}

// levels run from far under the narrowest group to where the farthest is hidden.
func (h *pointsHead) levels() levels {
	scales := slices.Concat(h.scales()...)
	hi := 40 * portable.Exp(slices.Max(scales))
	for _, g := range h.groups {
		hi = max(hi, 10*math.Sqrt(portable.Dot(g.mean, g.mean)))
	}
	return newLevels(0.002*portable.Exp(slices.Min(scales)), hi)
}

func (h *pointsHead) describe(info *diffusion.Info) {
	info.Mean, info.Variance, info.Covariance = make([]float64, info.Dim), h.variance, h.covariance
}

func (h *pointsHead) newPass() (p pass) {
	if len(h.groups) == 1 {
		p = newOneGroupPass(h.groups[0], h.waves)
	} else {
		p = &groupsPass{guess: newGuess(h)}
	}
	if len(h.rotation.mirrors) > 0 {
		p = &rotatedPass{pass: p, rotation: h.rotation}
	}
	return p
}
