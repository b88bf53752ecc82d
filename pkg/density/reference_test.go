package density

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
)

// A law is a density with known answers.
type law struct {
	name string
	Target
	logp func(x, g []float64) float64 // g is zeros on entry, and never nil
	logZ float64
	// checks are functions of a row with their true means.
	checks []expectation
}

type expectation struct {
	of   func(x []float64) float64
	mean float64
}

func chance(mean float64, event func(x []float64) bool) expectation {
	return expectation{func(x []float64) float64 {
		if event(x) {
			return 1
		}
		return 0
	}, mean}
}

func (l law) f(_ context.Context, logp, gradient, x []float64) error {
	g := make([]float64, l.Dim)
	for i := range logp {
		clear(g)
		logp[i] = l.logp(x[i*l.Dim:][:l.Dim], g)
		if gradient != nil {
			copy(gradient[i*l.Dim:], g)
		}
	}
	return nil
}

func (l law) blind() law {
	l.name, l.Gradient = l.name+" with no gradient", false
	return l
}

func normalCDF(x float64) float64 { return math.Erfc(-x/math.Sqrt2) / 2 }

func mixtureLaw(name string, means [][]float64, weights, deviations []float64) law {
	d := len(means[0])
	heights := make([]float64, len(means))
	for k := range means {
		heights[k] = math.Log(weights[k]) - float64(d)*math.Log(deviations[k]*math.Sqrt(2*math.Pi))
	}
	l := law{name: name, Target: Target{Dim: d, Gradient: true}, logp: func(x, g []float64) float64 {
		var room [64]float64
		parts := room[:len(means)]
		for k, m := range means {
			parts[k] = heights[k] - squaredDistance(x, m, math.Inf(1))/(2*deviations[k]*deviations[k])
		}
		top, sum := slices.Max(parts), 0.0
		for k, m := range means {
			if parts[k] > top-40 {
				part := math.Exp(parts[k] - top)
				sum += part
				for j := range g {
					g[j] += part * (m[j] - x[j]) / (deviations[k] * deviations[k])
				}
			}
		}
		for j := range g {
			g[j] /= sum
		}
		return top + math.Log(sum)
	}}
	for _, m := range means[:min(len(means), 8)] {
		below := 0.0
		for k := range means {
			below += weights[k] * normalCDF((m[0]-means[k][0])/deviations[k])
		}
		l.checks = append(l.checks, chance(below, func(x []float64) bool { return x[0] < m[0] }))
	}
	return l
}

func forty(seed uint64) law {
	random := rand.New(rand.NewPCG(seed, 0))
	var means [][]float64
	for range 40 {
		means = append(means, []float64{80*random.Float64() - 40, 80*random.Float64() - 40})
	}
	return mixtureLaw("forty normals", means, slices.Repeat([]float64{1.0 / 40}, 40), slices.Repeat([]float64{1}, 40))
}

func twoModes(name string, d int, weight float64) law {
	means := [][]float64{slices.Repeat([]float64{-2.0 / 3}, d), slices.Repeat([]float64{4.0 / 3}, d)}
	return mixtureLaw(name, means, []float64{weight, 1 - weight}, []float64{math.Sqrt(0.05), math.Sqrt(0.05)})
}

func rings() law {
	return law{name: "rings", Target: Target{Dim: 2, Gradient: true}, logp: func(x, g []float64) float64 {
		r := math.Hypot(x[0], x[1])
		nearest := min(max(math.Round(r), 1), 4)
		top, sum, slope := -(r-nearest)*(r-nearest)/0.045, 0.0, 0.0
		for k := 1.0; k <= 4; k++ {
			part := math.Exp(-(r-k)*(r-k)/0.045 - top)
			sum, slope = sum+part, slope+part*(k-r)/0.0225
		}
		g[0], g[1] = (slope/sum-1/r)*x[0]/r, (slope/sum-1/r)*x[1]/r
		return top + math.Log(sum/4/(0.15*math.Sqrt(2*math.Pi))/(2*math.Pi*r))
	}, checks: []expectation{
		chance(0.25, func(x []float64) bool { return math.Hypot(x[0], x[1]) < 1.5 }),
		chance(0.125, func(x []float64) bool { return math.Hypot(x[0], x[1]) > 4 }),
		chance(0.25, func(x []float64) bool { return x[0] > 0 && x[1] > 0 }),
	}}
}

// funnel has its scale in the coordinate at.
func funnel(d, at int) law {
	return law{name: "funnel", Target: Target{Dim: d, Gradient: true}, logp: func(x, g []float64) float64 {
		v, precision := x[at], math.Exp(-x[at])
		logp := -v*v/18 - math.Log(3) - float64(d)/2*math.Log(2*math.Pi)
		g[at] = -v / 9
		for j := range x {
			if j != at {
				logp -= (x[j]*x[j]*precision + v) / 2
				g[j], g[at] = -x[j]*precision, g[at]+(x[j]*x[j]*precision-1)/2
			}
		}
		return logp
	}, checks: []expectation{
		chance(normalCDF(-2), func(x []float64) bool { return x[at] < -6 }),
		chance(normalCDF(-2), func(x []float64) bool { return x[at] > 6 }),
	}}
}

func wells() law {
	return law{name: "wells", Target: Target{Dim: 5, Gradient: true}, logZ: -0.541056, logp: func(x, g []float64) (logp float64) {
		for j, v := range x {
			logp, g[j] = logp-(v*v-4)*(v*v-4), -4*v*(v*v-4)
		}
		return logp
	}, checks: []expectation{chance(1.0/32, func(x []float64) bool { return slices.Min(x) > 0 })}}
}

func manyWell() law {
	return law{name: "many-well", Target: Target{Dim: 32, Gradient: true}, logZ: 164.695675, logp: func(x, g []float64) (logp float64) {
		for j := 0; j < len(x); j += 2 {
			v, y := x[j], x[j+1]
			logp += -v*v*v*v + 6*v*v + v/2 - y*y/2
			g[j], g[j+1] = -4*v*v*v+12*v+0.5, -y
		}
		return logp
	}, checks: []expectation{
		chance(0.844307, func(x []float64) bool { return x[0] > 0 }),
		chance(0.844307*0.844307, func(x []float64) bool { return x[14] > 0 && x[30] > 0 }),
	}}
}

func phiFour() law {
	return law{name: "phi-four", Target: Target{Dim: 100, Gradient: true}, logZ: -196.6333, logp: func(x, g []float64) (logp float64) {
		last := 0.0
		for j, v := range x {
			logp -= 100*(v-last)*(v-last) + (1-v*v)*(1-v*v)/2 + 0.01*v
			g[j] += -200*(v-last) + 2*v*(1-v*v) - 0.01
			if j > 0 {
				g[j-1] += 200 * (v - last)
			}
			last = v
		}
		g[99] -= 200 * last
		return logp - 100*last*last
	}, checks: []expectation{chance(1/(1+math.Exp(-1.5588)), func(x []float64) bool { return x[50] < 0 })}}
}

func schools() law {
	return hierarchy("schools", []float64{28, 8, -3, 7, -1, 1, 18, 12}, []float64{15, 10, 16, 11, 9, 11, 10, 18})
}

// hierarchy is the centred model of effects y with the errors s: each θ, then μ and τ. Its answers are by quadrature over τ.
func hierarchy(name string, y, s []float64) law {
	n := len(y)
	var z, small float64
	for u := -20.0 + 0.0005; u < 10; u += 0.001 {
		tau := math.Exp(u)
		precision, pull, logp := 1.0/25, 0.0, -math.Log(1+tau*tau/25)+u
		for j := range y {
			v := s[j]*s[j] + tau*tau
			precision, pull = precision+1/v, pull+y[j]/v
			logp += -y[j]*y[j]/(2*v) + math.Log(s[j]*math.Sqrt(2*math.Pi/v))
		}
		part := 0.001 * math.Exp(logp+pull*pull/(2*precision)) * math.Sqrt(2*math.Pi/precision)
		if z += part; u < -1 {
			small += part
		}
	}
	lower := append(slices.Repeat([]float64{math.Inf(-1)}, n+1), 0)
	return law{name: name, Target: Target{Dim: n + 2, Lower: lower, Gradient: true}, logZ: math.Log(z), logp: func(x, g []float64) float64 {
		mu, tau := x[n], x[n+1]
		logp := -mu*mu/50 - math.Log(1+tau*tau/25) - float64(n)*math.Log(tau)
		g[n], g[n+1] = -mu/25, -2*tau/(25+tau*tau)-float64(n)/tau
		for j := range y {
			a, b := (x[j]-mu)/tau, (y[j]-x[j])/s[j]
			logp -= (a*a + b*b) / 2
			g[j], g[n], g[n+1] = -a/tau+b/s[j], g[n]+a/tau, g[n+1]+a*a/tau
		}
		return logp
	}, checks: []expectation{chance(small/z, func(x []float64) bool { return x[n+1] < math.Exp(-1) })}}
}
