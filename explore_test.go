package ebb_test

import (
	"bytes"
	"context"
	"errors"
	"math"
	"strconv"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/ebb-sampler/ebb"
	"github.com/ebb-sampler/ebb/pkg/density"
	"github.com/ebb-sampler/ebb/pkg/local"
	"github.com/ebb-sampler/ebb/pkg/model"
	"github.com/ebb-sampler/ebb/pkg/model/logdensity"
	"github.com/ebb-sampler/ebb/pkg/table"
	"github.com/ebb-sampler/ebb/pkg/table/formats"
)

// gamma is the density of a rate with the law Gamma(3), and of a day that is known to a minute.
func gamma(t *testing.T) model.Served {
	target := density.Target{Dim: 2, Names: []string{"rate", "day"}, Lower: []float64{0, math.Inf(-1)}}
	served, err := logdensity.New("gamma", "1", target, func(_ context.Context, logp, _, x []float64) error {
		for i := range logp {
			rate, day := x[2*i], (x[2*i+1]-2458000)/1e-3
			logp[i] = 2*math.Log(rate) - rate - day*day/2
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return served
}

func TestADensityGivesTheSameRowsHereAndThroughScorers(t *testing.T) {
	served := gamma(t)
	cluster, err := local.Start(t.Context(), served)
	if err != nil {
		t.Fatal(err)
	}
	defer cluster.Close()
	described, err := cluster.Served(t.Context(), "gamma", "", nil)
	if err != nil {
		t.Fatal(err)
	}
	here := &ebb.Engine{Served: []model.Served{served}}
	defer here.Close()
	sample := func(e *ebb.Engine, m *ebb.Model, o ebb.SampleOptions) (string, error) {
		var text bytes.Buffer
		o.Rows, o.Seed = 500, 1
		_, err := e.Sample(t.Context(), m, &ebb.Output{Writer: &text, Format: formats.CSV}, o)
		return text.String(), err
	}
	m := ebb.NewModel(served)
	first, firstErr := sample(here, m, ebb.SampleOptions{})
	second, secondErr := sample(&ebb.Engine{Cluster: cluster.Client}, ebb.NewModel(described), ebb.SampleOptions{Job: ebb.JobOptions{Batch: 77}})
	if err := errors.Join(firstErr, secondErr); err != nil || first != second {
		t.Fatalf("the rows differ, or else: %v", err)
	}
	if !strings.HasPrefix(first, "rate,day\n") || strings.Count(first, ",2458000.00")+strings.Count(first, ",2457999.99") < 499 {
		t.Errorf("the rows begin %.200q", first)
	}
	found, err := here.Explore(t.Context(), m, ebb.ExploreOptions{})
	if want := math.Log(2 * 1e-3 * math.Sqrt(2*math.Pi)); err != nil || math.Abs(found.LogZ-want) > 0.01 {
		t.Errorf("log Z should be %.4f: %v, %v", want, found, err)
	}
	for _, o := range []ebb.SampleOptions{{Time: 0.5}, {Given: []string{"rate=1"}}} {
		if _, err := sample(&ebb.Engine{Progress: func(p ebb.Progress) { t.Error("it began", p.Task) }}, ebb.NewModel(served), o); err == nil || !strings.Contains(err.Error(), "density") {
			t.Errorf("%+v gave %v", o, err)
		}
	}
}

func TestADensitysLikelihoodIsNormalised(t *testing.T) {
	served := gamma(t)
	e := &ebb.Engine{Served: []model.Served{served}}
	defer e.Close()
	score := func(o ebb.LikelihoodOptions) ([]string, error) {
		var text bytes.Buffer
		rows := table.NewPoints(table.PointSchema(table.Float64, []int{2}, []string{"day", "rate"}), []float64{2458000.001, 2, 2458000, -1})
		_, err := e.Likelihood(t.Context(), ebb.NewModel(served), ebb.FromFrame(rows), &ebb.Output{Writer: &text, Format: formats.CSV}, o)
		return strings.Fields(text.String()), err
	}
	lines, err := score(ebb.LikelihoodOptions{})
	if err != nil {
		t.Fatal(err)
	}
	got, _ := strconv.ParseFloat(strings.TrimPrefix(lines[1], "1,"), 64)
	want := distuv.Gamma{Alpha: 3, Beta: 1}.LogProb(2) + distuv.Normal{Mu: 2458000, Sigma: 1e-3}.LogProb(2458000.001)
	if math.Abs(got-want) > 0.01 || lines[2] != "2," {
		t.Errorf("the scores are %q, not %.4f and a blank", lines, want)
	}
	if _, err := score(ebb.LikelihoodOptions{Flow: true}); !errors.Is(err, ebb.ErrOptions) {
		t.Errorf("a flow gave %v", err)
	}
}
