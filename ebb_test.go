package ebb_test

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ebb-sampler/ebb"
	"github.com/ebb-sampler/ebb/pkg/solver"
)

func TestRefusalsHaveNamesAndComeBeforeTraining(t *testing.T) {
	ctx, dir := t.Context(), t.TempDir()
	data, spec, rows := filepath.Join(dir, "t.csv"), filepath.Join(dir, "s.yaml"), filepath.Join(dir, "rows.csv")
	check(os.WriteFile(data, []byte("x,word\n"+strings.Repeat("1.5,a\n2.5,b\n", 20)), 0o600))
	check(os.WriteFile(spec, []byte("{kind: external, name: other}"), 0o600))
	e := ebb.Engine{Progress: func(p ebb.Progress) {
		if p.Task != "reading" {
			t.Errorf("it began %s", p.Task)
		}
	}}
	defer e.Close()
	m, err := e.Open(ctx, data, ebb.OpenOptions{})
	check(err)
	second := func(_ any, err error) error { return err }
	for i, c := range []struct{ got, want error }{
		{second(e.Open(ctx, "ring9", ebb.OpenOptions{})), fs.ErrNotExist},
		{second(e.Open(ctx, "missing.csv", ebb.OpenOptions{})), fs.ErrNotExist},
		{second(e.Open(ctx, "missing.safetensors", ebb.OpenOptions{})), fs.ErrNotExist},
		{second(e.Open(ctx, spec, ebb.OpenOptions{})), ebb.ErrNotServed},
		{m.Save(ctx, rows), ebb.ErrOptions},
		{second(e.Sample(ctx, m, nil, ebb.SampleOptions{})), ebb.ErrOptions},
		{second(e.Sample(ctx, m, ebb.To(data), ebb.SampleOptions{})), ebb.ErrOverwrite},
		{second(e.Sample(ctx, m, ebb.To(rows), ebb.SampleOptions{Time: 1})), ebb.ErrNotPoints},
		{second(e.Sample(ctx, m, ebb.To(rows), ebb.SampleOptions{Guidance: 2})), ebb.ErrOptions},
		{second(e.Sample(ctx, m, ebb.To(rows), ebb.SampleOptions{Job: ebb.JobOptions{Precision: "half"}})), ebb.ErrOptions},
		{second(e.Sample(ctx, m, ebb.To(rows), ebb.SampleOptions{Trace: ebb.Trace{Output: ebb.To(data)}})), ebb.ErrOverwrite},
		{second(e.Impute(ctx, ebb.From(data), ebb.To(data), ebb.ImputeOptions{})), ebb.ErrOverwrite},
		{second(e.Noise(ctx, ebb.From(data), ebb.To(rows), ebb.NoiseOptions{})), ebb.ErrOptions},
		{second(e.Denoise(ctx, ebb.From(data), ebb.To(rows), ebb.DenoiseOptions{Sigma: 1, Task: solver.Draw})), ebb.ErrOptions},
		{second(e.Bound(ctx, m, ebb.BoundOptions{})), ebb.ErrNoTarget},
		{e.Publish(ctx, m, "rows", ebb.SampleOptions{}), ebb.ErrOptions},
	} {
		if !errors.Is(c.got, c.want) || strings.Contains(c.got.Error(), "--") {
			t.Errorf("case %d: got %v, want %v and no flag", i, c.got, c.want)
		}
	}
	if left, _ := os.ReadDir(dir); len(left) != 2 {
		t.Errorf("the folder holds %v", left)
	}
}

func TestAModelGivesTheSameRowsWhateverItDidBefore(t *testing.T) {
	var e ebb.Engine
	defer e.Close()
	used, err := e.Train(t.Context(), ebb.From("examples/orders.csv"), ebb.TrainOptions{Width: 16, Updates: 20})
	check(err)
	path := filepath.Join(t.TempDir(), "m.safetensors")
	check(used.Save(t.Context(), path))
	sample := func(m *ebb.Model, o ebb.SampleOptions) string {
		var text strings.Builder
		o.Rows = 20
		if _, err := e.Sample(t.Context(), m, &ebb.Output{Writer: &text}, o); err != nil {
			t.Fatal(err)
		}
		return text.String()
	}
	for _, o := range []ebb.SampleOptions{{}, {Given: []string{"product=mug"}}, {Given: []string{"region=north"}}, {Seed: 1, FirstRow: 5}} {
		fresh, err := e.Open(t.Context(), path, ebb.OpenOptions{})
		check(err)
		if got, want := sample(used, o), sample(fresh, o); got != want {
			t.Errorf("%+v gave\n%s\nwant\n%s", o, got, want)
		}
	}
}

func TestAModelThatWasTrainedForPlainRowsStillServesGivenCells(t *testing.T) {
	var e ebb.Engine
	defer e.Close()
	in, options := ebb.From("examples/orders.csv"), ebb.TrainOptions{Width: 16, Updates: 20}
	whole, err := e.Train(t.Context(), in, options)
	check(err)
	late := e.Untrained(in, options)
	for _, given := range [][]string{nil, nil, {"region=north"}, nil} {
		var got, want strings.Builder
		_, err = e.Sample(t.Context(), late, &ebb.Output{Writer: &got}, ebb.SampleOptions{Rows: 50, Given: given})
		check(err)
		_, err = e.Sample(t.Context(), whole, &ebb.Output{Writer: &want}, ebb.SampleOptions{Rows: 50, Given: given})
		check(err)
		if got.String() != want.String() {
			t.Errorf("given %q, the rows are not those of the model that was trained at once", given)
		}
	}
}

func TestProgressEndsAtTheTotal(t *testing.T) {
	var last ebb.Progress
	e := ebb.Engine{Progress: func(p ebb.Progress) { last = p }}
	defer e.Close()
	ring, err := e.Open(t.Context(), "ring8", ebb.OpenOptions{})
	check(err)
	_, err = e.Sample(t.Context(), ring, &ebb.Output{Writer: io.Discard}, ebb.SampleOptions{})
	if want := (ebb.Progress{Task: "sampling", Unit: "rows", Done: 1000, Total: 1000, Ended: true}); err != nil || last != want {
		t.Errorf("ended with %+v and %v", last, err)
	}
}
