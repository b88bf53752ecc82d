package adapter

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"go.yaml.in/yaml/v3"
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

// FromDiffusers reads a scheduler_config.json. It keeps the keys that describe
// the network and drops those that choose a solver or a grid.
func FromDiffusers(text []byte) (Scheduler, error) {
	var config struct {
		Scheduler    `yaml:",inline"`
		Class        string  `yaml:"_class_name"`
		FlowSigmas   bool    `yaml:"use_flow_sigmas"`
		FlowShift    float64 `yaml:"flow_shift"`
		InvertSigmas bool    `yaml:"invert_sigmas"`
		TimestepType string  `yaml:"timestep_type"`
	}
	// Python writes -Infinity, which a JSON parser refuses and YAML reads as a word.
	if err := yaml.Unmarshal(text, &config); err != nil {
		return Scheduler{}, fmt.Errorf("not a diffusers scheduler: %s", strings.Join(strings.Fields(err.Error()), " "))
	}
	s := config.Scheduler
	switch {
	case config.InvertSigmas || config.TimestepType == "continuous":
		return s, errors.New("invert_sigmas and a continuous timestep_type are not supported")
	case config.FlowSigmas:
		s.Schedule, s.Shift = Flow, config.FlowShift
	case strings.HasPrefix(config.Class, "FlowMatch"):
		s.Schedule = Flow
	case config.Class == "ScoreSdeVeScheduler":
		s.Schedule, s.Prediction = Sigma, Score
	case s.BetaSchedule == "" && len(s.TrainedBetas) == 0:
		return s, fmt.Errorf("the scheduler %.40q has no betas, and is neither a FlowMatch scheduler nor ScoreSdeVeScheduler", config.Class)
	}
	return s, nil
}

func (s Scheduler) withDefaults() Scheduler {
	s.Schedule = cmp.Or(s.Schedule, Betas)
	s.Prediction = cmp.Or(s.Prediction, map[string]string{Betas: Noise, Flow: Velocity, Sigma: Clean}[s.Schedule])
	s.Timesteps = cmp.Or(len(s.TrainedBetas), s.Timesteps, 1000)
	s.BetaSchedule, s.BetaStart, s.BetaEnd = cmp.Or(s.BetaSchedule, "linear"), cmp.Or(s.BetaStart, 0.0001), cmp.Or(s.BetaEnd, 0.02)
	s.Shift, s.SigmaMin, s.SigmaMax = cmp.Or(s.Shift, 1), cmp.Or(s.SigmaMin, 0.002), cmp.Or(s.SigmaMax, 80)
	s.ClipRange, s.ThresholdRatio, s.ThresholdMax = cmp.Or(s.ClipRange, 1), cmp.Or(s.ThresholdRatio, 0.995), cmp.Or(s.ThresholdMax, 1)
	return s
}

func (s Scheduler) validate() error {
	for _, v := range []float64{s.BetaStart, s.BetaEnd, s.Shift, s.SigmaMin, s.SigmaMax, s.ClipRange, s.ThresholdRatio, s.ThresholdMax} {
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
