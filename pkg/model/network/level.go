package network

import "github.com/ebb-sampler/ebb/internal/portable"

// levelFeatures is the number of inputs that tell a network the noise level. In
// sampling, where a batch shares one level, they become part of the first bias.
const levelFeatures = 16

// levels is the range of σ that a network is trained on.
type levels struct{ min, max, logMin, logMax float64 }

func newLevels(lo, hi float64) levels { return levels{lo, hi, portable.Log(lo), portable.Log(hi)} }

func (l levels) clamp(logSigma float64) float64 { return min(max(logSigma, l.logMin), l.logMax) }

// features stores quadratic B-splines of log σ in dst.
func (l levels) features(dst []float32, logSigma float64) {
	const pieces = levelFeatures - 2
	at := float64((l.clamp(logSigma) - l.logMin) / (l.logMax - l.logMin) * pieces)
	k := min(int(at), pieces-1)
	t := at - float64(k)
	first, last := float32((1-t)*(1-t)/2), float32(t*t/2)
	clear(dst)
	dst[k], dst[k+1], dst[k+2] = first, 1-first-last, last
}

// logistic returns the quantile u of the logistic law with a centre and a scale.
func logistic(u, centre, scale float64) float64 {
	return centre + float64(scale*portable.Log(u/(1-u)))
}
