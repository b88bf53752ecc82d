package density

import (
	"context"
	"errors"
	"math"
	"strings"
	"sync/atomic"
	"testing"
)

func TestBadDensitiesAreRefusedWithAPoint(t *testing.T) {
	positive, named := Target{Dim: 1, Lower: []float64{0}}, Target{Dim: 2, Names: []string{"a", "b"}, Gradient: true}
	for _, c := range []struct {
		law
		want error
		text string
	}{
		{law{name: "log of a negative", Target: Target{Dim: 1}, logp: func(x, _ []float64) float64 { return math.Log(x[0]) - x[0] }}, ErrUndefined, "at (-"},
		{law{name: "NaN away from the starts", Target: Target{Dim: 1}, logp: func(x, _ []float64) float64 {
			return -(x[0]-30)*(x[0]-30)/2 + 0*math.Sqrt(32-x[0])
		}}, ErrUndefined, "at (3"},
		{law{name: "wrong sign", Target: named, logp: func(x, g []float64) float64 {
			g[0], g[1] = -x[0], x[1]
			return -(x[0]*x[0] + x[1]*x[1]) / 2
		}}, ErrGradient, "along b"},
		{law{name: "an unused coordinate", Target: Target{Dim: 2}, logp: func(x, _ []float64) float64 { return -x[0] * x[0] }}, ErrImproper, "e+13"},
		{law{name: "only a sum is known", Target: Target{Dim: 2}, logp: func(x, _ []float64) float64 { return -(x[0] + x[1]) * (x[0] + x[1]) }}, ErrImproper, "("},
		{law{name: "a forgotten minus", Target: Target{Dim: 1}, logp: func(x, _ []float64) float64 { return x[0] * x[0] }}, ErrImproper, "("},
		{law{name: "flat above a bound", Target: positive, logp: func(_, _ []float64) float64 { return 0 }}, ErrImproper, "("},
		{law{name: "a pole at a bound", Target: positive, logp: func(x, _ []float64) float64 { return -math.Log(x[0]) - x[0] }}, ErrImproper, "("},
		{law{name: "separated classes", Target: Target{Dim: 1}, logp: func(x, _ []float64) float64 { return -math.Log1p(math.Exp(-x[0])) }}, ErrImproper, "("},
		{law{name: "tails of 1/x", Target: Target{Dim: 1}, logp: func(x, _ []float64) float64 { return -math.Log1p(x[0]*x[0]) / 2 }}, ErrImproper, "("},
		{law{name: "no support", Target: Target{Dim: 2}, logp: func(_, _ []float64) float64 { return math.Inf(-1) }}, ErrNoSupport, "prior"},
	} {
		t.Run(c.name, func(t *testing.T) {
			_, report, err := Explore(t.Context(), c.Target, c.f, Options{})
			t.Log(err)
			if !errors.Is(err, c.want) || !strings.Contains(err.Error(), c.text) {
				t.Errorf("got %v and %v", report, err)
			}
		})
	}
}

func TestRunsThatDisagreeAreNotTrusted(t *testing.T) {
	explored := func(l law) (run, *sample) {
		r := run{field: &field{Target: &l.Target, f: l.f}, effort: 1}
		s, err := r.explore(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		return r, s
	}
	l := twoModes("", 8, 0.97)
	higher := l
	higher.logp = func(x, g []float64) float64 { return l.logp(x, g) + 0.1 }
	first, a := explored(l)
	for want, other := range map[string]law{"on the modes": twoModes("", 8, 1-1e-12), "on log Z": higher} {
		second, b := explored(other)
		if err := agree([2]run{first, second}, [2]*sample{a, b}); !errors.Is(err, ErrUntrusted) || !strings.Contains(err.Error(), want) {
			t.Errorf("runs that disagree %s gave %v", want, err)
		}
	}
}

func TestAFailureOfTheFunctionEndsTheExploration(t *testing.T) {
	l, failure := twoModes("", 2, 0.5), errors.New("out of memory")
	var calls atomic.Int64
	_, _, err := Explore(t.Context(), l.Target, func(ctx context.Context, logp, gradient, x []float64) error {
		if calls.Add(1) == 40 {
			return failure
		}
		return l.f(ctx, logp, gradient, x)
	}, Options{})
	if !errors.Is(err, failure) {
		t.Error(err)
	}
}

func TestAPriorFindsASupportThatTheUsualStartsMiss(t *testing.T) {
	l := law{Target: Target{Dim: 2}, logZ: math.Log(2 * math.Pi), logp: func(x, _ []float64) float64 {
		if r := squaredDistance(x, []float64{5000, -7000}, math.Inf(1)); r < 1e4 {
			return -r / 2
		}
		return math.Inf(-1)
	}}
	l.Starts = []float64{5030, -7020, 4000, -7000}
	holds(t, l, 1, 10)
}

func TestTargetsThatNoDensityCouldHave(t *testing.T) {
	for want, target := range map[string]Target{
		"from 1 to":         {Dim: MaxDim + 1},
		"1 names for 2":     {Dim: 2, Names: []string{"a"}},
		"a name of its own": {Dim: 2, Names: []string{"a", "a"}},
		"must come first":   {Dim: 1, Lower: []float64{1}, Upper: []float64{1}},
		"1 lower and 0":     {Dim: 2, Lower: []float64{1}},
		"within its bounds": {Dim: 1, Lower: []float64{1}, Starts: []float64{0}},
	} {
		if err := target.Validate(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v gave %v", target, err)
		}
	}
}
