package density

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"testing"

	"github.com/ebb-sampler/ebb/internal/raw"
)

// holds explores a law, and checks log Z and the rows against the true values.
func holds(t *testing.T, l law, seed uint64, rows int) {
	t.Helper()
	s, report, err := Explore(t.Context(), l.Target, l.f, Options{Seed: seed})
	if err != nil {
		t.Fatal(err)
	}
	t.Logf("%v; off by %.4f", report, report.LogZ-l.logZ)
	if off := math.Abs(report.LogZ - l.logZ); off > 0.05 || off > 3*report.LogZError {
		t.Errorf("log Z is %.4f ± %.4f, and should be %.4f", report.LogZ, report.LogZError, l.logZ)
	}
	l.judge(t, draw(t, s, l, seed, 0, rows))
}

func (l law) judge(t *testing.T, x []float64) {
	t.Helper()
	rows := len(x) / l.Dim
	for k, check := range l.checks {
		sum, squares := 0.0, 0.0
		for i := range rows {
			v := check.of(x[i*l.Dim:][:l.Dim])
			sum, squares = sum+v, squares+v*v
		}
		mean := sum / float64(rows)
		deviation := math.Sqrt(squares/float64(rows) - mean*mean)
		if math.Abs(mean-check.mean) > 4*deviation/math.Sqrt(float64(rows))+2*shortfall {
			t.Errorf("check %d has the mean %.4f, and should have %.4f", k, mean, check.mean)
		}
	}
}

func draw(t *testing.T, s *Sampler, l law, seed, first uint64, rows int) []float64 {
	t.Helper()
	offsets, x := make([]float32, rows*l.Dim), make([]float64, rows*l.Dim)
	if err := s.Draw(t.Context(), l.f, offsets, seed, first); err != nil {
		t.Fatal(err)
	}
	for i, v := range offsets {
		x[i] = s.Shift[i%l.Dim] + float64(v)
	}
	return x
}

func TestKnownLaws(t *testing.T) {
	far := ridge("far from 0, at unlike scales", []float64{2458000.5, 1e-6, 3e4}, []float64{1e-3, 1e-8, 1e3}, 0.5)
	for _, l := range []law{twoModes("two modes", 8, 0.9), bounded(), far, student("Cauchy", 1, 1).blind()} {
		t.Run(l.name, func(t *testing.T) { holds(t, l, 1, 10000) })
	}
}

func TestRowsDependOnTheirNumberAndTheSeedAlone(t *testing.T) {
	l := twoModes("", 3, 0.5)
	s, report, err := Explore(t.Context(), l.Target, l.f, Options{})
	if err != nil {
		t.Fatal(err)
	}
	again, second, _ := Explore(t.Context(), l.Target, l.f, Options{})
	if !reflect.DeepEqual(s, again) || report != second {
		t.Errorf("one seed gave %v and %v", report, second)
	}
	for _, steps := range []int{0, 3} {
		s.Steps = steps
		whole := draw(t, s, l, 7, 0, 1500)
		if parts := slices.Concat(draw(t, s, l, 7, 0, 1), draw(t, s, l, 7, 1, 38), draw(t, s, l, 7, 39, 1461)); !slices.Equal(whole, parts) {
			t.Errorf("with %d steps, rows depend on their batch", steps)
		}
		if slices.Equal(whole[:3], draw(t, s, l, 8, 0, 1)) {
			t.Error("the seed changes nothing")
		}
	}
}

// The proposal is of another law, so only the moves and the weights can make the rows right.
func TestAnnealingCorrectsAWrongProposal(t *testing.T) {
	wrong := ridge("", []float64{0.5, 0, -0.3}, []float64{1.5, 1, 2}, 0)
	right := ridge("", []float64{0, 0, 0}, []float64{1, 0.7, 1}, 0.7)
	for _, l := range []law{right, right.blind()} {
		s, _, err := Explore(t.Context(), wrong.Target, wrong.f, Options{})
		if err != nil {
			t.Fatal(err)
		}
		s.Target, s.Steps = l.Target, 8
		r := &run{Sampler: s, field: &field{Target: &l.Target, f: l.f}, effort: 1}
		weighed, err := r.weigh(t.Context(), 30000, false)
		if err != nil {
			t.Fatal(err)
		}
		if math.Abs(weighed.logZ-l.logZ) > 4*weighed.error() || weighed.error() > 0.02 {
			t.Errorf("log Z is %.3f ± %.3f, and should be %.3f", weighed.logZ, weighed.error(), l.logZ)
		}
		s.Tries = weighed.tries()
		s.LogBound = weighed.logZ + math.Log(s.Tries)
		l.judge(t, draw(t, s, l, 1, 0, 2000))
	}
}

// The density is a tilted double well beside a funnel, in arithmetic that every processor rounds alike.
func TestGoldenRows(t *testing.T) {
	l := law{Target: Target{Dim: 3, Gradient: true, Lower: []float64{math.Inf(-1), 0, -9}}, logp: func(x, g []float64) float64 {
		well, u := float64(x[0]*x[0])-4, (x[2]-x[0])/x[1]
		g[0], g[1], g[2] = float64(-4*x[0]*well)+0.25+u/x[1], float64(u*u)/x[1]-1, -u/x[1]
		return float64(x[0]/4) - float64(well*well) - x[1] - float64(u*u/2)
	}}
	s, _, err := Explore(t.Context(), l.Target, l.f, Options{})
	if err != nil {
		t.Fatal(err)
	}
	const want = "24913c8bad5fb04b"
	if got := fmt.Sprintf("%.8x", sha256.Sum256(raw.Bytes(draw(t, s, l, 1, 0, 1000)))); got != want {
		t.Errorf("the rows have the hash %s: if that is meant, raise the numerics version", got)
	}
}

func FuzzSampler(f *testing.F) {
	l := twoModes("", 2, 0.5)
	s, _, err := Explore(f.Context(), l.Target, l.f, Options{})
	if err != nil {
		f.Fatal(err)
	}
	text, _ := json.Marshal(s)
	f.Add(text)
	f.Fuzz(func(t *testing.T, text []byte) {
		var s Sampler
		if json.Unmarshal(text, &s) != nil || s.Validate(2) != nil || s.CallsPerRow() > 100 {
			return
		}
		if err := s.Draw(t.Context(), l.f, make([]float32, 4), 1, 0); err != nil && !errors.Is(err, ErrUntrusted) && !errors.Is(err, ErrUndefined) {
			t.Error(err)
		}
	})
}
