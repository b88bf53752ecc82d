package adapter

import (
	"context"
	"encoding/json"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/ebb-sampler/ebb/internal/must"
	"github.com/ebb-sampler/ebb/pkg/model"
)

// estimateAt returns the estimate for a network that has the input and the output
// of testdata/schedulers.py at a time.
func estimateAt(s Scheduler, time float64) []float32 {
	d := Description{Shape: []int{4}, Scheduler: s}
	a := must.Get(New(d))
	low, high := 1e-3, 1e3
	for range 50 {
		if _, at := a.at(math.Sqrt(low * high)); at < time {
			low = math.Sqrt(low * high)
		} else {
			high = math.Sqrt(low * high)
		}
	}
	alpha, _ := a.at(low)
	x := row(-4, 0.5, 1.5, -0.25)
	for i := range x.Data {
		x.Data[i] /= float32(alpha)
	}
	return must.Get(denoise(d, model.Options{}, func(_ context.Context, dst []float32, _ Input) error {
		copy(dst, []float32{0.5, -1, 0.25, 0.1})
		return nil
	}, x, low))
}

// Diffusers saved each class fresh, with no keys, and converted from three others.
func TestEveryClassEstimatesAsInDiffusersOrIsRefused(t *testing.T) {
	var cases []struct {
		Config json.RawMessage
		Time   float64
		Clean  []float32
	}
	must.Get(0, json.Unmarshal(must.Get(os.ReadFile("testdata/diffusers.json")), &cases))
	if len(cases) < 150 {
		t.Fatalf("there are only %d cases", len(cases))
	}
	for _, c := range cases {
		s, err := FromDiffusers(c.Config)
		if (err != nil) != (c.Clean == nil) || err != nil && strings.Contains(err.Error(), "Ebb knows") {
			t.Errorf("error %v for %s", err, c.Config)
		} else if err == nil {
			got := estimateAt(s, c.Time)
			if !slices.EqualFunc(got, c.Clean, func(a, b float32) bool { return math.Abs(float64(a-b)) < 1e-3*(1+math.Abs(float64(b))) }) {
				t.Errorf("got %v, want %v, for %s", got, c.Clean, c.Config)
			}
		}
	}
}

func TestWhatEbbCannotMeanIsRefused(t *testing.T) {
	for text, want := range map[string]string{
		`{"_class_name": "MyScheduler", "beta_schedule": "linear"}`:                                                   "MyScheduler",
		`{"_class_name": "DDPMScheduler", "warp": 2}`:                                                                 "warp",
		`{"_class_name": "DDPMScheduler", "predict_epsilon": false}`:                                                  "predict_epsilon",
		`{"_class_name": "DDPMScheduler", "beta_start": 0}`:                                                           "beta_start",
		`{"_class_name": "DDPMScheduler", "beta_end": "high"}`:                                                        "not a diffusers",
		`{"_class_name": "FlowMatchEulerDiscreteScheduler", "invert_sigmas": true}`:                                   "invert_sigmas",
		`{"_class_name": "EulerDiscreteScheduler", "timestep_type": "continuous", "prediction_type": "v_prediction"}`: "timestep_type",
		`{"sigma_min": 0.002}`: "no betas",
		`[1]`:                  "not a diffusers",
	} {
		if _, err := FromDiffusers([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}

func TestFilesOfOtherVersionsAndWithNoClassAreRead(t *testing.T) {
	for text, clips := range map[string]bool{
		`{"beta_schedule": "linear", "comment": "mine"}`:                                                  false,
		`{"beta_schedule": "linear", "clip_sample": true}`:                                                true,
		`{"_class_name": "FlaxDDPMScheduler"}`:                                                            true,
		`{"_class_name": "PNDMScheduler", "tensor_format": "pt", "predict_epsilon": true, "warp": false}`: false,
		`{"_class_name": "DPMSolverSDEScheduler", "clip_sample": true, "lambda_min_clipped": -Infinity}`:  false,
	} {
		if s, err := FromDiffusers([]byte(text)); err != nil || s.Clip != clips {
			t.Errorf("%s: clips %v, error %v", text, s.Clip, err)
		}
	}
}
