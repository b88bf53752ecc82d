package adapter

import (
	"context"
	"math"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/ebb-sampler/ebb/internal/must"
	"github.com/ebb-sampler/ebb/internal/property"
	"github.com/ebb-sampler/ebb/pkg/diffusion"
	"github.com/ebb-sampler/ebb/pkg/model"
)

func denoise(d Description, o model.Options, network Network, x diffusion.Batch, sigma float64) ([]float32, error) {
	a, err := New(d)
	if err != nil {
		return nil, err
	}
	denoiser, err := a.Denoiser(network, o)
	if err != nil {
		return nil, err
	}
	dst := diffusion.NewBatch(x.Rows, x.Dim)
	return dst.Data, denoiser.Denoise(context.Background(), dst, x, sigma)
}

func row(values ...float32) diffusion.Batch {
	return diffusion.Batch{Rows: 1, Dim: len(values), Data: values}
}

// A perfect network for N(mean, variance) sees only its input a·x₀ + b·ε and its
// time, and must come to the posterior mean whatever it predicts.
func TestEveryPredictionGivesThePosteriorMean(t *testing.T) {
	const mean, variance = 0.7, 0.25
	levels := must.Get(Scheduler{}.withDefaults().levels())
	property.Check(t, func(t *rapid.T) {
		s := Scheduler{
			Schedule:   rapid.SampledFrom([]string{Betas, Flow, Sigma}).Draw(t, "schedule"),
			Prediction: rapid.SampledFrom([]string{Noise, Clean, Score, Velocity, V}).Draw(t, "prediction"),
		}
		if s.Prediction == V {
			s.Schedule = Betas
		}
		sigma := levels[rapid.IntRange(0, 800).Draw(t, "timestep")]
		x := rapid.Float64Range(-3, 3).Draw(t, "z") * math.Hypot(0.5, sigma)
		got := must.Get(denoise(Description{Shape: []int{1}, Scheduler: s}, model.Options{}, func(_ context.Context, dst []float32, in Input) error {
			a, b := 1.0, in.Time
			switch s.Schedule {
			case Betas:
				a = 1 / math.Hypot(1, levels[int(in.Time)])
				b = math.Sqrt(1 - a*a)
			case Flow:
				a, b = 1-in.Time/1000, in.Time/1000
			}
			score := -(float64(in.X[0]) - a*mean) / (a*a*variance + b*b)
			clean, noise := mean-a*variance*score, -b*score
			dst[0] = float32(map[string]float64{Noise: noise, Clean: clean, Score: score, Velocity: noise - clean, V: a*noise - b*clean}[s.Prediction])
			return nil
		}, row(float32(x)), sigma))
		if want := mean + variance*(x-mean)/(variance+sigma*sigma); math.Abs(float64(got[0])-want) > 3e-5 {
			t.Fatalf("got %g, want %g", got[0], want)
		}
	})
}

func byLabel(_ context.Context, dst []float32, in Input) error {
	for i, label := range in.Labels {
		dst[i] = in.X[i] + float32(label)
	}
	return nil
}

var labelled = Description{Shape: []int{1}, Scheduler: Scheduler{Schedule: Sigma}, Classes: 10, NullClass: new(int64(10))}

func TestGuidance(t *testing.T) {
	x := diffusion.Batch{Rows: 2, Dim: 1, Data: []float32{0.5, 0.25}, Given: []float32{8, 1}} // classes 7 and 0
	for guidance, want := range map[float64][]float32{0: {7.5, 0.25}, 1: {7.5, 0.25}, 3: {1.5, -19.75}} {
		if got := must.Get(denoise(labelled, model.Options{Guidance: guidance}, byLabel, x, 1)); !slices.Equal(got, want) {
			t.Errorf("guidance %g gives %v, want %v", guidance, got, want)
		}
	}
	if got := must.Get(denoise(labelled, model.Options{}, byLabel, row(0.5), 1)); got[0] != 10.5 {
		t.Errorf("with no class: %v", got)
	}
}

func TestClippingHidesNoInfinity(t *testing.T) {
	x := row(float32(math.Inf(1)), 2)
	if (&Scheduler{Clip: true, ClipRange: 1}).limit(x, nil); !math.IsInf(float64(x.Data[0]), 1) {
		t.Errorf("got %v", x.Data)
	}
}

func TestRefusalsNameTheCause(t *testing.T) {
	type call struct {
		Description
		model.Options
		given []float32
	}
	for text, change := range map[string]func(*call){
		"no shape":                func(c *call) { c.Shape = nil },
		"shape":                   func(c *call) { c.Shape = []int{1 << 40, 1 << 40} },
		"unknown schedule":        func(c *call) { c.Scheduler.Schedule = "edm" },
		"unknown prediction_type": func(c *call) { c.Scheduler.Prediction = "noise" },
		"unknown beta_schedule":   func(c *call) { c.Scheduler = Scheduler{BetaSchedule: "cubic"} },
		"needs the schedule":      func(c *call) { c.Scheduler.Prediction = V },
		"at timestep 1":           func(c *call) { c.Scheduler = Scheduler{TrainedBetas: []float64{0.1, -0.1, 0.2}} },
		"num_train_timesteps":     func(c *call) { c.Scheduler.Timesteps = 1 << 40 },
		"positive number":         func(c *call) { c.Scheduler.SigmaMax = math.NaN() },
		"no precision":            func(c *call) { c.Precision = "int16" },
		"must be 1":               func(c *call) { c.Guidance = 0.5 },
		"and a null_class":        func(c *call) { c.Guidance, c.NullClass = 2, nil },
		"to guide towards":        func(c *call) { c.Guidance = 2 },
		"must be given a class":   func(c *call) { c.NullClass = nil },
		"no class 10":             func(c *call) { c.given = []float32{11} },
	} {
		c := call{Description: labelled}
		change(&c)
		_, err := denoise(c.Description, c.Options, byLabel, diffusion.Batch{Rows: 1, Dim: 1, Data: []float32{0}, Given: c.given}, 1)
		if err == nil || !strings.Contains(err.Error(), text) {
			t.Errorf("got %v, want %q", err, text)
		}
	}
}

func FuzzFromDiffusers(f *testing.F) {
	f.Add(`{"beta_schedule": "sigmoid", "num_train_timesteps": 9, "rescale_betas_zero_snr": true}`)
	f.Add(`{"trained_betas": [0.1, 1], "thresholding": true, "dynamic_thresholding_ratio": 1}`)
	f.Add(`{"_class_name": "FlowMatchEulerDiscreteScheduler", "shift": 3.0}`)
	f.Fuzz(func(t *testing.T, text string) {
		s, err := FromDiffusers([]byte(text))
		a, refused := New(Description{Shape: []int{2}, Scheduler: s})
		if err == nil && refused == nil {
			must.Get(0, a.Info().Validate())
			must.Get(denoise(a.description, model.Options{}, byLabel, row(1, 2), 0.5))
		}
	})
}

func TestAWholeTimestepComesWithItsOwnLevel(t *testing.T) {
	d := Description{Shape: []int{1}, Scheduler: Scheduler{Schedule: Betas, Prediction: Noise}, WholeTime: true}
	echo := func(_ context.Context, dst []float32, in Input) error {
		dst[0] = in.X[0] + float32(in.Time)
		return nil
	}
	level := must.Get(New(d)).Info().Schedule[1]
	if on, off := must.Get(denoise(d, model.Options{}, echo, row(1), level)), must.Get(denoise(d, model.Options{}, echo, row(1), 1.05*level)); on[0] != off[0] {
		t.Errorf("timestep 1 gave %v and %v", on, off)
	}
	if _, err := denoise(d, model.Options{}, echo, row(1), 1e4); err == nil {
		t.Error("a level far above the last timestep was taken")
	}
}
