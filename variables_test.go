package ebb_test

import (
	"bytes"
	"context"
	"encoding/csv"
	"math"
	"slices"
	"strconv"
	"testing"

	"github.com/ebb-sampler/ebb"
	"github.com/ebb-sampler/ebb/pkg/density"
	"github.com/ebb-sampler/ebb/pkg/local"
	"github.com/ebb-sampler/ebb/pkg/model/logdensity"
	"github.com/ebb-sampler/ebb/pkg/table/formats"
)

func TestADensityGivesItsVariablesInFloat64(t *testing.T) {
	const day = 2458000
	logp := func(_ context.Context, logp, _, x []float64) error {
		for i, v := range x {
			logp[i] = -(v - day) * (v - day) / 2e-6
		}
		return nil
	}
	served, err := logdensity.WithVariables("day", "1", density.Target{Dim: 1}, logp, []string{"day", "late"}, func(_ context.Context, dst, x []float64) error {
		for i, v := range x {
			dst[2*i], dst[2*i+1] = v, v-day
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	cluster, err := local.Start(t.Context(), served)
	if err != nil {
		t.Fatal(err)
	}
	defer cluster.Close()
	described, err := cluster.Served(t.Context(), "day", "", nil)
	if err != nil {
		t.Fatal(err)
	}
	var text bytes.Buffer
	engine, options := &ebb.Engine{Cluster: cluster.Client}, ebb.SampleOptions{Rows: 1000, Seed: 1, Job: ebb.JobOptions{Batch: 300}}
	if _, err := engine.Sample(t.Context(), ebb.NewModel(described), &ebb.Output{Writer: &text, Format: formats.CSV}, options); err != nil {
		t.Fatal(err)
	}
	rows, err := csv.NewReader(&text).ReadAll()
	if err != nil || len(rows) != 1001 || !slices.Equal(rows[0], []string{"day", "late"}) {
		t.Fatalf("%d lines, which begin %q: %v", len(rows), rows[:min(len(rows), 2)], err)
	}
	squares := 0.0
	for _, row := range rows[1:] {
		v, _ := strconv.ParseFloat(row[0], 64)
		late, _ := strconv.ParseFloat(row[1], 64)
		if squares += late * late; v-day != late {
			t.Fatalf("the variables of %q disagree", row)
		}
	}
	if deviation := math.Sqrt(squares / 1000); math.Abs(deviation/1e-3-1) > 0.1 {
		t.Errorf("the deviation is %g, not 0.001", deviation)
	}
}
