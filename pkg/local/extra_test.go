package local_test

import (
	"context"
	"slices"
	"testing"

	"github.com/ebb-sampler/ebb/pkg/client"
	"github.com/ebb-sampler/ebb/pkg/diffusion"
	"github.com/ebb-sampler/ebb/pkg/local"
	"github.com/ebb-sampler/ebb/pkg/model"
)

// The model puts each row's number and seed in its extra columns.
func TestBatchesCarryRowNumbersAndExtraColumns(t *testing.T) {
	m := model.FromDenoiser("numbered", "v1", diffusion.Info{Dim: 1, Extra: []string{"number", "seed"}},
		diffusion.DenoiserFunc(func(_ context.Context, dst, x diffusion.Batch, _ float64) error {
			for i := range x.Rows {
				dst.Data[i], dst.Extra[2*i], dst.Extra[2*i+1] = 3, float32(x.FirstRow)+float32(i), float32(x.Seed)
			}
			return nil
		}))
	engine, err := local.Start(t.Context(), m)
	if err != nil {
		t.Fatal(err)
	}
	defer engine.Close()
	job, err := engine.Submit(t.Context(), client.Request{Model: m, FirstRow: 40, Rows: 500, Seed: 9, Batch: 64})
	if err != nil {
		t.Fatal(err)
	}
	next := 40.0
	for chunk, err := range job.Rows(t.Context()) {
		if err != nil {
			t.Fatal(err)
		}
		for row := range slices.Chunk(chunk.Float64, 3) {
			if want := []float64{3, next, 9}; !slices.Equal(row, want) {
				t.Fatalf("got the row %v, want %v", row, want)
			}
			next++
		}
	}
	if names := job.Schema().Names(); next != 540 || !slices.Equal(names, []string{"c1", "number", "seed"}) {
		t.Errorf("the rows end at %v, with the columns %v", next, names)
	}

	remote, err := engine.Denoiser(t.Context(), m, model.Options{})
	if err != nil {
		t.Fatal(err)
	}
	dst, x := diffusion.NewBatch(2, 1), diffusion.NewBatch(2, 1)
	dst.Extra, x.Seed, x.FirstRow = make([]float32, 4), 5, 7
	if err := remote.Denoise(t.Context(), dst, x, 1); err != nil || !slices.Equal(dst.Extra, []float32{7, 5, 8, 5}) {
		t.Errorf("a remote scorer gave the extra columns %v: %v", dst.Extra, err)
	}
}
