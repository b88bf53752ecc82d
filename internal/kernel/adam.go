package kernel

import (
	"math"

	"github.com/ebb-sampler/ebb/internal/portable"
)

// Adam is one update of Kingma and Ba's method, with decoupled weight decay and
// a running average of the weights.
type Adam struct {
	Step                        int // counts from 1
	Rate, Beta1, Beta2, Epsilon float64

	Decay         float64 // weights first shrink by the share Rate·Decay
	GradientScale float64 // multiplies the gradient; 0 stands for 1
	Averaging     float64 // the share of the way that the average moves to the new weights
}

// adamFactors is an [Adam] with its bias corrections folded in.
type adamFactors struct {
	keep1, take1, keep2, take2, epsilon, shrink, rate, averaging float32
}

// Update moves the weights w against the gradient g, and updates their average
// and the moments m and v. Parts of the slices may be updated separately.
func (a Adam) Update(w, average, m, v, g []float32) {
	require(a.Step >= 1 && len(average) == len(w) && len(m) == len(w) && len(v) == len(w) && len(g) == len(w))
	scale := a.GradientScale
	if scale == 0 {
		scale = 1
	}
	root := math.Sqrt(1 - portable.Pow(a.Beta2, float64(a.Step)))
	adam(w, average, m, v, g, &adamFactors{
		keep1: float32(a.Beta1), take1: float32((1 - a.Beta1) * scale),
		keep2: float32(a.Beta2), take2: float32((1 - a.Beta2) * scale * scale),
		epsilon:   float32(a.Epsilon * root),
		shrink:    float32(math.FMA(-a.Rate, a.Decay, 1)),
		rate:      float32(-a.Rate * root / (1 - portable.Pow(a.Beta1, float64(a.Step)))),
		averaging: float32(a.Averaging),
	})
}

func adamGo(w, average, m, v, g []float32, f *adamFactors) {
	for i := range w {
		m[i] = fma(f.take1, g[i], f.keep1*m[i])
		if -momentFloor < m[i] && m[i] < momentFloor {
			m[i] = 0
		}
		v[i] = max(fma(f.take2*g[i], g[i], f.keep2*v[i]), momentFloor)
		w[i] = fma(f.rate, m[i]/(sqrt(v[i])+f.epsilon), f.shrink*w[i])
		average[i] = fma(f.averaging, w[i]-average[i], average[i])
	}
}
