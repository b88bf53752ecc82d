package diffusion

import (
	"fmt"
	"math"
	"strings"

	"github.com/ebb-sampler/ebb/internal/portable"
)

// A Process is a Gaussian forward process, dX = f(t)·X dt + g(t) dB, whose
// transition is X_t = α(t)·(X₀ + σ(t)·ε). Times and levels are in the user's units.
type Process struct {
	Name string
	// End is the last time of the process; +Inf if it has none.
	End float64

	Alpha     func(t float64) float64     // α(t)
	Deviation func(t float64) float64     // α(t)·σ(t), which stays finite where σ does not
	Time      func(sigma float64) float64 // the inverse of σ(t)
	Drift     func(t float64) float64     // f(t)
	Diffusion func(t float64) float64     // g(t)²
}

// Sigma returns σ(t).
func (p Process) Sigma(t float64) float64 { return p.Deviation(t) / p.Alpha(t) }

// Localization names the process whose own clock is τ = 1/t.
const Localization = "localization"

func processes(scale float64) []Process {
	return []Process{ou(), brownian(), vp(), subVP(), ve(scale), flow(), localization()}
}

// Processes returns the names of the forward processes. The first is the default.
func Processes() []string {
	var names []string
	for _, p := range processes(1) {
		names = append(names, p.Name)
	}
	return names
}

// NewProcess returns a process by name; "" is ou. The scale of the data sets
// the range of ve, and does not matter to the others.
func NewProcess(name string, scale float64) (Process, error) {
	for _, p := range processes(scale) {
		if p.Name == name || name == "" {
			return p, nil
		}
	}
	return Process{}, fmt.Errorf("unknown process %q: choose from %s", name, strings.Join(Processes(), ", "))
}

func constant(c float64) func(float64) float64 { return func(float64) float64 { return c } }

// ou is the Ornstein–Uhlenbeck process, dX = −X dt + √2 dB.
func ou() Process {
	return Process{
		Name: "ou", End: math.Inf(1),
		Alpha:     func(t float64) float64 { return portable.Exp(-t) },
		Deviation: func(t float64) float64 { return math.Sqrt(-portable.Expm1(-2 * t)) },
		Time:      func(sigma float64) float64 { return portable.Log1p(portable.Square(sigma)) / 2 },
		Drift:     constant(-1),
		Diffusion: constant(2),
	}
}

// brownian is dX = dB.
func brownian() Process {
	return Process{
		Name: "brownian", End: math.Inf(1),
		Alpha: constant(1), Deviation: math.Sqrt, Time: portable.Square, Drift: constant(0), Diffusion: constant(1),
	}
}

// The rate β of vp and subvp rises linearly over [0, 1] (Song et al. 2021).
const beta0, beta1 = 0.1, 20

func beta(t float64) float64 { return beta0 + float64((beta1-beta0)*t) }

func betaIntegral(t float64) float64 { return t * (beta0 + beta(t)) / 2 }

// betaTime inverts betaIntegral.
func betaTime(integral float64) float64 {
	return 2 * integral / (beta0 + math.Sqrt(beta0*beta0+float64(2*(beta1-beta0)*integral)))
}

// vp is the variance-preserving process, dX = −½βX dt + √β dB.
func vp() Process {
	return Process{
		Name: "vp", End: 1,
		Alpha:     func(t float64) float64 { return portable.Exp(-betaIntegral(t) / 2) },
		Deviation: func(t float64) float64 { return math.Sqrt(-portable.Expm1(-betaIntegral(t))) },
		Time:      func(sigma float64) float64 { return betaTime(portable.Log1p(portable.Square(sigma))) },
		Drift:     func(t float64) float64 { return -beta(t) / 2 },
		Diffusion: beta,
	}
}

// subVP is vp with g² = β(1 − α⁴), so that σ = 2 sinh(½∫β).
func subVP() Process {
	p := vp()
	p.Name = "subvp"
	p.Deviation = func(t float64) float64 { return -portable.Expm1(-betaIntegral(t)) }
	p.Diffusion = func(t float64) float64 { return -beta(t) * portable.Expm1(-2*betaIntegral(t)) }
	p.Time = func(sigma float64) float64 {
		u := float64(sigma / 2)
		asinh := portable.Log1p(u + portable.Square(u)/(1+math.Sqrt(1+portable.Square(u))))
		return betaTime(2 * asinh)
	}
	return p
}

// ve is the variance-exploding process, σ² = σ₀²((σ₁/σ₀)^2t − 1), with σ₀ a
// hundredth of the data's scale and σ₁ a hundred times it.
func ve(scale float64) Process {
	sigma0, rate := scale/100, 2*portable.Log(100*100)
	return Process{
		Name: "ve", End: 1,
		Alpha:     constant(1),
		Deviation: func(t float64) float64 { return sigma0 * math.Sqrt(portable.Expm1(rate*t)) },
		Time:      func(sigma float64) float64 { return portable.Log1p(portable.Square(sigma/sigma0)) / rate },
		Drift:     constant(0),
		Diffusion: func(t float64) float64 { return portable.Square(sigma0) * rate * portable.Exp(rate*t) },
	}
}

// flow has the laws of flow matching, X_t = (1 − t)X₀ + tε.
func flow() Process {
	return Process{
		Name: "flow", End: 1,
		Alpha:     func(t float64) float64 { return 1 - t },
		Deviation: func(t float64) float64 { return t },
		Time:      func(sigma float64) float64 { return sigma / (1 + sigma) },
		Drift:     func(t float64) float64 { return -1 / (1 - t) },
		Diffusion: func(t float64) float64 { return 2 * t / (1 - t) },
	}
}

// localization is the observation process Y = τX₀ + B_τ (Eldan 2013), in the
// time t = 1/τ, along which its noise grows.
func localization() Process {
	return Process{
		Name: Localization, End: math.Inf(1),
		Alpha:     func(t float64) float64 { return 1 / t },
		Deviation: func(t float64) float64 { return 1 / math.Sqrt(t) },
		Time:      portable.Square,
		Drift:     func(t float64) float64 { return -1 / t },
		Diffusion: func(t float64) float64 { return 1 / portable.Square(t) },
	}
}
