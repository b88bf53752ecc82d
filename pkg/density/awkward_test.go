package density

import (
	"math"
	"math/rand/v2"
	"slices"
)

// banana is a narrow normal law around a parabola.
func banana() law {
	return law{name: "banana", Target: Target{Dim: 2, Gradient: true}, logZ: math.Log(2 * math.Pi * 0.1), logp: func(x, g []float64) float64 {
		r := (x[1] - x[0]*x[0]) / 0.1
		g[0], g[1] = -x[0]+r*20*x[0], -r*10
		return -(x[0]*x[0] + r*r) / 2
	}, checks: []expectation{chance(normalCDF(-2), func(x []float64) bool { return x[0] > 2 })}}
}

// ridge is a normal law with the centre and the deviations given, and a correlation between neighbours.
func ridge(name string, centre, deviations []float64, correlation float64) law {
	rest := math.Sqrt(1 - correlation*correlation)
	l := law{name: name, Target: Target{Dim: len(centre), Gradient: true}, logZ: -math.Log(rest), logp: func(x, g []float64) (logp float64) {
		last := 0.0
		for j := range x {
			u := (x[j] - centre[j]) / deviations[j]
			if j == 0 {
				logp, g[0] = -u*u/2, -u/deviations[0]
			} else {
				r := (u - correlation*last) / rest
				logp, g[j], g[j-1] = logp-r*r/2, -r/rest/deviations[j], g[j-1]+r*correlation/rest/deviations[j-1]
			}
			last = u
		}
		return logp
	}}
	for j, s := range deviations {
		l.logZ += math.Log(s * rest * math.Sqrt(2*math.Pi))
		l.checks = append(l.checks, chance(normalCDF(-1), func(x []float64) bool { return x[j] > centre[j]+s }))
	}
	return l
}

func student(name string, d int, nu float64) law {
	a, _ := math.Lgamma(nu / 2)
	b, _ := math.Lgamma((nu + float64(d)) / 2)
	l := law{name: name, Target: Target{Dim: d, Gradient: true}, logZ: a - b + float64(d)/2*math.Log(nu*math.Pi), logp: func(x, g []float64) float64 {
		r := nu + squaredDistance(x, g, math.Inf(1))
		for j, v := range x {
			g[j] = -(nu + float64(d)) * v / r
		}
		return -(nu + float64(d)) / 2 * math.Log(r/nu)
	}}
	if nu == 1 {
		l.checks = []expectation{chance(2*math.Atan(0.1)/math.Pi, func(x []float64) bool { return math.Abs(x[0]) > 10 })}
	}
	return l
}

// simplex is uniform on x > 0 with a sum under 1, and says so only by −∞.
func simplex(d int) law {
	logZ, _ := math.Lgamma(float64(d + 1))
	return law{name: "simplex", Target: Target{Dim: d}, logZ: -logZ, logp: func(x, _ []float64) float64 {
		sum := 0.0
		for _, v := range x {
			sum += v
		}
		if sum >= 1 || slices.Min(x) <= 0 {
			return math.Inf(-1)
		}
		return 0
	}, checks: []expectation{chance(math.Pow(0.7, float64(d)), func(x []float64) bool { return x[0] > 0.3 })}}
}

// bounded is the product of Beta(½, ½) on (2, 5), Gamma(0.3), and an exponential law below −4.
func bounded() law {
	inf := math.Inf(1)
	return law{name: "bounded", Target: Target{Dim: 3, Gradient: true, Lower: []float64{2, 0, -inf}, Upper: []float64{5, inf, -4}},
		logZ: math.Log(math.Pi*math.Gamma(0.3)) - 4, logp: func(x, g []float64) float64 {
			g[0], g[1], g[2] = 0.5/(5-x[0])-0.5/(x[0]-2), -0.7/x[1]-1, 1
			return -math.Log((x[0]-2)*(5-x[0]))/2 - 0.7*math.Log(x[1]) - x[1] + x[2]
		}, checks: []expectation{
			chance(1.0/3, func(x []float64) bool { return x[0] < 2.75 }),
			{func(x []float64) float64 { return x[1] }, 0.3},
			{func(x []float64) float64 { return x[2] }, -5},
		}}
}

// unequal has a narrow mode and a wide one, which tempering would weigh wrongly.
func unequal(d int) law {
	return mixtureLaw("unequal widths", [][]float64{slices.Repeat([]float64{-5}, d), slices.Repeat([]float64{5}, d)}, []float64{0.7, 0.3}, []float64{1, 1.6})
}

// turned returns a law in other axes, by a few reflections.
func turned(l law) law {
	random := rand.New(rand.NewPCG(1, 2))
	var mirrors [][]float64
	for range 6 {
		v := make([]float64, l.Dim)
		for j := range v {
			v[j] = random.NormFloat64()
		}
		mirrors = append(mirrors, v)
	}
	reflect := func(x, v []float64) {
		var along, size float64
		for j := range v {
			along, size = along+x[j]*v[j], size+v[j]*v[j]
		}
		for j := range v {
			x[j] -= 2 * along / size * v[j]
		}
	}
	logp := l.logp
	l.name, l.checks = "turned "+l.name, nil
	l.logp = func(x, g []float64) float64 {
		x = slices.Clone(x)
		for _, v := range mirrors {
			reflect(x, v)
		}
		value := logp(x, g)
		for _, v := range slices.Backward(mirrors) {
			reflect(g, v)
		}
		return value
	}
	return l
}

// counties is a hierarchy of n effects that lie so far apart.
func counties(n int, spread float64) law {
	random := rand.New(rand.NewPCG(3, 4))
	y, s := make([]float64, n), make([]float64, n)
	for j := range y {
		s[j] = 0.2 + random.Float64()
		y[j] = 3 + spread*random.NormFloat64() + s[j]*random.NormFloat64()
	}
	return hierarchy("counties", y, s)
}
