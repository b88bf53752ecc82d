package adapter

import (
	"fmt"
	"math"
	"slices"

	"github.com/ebb-sampler/ebb/internal/portable"
)

// levels returns, rising, the σ that the network was trained at, or nil if it
// was trained on a range.
func (s Scheduler) levels() ([]float64, error) {
	switch s.Schedule {
	case Sigma:
		return nil, nil
	case Flow:
		// Time 1 is σ = ∞, so the levels stop a thousandth short of it.
		sigmas := make([]float64, 999)
		for i := range sigmas {
			sigmas[i] = s.Shift * float64(i+1) / float64(len(sigmas)-i)
		}
		return sigmas, nil
	}
	signal, err := s.signal()
	if err != nil {
		return nil, err
	}
	sigmas, below := make([]float64, len(signal)), 0.0
	for i, a := range signal {
		sigmas[i] = math.Sqrt((1 - a) / a)
		if !(sigmas[i] > below && sigmas[i] < 1e30) {
			return nil, fmt.Errorf("the scheduler's noise must rise and stay finite, but at timestep %d it is %g", i, sigmas[i])
		}
		below = sigmas[i]
	}
	return sigmas, nil
}

// signal returns α² at each timestep: the running product of 1 − β.
func (s Scheduler) signal() ([]float64, error) {
	beta, err := s.beta()
	if err != nil {
		return nil, err
	}
	signal, product := make([]float64, s.Timesteps), 1.0
	for i := range signal {
		product *= 1 - beta(i)
		signal[i] = product / (s.SNRShift + float64((1-s.SNRShift)*product))
	}
	last := len(signal) - 1
	if s.ZeroSNR { // Lin et al. 2024, algorithm 1
		top, bottom := math.Sqrt(signal[0]), math.Sqrt(signal[last])
		for i, a := range signal {
			alpha := (math.Sqrt(a) - bottom) * top / (top - bottom)
			signal[i] = alpha * alpha
		}
	}
	if signal[last] == 0 {
		signal[last] = min(0x1p-24, signal[last-1]/2) // diffusers' stand-in for 0, if that keeps σ rising
	}
	return signal, nil
}

func (s Scheduler) beta() (func(timestep int) float64, error) {
	n := float64(s.Timesteps)
	between := func(from, to float64, i int) float64 { return from + (to-from)*float64(i)/(n-1) }
	switch {
	case len(s.TrainedBetas) > 0:
		return func(i int) float64 { return s.TrainedBetas[i] }, nil
	case s.BetaSchedule == "linear":
		return func(i int) float64 { return between(s.BetaStart, s.BetaEnd, i) }, nil
	case s.BetaSchedule == "scaled_linear":
		return func(i int) float64 { return portable.Square(between(math.Sqrt(s.BetaStart), math.Sqrt(s.BetaEnd), i)) }, nil
	case s.BetaSchedule == "sigmoid":
		return func(i int) float64 { return s.BetaStart + (s.BetaEnd-s.BetaStart)/(1+portable.Exp(-between(-6, 6, i))) }, nil
	case s.BetaSchedule == "squaredcos_cap_v2": // Nichol and Dhariwal 2021
		signal := func(i int) float64 {
			_, cos := portable.Sincos((float64(i)/n + 0.008) / 1.008 * (math.Pi / 2))
			return portable.Square(cos)
		}
		return func(i int) float64 { return min(1-signal(i+1)/signal(i), 0.999) }, nil
	}
	return nil, fmt.Errorf("unknown beta_schedule %.40q: use linear, scaled_linear, squaredcos_cap_v2 or sigmoid", s.BetaSchedule)
}

// at returns the factor on the network's input, and its time, at a level.
func (a *Adapter) at(sigma float64) (alpha, time float64) {
	switch a.scheduler.Schedule {
	case Sigma:
		return 1, sigma
	case Flow:
		return 1 / (1 + sigma), float64(a.scheduler.Timesteps) * sigma / (1 + sigma)
	}
	return 1 / math.Sqrt(1+float64(sigma*sigma)), timestep(a.levels, sigma)
}

// trainedLevel returns the level of the whole timestep that is nearest to sigma.
func (a *Adapter) trainedLevel(sigma float64) (float64, error) {
	const slack = 1.01 // for an end of the range that was typed
	if least, most := a.levels[0], a.levels[len(a.levels)-1]; !(sigma*slack >= least && sigma <= most*slack) {
		return 0, fmt.Errorf("the network takes whole timesteps, for σ from %.4g to %.4g, and has none for σ = %.4g", least, most, sigma)
	}
	return a.levels[int(math.Round(timestep(a.levels, sigma)))], nil
}

// timestep places sigma among rising levels, linearly in log σ between two of them.
func timestep(levels []float64, sigma float64) float64 {
	i, found := slices.BinarySearch(levels, sigma)
	if found || i == 0 || i == len(levels) {
		return float64(min(i, len(levels)-1))
	}
	return float64(i-1) + portable.Log(sigma/levels[i-1])/portable.Log(levels[i]/levels[i-1])
}
