package adapter

import (
	"cmp"
	"errors"
	"fmt"
)

// A Scheduler says how a network was trained: what noise it saw at each time,
// and what it predicts. Its keys are those of diffusers, and "schedule". Zero
// values are defaults.
type Scheduler struct {
	// Schedule is [Betas], [Flow] or [Sigma]. The default is Betas.
	Schedule string `json:"schedule,omitempty" yaml:"schedule"`
	// Prediction is [Noise], [Clean], [V], [Score] or [Velocity]. The default
	// is Noise for Betas, Velocity for Flow and Clean for Sigma.
	Prediction string `json:"prediction_type,omitempty" yaml:"prediction_type"`
	Timesteps  int    `json:"num_train_timesteps,omitempty" yaml:"num_train_timesteps"`

	BetaSchedule string    `json:"beta_schedule,omitempty" yaml:"beta_schedule"`
	BetaStart    float64   `json:"beta_start,omitempty" yaml:"beta_start"`
	BetaEnd      float64   `json:"beta_end,omitempty" yaml:"beta_end"`
	TrainedBetas []float64 `json:"trained_betas,omitempty" yaml:"trained_betas"`
	ZeroSNR      bool      `json:"rescale_betas_zero_snr,omitempty" yaml:"rescale_betas_zero_snr"`
	SNRShift     float64   `json:"snr_shift_scale,omitempty" yaml:"snr_shift_scale"` // multiplies each σ²

	Shift float64 `json:"shift,omitempty" yaml:"shift"` // of Flow's grid

	SigmaMin float64 `json:"sigma_min,omitempty" yaml:"sigma_min"` // of Sigma
	SigmaMax float64 `json:"sigma_max,omitempty" yaml:"sigma_max"`

	// Clip holds each estimate to ±ClipRange. Thresholding takes its place,
	// with a bound for each row (Saharia et al. 2022).
	Clip           bool    `json:"clip_sample,omitempty" yaml:"clip_sample"`
	ClipRange      float64 `json:"clip_sample_range,omitempty" yaml:"clip_sample_range"`
	Thresholding   bool    `json:"thresholding,omitempty" yaml:"thresholding"`
	ThresholdRatio float64 `json:"dynamic_thresholding_ratio,omitempty" yaml:"dynamic_thresholding_ratio"`
	ThresholdMax   float64 `json:"sample_max_value,omitempty" yaml:"sample_max_value"`
}

// The schedules. In each, the network sees α·(x₀ + σε) and a time.
const (
	Betas = "betas" // α² = 1/(1 + σ²); the time counts steps of a list of β, from 0
	Flow  = "flow"  // α = 1/(1 + σ); the time is 1 − α, times Timesteps
	Sigma = "sigma" // α = 1; the time is σ
)

// The things that a network can predict.
const (
	Noise    = "epsilon"         // ε
	Clean    = "sample"          // x₀
	V        = "v_prediction"    // α·(ε − σx₀)
	Score    = "score"           // ∇ log p at the network's input
	Velocity = "flow_prediction" // ε − x₀
)

const maxTimesteps = 50_000

func (s Scheduler) withDefaults() Scheduler {
	s.Schedule = cmp.Or(s.Schedule, Betas)
	s.Prediction = cmp.Or(s.Prediction, map[string]string{Betas: Noise, Flow: Velocity, Sigma: Clean}[s.Schedule])
	s.Timesteps = cmp.Or(len(s.TrainedBetas), s.Timesteps, 1000)
	s.BetaSchedule, s.BetaStart, s.BetaEnd = cmp.Or(s.BetaSchedule, "linear"), cmp.Or(s.BetaStart, 0.0001), cmp.Or(s.BetaEnd, 0.02)
	s.Shift, s.SigmaMin, s.SigmaMax = cmp.Or(s.Shift, 1), cmp.Or(s.SigmaMin, 0.002), cmp.Or(s.SigmaMax, 80)
	s.SNRShift = cmp.Or(s.SNRShift, 1)
	s.ClipRange, s.ThresholdRatio, s.ThresholdMax = cmp.Or(s.ClipRange, 1), cmp.Or(s.ThresholdRatio, 0.995), cmp.Or(s.ThresholdMax, 1)
	return s
}

func (s Scheduler) validate() error {
	for _, v := range []float64{s.BetaStart, s.BetaEnd, s.SNRShift, s.Shift, s.SigmaMin, s.SigmaMax, s.ClipRange, s.ThresholdRatio, s.ThresholdMax} {
		if !(v > 0 && v < 1e30) {
			return fmt.Errorf("the scheduler holds %g where it needs a positive number", v)
		}
	}
	switch _, known := gains[s.Prediction]; {
	case s.Schedule != Betas && s.Schedule != Flow && s.Schedule != Sigma:
		return fmt.Errorf("unknown schedule %.40q: use %s, %s or %s", s.Schedule, Betas, Flow, Sigma)
	case !known:
		return fmt.Errorf("unknown prediction_type %.40q: use %s, %s, %s, %s or %s", s.Prediction, Noise, Clean, V, Score, Velocity)
	case s.Prediction == V && s.Schedule != Betas:
		return fmt.Errorf("%s needs the schedule %s", V, Betas)
	case s.Timesteps < 1 || s.Timesteps > maxTimesteps || s.Timesteps == 1 && s.Schedule == Betas:
		return fmt.Errorf("num_train_timesteps is %d, and must be from 2 to %d", s.Timesteps, maxTimesteps)
	case s.Schedule == Sigma && s.SigmaMin >= s.SigmaMax:
		return errors.New("sigma_min must be below sigma_max")
	case s.ThresholdRatio > 1:
		return errors.New("dynamic_thresholding_ratio is a quantile, and cannot be above 1")
	}
	return nil
}
