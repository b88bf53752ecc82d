package test

// This file is a program that follows the manual of commit 9e582a7. It imports
// every path that the manual names. A change that breaks it breaks users too.

import (
	"context"
	"fmt"
	"log"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ebb-sampler/ebb"
	"github.com/ebb-sampler/ebb/pkg/client"
	_ "github.com/ebb-sampler/ebb/pkg/codec"
	"github.com/ebb-sampler/ebb/pkg/diffusion"
	"github.com/ebb-sampler/ebb/pkg/diffusion/sde"
	"github.com/ebb-sampler/ebb/pkg/efron"
	"github.com/ebb-sampler/ebb/pkg/local"
	"github.com/ebb-sampler/ebb/pkg/messages"
	"github.com/ebb-sampler/ebb/pkg/model"
	_ "github.com/ebb-sampler/ebb/pkg/model/adapter"
	"github.com/ebb-sampler/ebb/pkg/model/kinds"
	_ "github.com/ebb-sampler/ebb/pkg/model/mixture"
	"github.com/ebb-sampler/ebb/pkg/model/spin"
	"github.com/ebb-sampler/ebb/pkg/solver"
	_ "github.com/ebb-sampler/ebb/pkg/stages"
	"github.com/ebb-sampler/ebb/pkg/wasserstein"
	"github.com/ebb-sampler/ebb/pkg/wasserstein/bound"
	"github.com/ebb-sampler/ebb/pkg/wasserstein/quality"
)

// The identifiers that the manual names in its prose.
var (
	_ = []any{
		client.New, (*client.Job).Rows, (*client.Job).Watch, efron.Correct, sde.Register, spin.Plant,
		solver.Fit, solver.NewPlan, solver.Numerics, solver.Request{}, (*solver.Plan).Drive, (*solver.Plan).Start, (*solver.Plan).Run,
		model.Model.Open, model.Options.ForSampling, diffusion.Info{}.Equation,
		wasserstein.Exact, wasserstein.Measure, wasserstein.BetweenGaussians, quality.Compare, bound.Result{},
		messages.Worker{}, messages.Shape{}, messages.ScoreRequest{}, messages.ScoreReply{}, messages.Description{},
	}
	_ diffusion.Denoiser
	_ sde.Equation
)

// The statements after the first block are those of docs/install.md, with checks added.
func TestTheReleasedManualsSnippet(t *testing.T) {
	ctx, path := t.Context(), filepath.Join(t.TempDir(), "orders.safetensors")
	noError := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	noError(new(ebb.Engine).Untrained(ebb.From("../examples/orders.csv"), ebb.TrainOptions{Width: 16, Depth: 2, Updates: 10}).Save(ctx, path))

	m, err := kinds.Open(path)
	noError(err)
	given, err := client.Given(m, "product=mug")
	noError(err)
	engine, err := local.Start(ctx)
	noError(err)
	defer engine.Close()
	job, err := engine.Submit(ctx, client.Request{Model: m, Input: given, Rows: 3, Seed: 1})
	noError(err)
	var printed strings.Builder
	for chunk, err := range job.Rows(ctx) {
		noError(err)
		for i := range chunk.Rows {
			fmt.Fprintf(&printed, "%s\n", chunk.AppendJSON(nil, i))
		}
	}
	if strings.Count(printed.String(), `"product":"mug"`) != 3 {
		t.Errorf("it printed %s", &printed)
	}
}

// The example of pkg/local, to which the manual links.
func Example_ownDenoiser() {
	normal := model.FromDenoiser("normal", "v1", diffusion.Info{Dim: 1, SigmaMin: 0.01, SigmaMax: 300},
		diffusion.DenoiserFunc(func(_ context.Context, dst, x diffusion.Batch, sigma float64) error {
			for i, v := range x.Data {
				dst.Data[i] = 3 + (v-3)/float32(1+sigma*sigma)
			}
			return nil
		}))

	ctx := context.Background()
	engine, err := local.Start(ctx, normal)
	if err != nil {
		log.Fatal(err)
	}
	defer engine.Close()
	job, err := engine.Submit(ctx, client.Request{Model: normal, Rows: 20_000, Seed: 1})
	if err != nil {
		log.Fatal(err)
	}
	var sum float64
	for chunk, err := range job.Rows(ctx) {
		if err != nil {
			log.Fatal(err)
		}
		for i := range chunk.Rows {
			sum += chunk.At(i, 0)
		}
	}
	fmt.Printf("mean %.1f\n", sum/20_000)
	// Output: mean 3.0
}
