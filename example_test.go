package ebb_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"

	"github.com/ebb-sampler/ebb"
	"github.com/ebb-sampler/ebb/pkg/table"
)

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// A table goes in, and new rows like its own come out in a file.
func Example() {
	dir, err := os.MkdirTemp("", "example")
	check(err)
	defer os.RemoveAll(dir)

	ctx := context.Background()
	var engine ebb.Engine
	defer engine.Close()
	m, err := engine.Train(ctx, ebb.From("examples/orders.csv"), ebb.TrainOptions{Width: 16, Updates: 20}) // tiny, to be quick
	check(err)
	check(m.Save(ctx, filepath.Join(dir, "orders.safetensors")))
	wrote, err := engine.Sample(ctx, m, ebb.To(filepath.Join(dir, "rows.parquet")), ebb.SampleOptions{Rows: 500, Given: []string{"product=mug"}})
	check(err)
	fmt.Println(wrote.Rows, "rows")
	// Output: 500 rows
}

// One model serves many calls, and the rows can stay in memory.
func ExampleEngine_Sample() {
	ctx := context.Background()
	var engine ebb.Engine
	defer engine.Close()
	ring, err := engine.Open(ctx, "ring8", ebb.OpenOptions{})
	check(err)
	for seed := range uint64(2) {
		_, err := engine.Sample(ctx, ring, ebb.Each(func(rows *table.Frame) error {
			fmt.Println(rows.Rows, "points in", rows.Schema.Width(), "dimensions")
			return nil
		}), ebb.SampleOptions{Rows: 3, Seed: seed})
		check(err)
	}
	// Output:
	// 3 points in 2 dimensions
	// 3 points in 2 dimensions
}

func ExampleEngine_Impute() {
	var engine ebb.Engine
	defer engine.Close()
	text := "size,colour\n" + strings.Repeat("1.5,red\n2.5,blue\n3.5,red\n", 10) + ",blue\n"
	in := ebb.Input{Path: "-", Read: table.ReadOptions{Stdin: strings.NewReader(text)}}
	var out strings.Builder
	filled, err := engine.Impute(context.Background(), in, &ebb.Output{Writer: &out}, ebb.ImputeOptions{Train: ebb.TrainOptions{Width: 16, Updates: 20}})
	check(err)
	fmt.Println("blanks filled:", filled.Blanks)
	fmt.Println("blanks left:", strings.Count(out.String(), "\n,"))
	// Output:
	// blanks filled: 1
	// blanks left: 0
}

// Noise takes a point off the ring, and denoising moves it back towards its mode.
func ExampleEngine_Denoise() {
	ctx := context.Background()
	var engine ebb.Engine
	defer engine.Close()
	ring, err := engine.Open(ctx, "ring8", ebb.OpenOptions{})
	check(err)
	var last *table.Frame
	keep := ebb.Each(func(rows *table.Frame) error {
		last = rows
		return nil
	})
	_, err = engine.Sample(ctx, ring, keep, ebb.SampleOptions{Rows: 1})
	check(err)
	_, err = engine.Noise(ctx, ebb.FromFrame(last), keep, ebb.NoiseOptions{Sigma: 0.2, Seed: 1})
	check(err)
	wrote, err := engine.Denoise(ctx, ebb.FromFrame(last), keep, ebb.DenoiseOptions{Sigma: 0.2, Model: ring})
	check(err)
	fmt.Println(wrote.Rows, "posterior mean")
	// Output: 1 posterior mean
}

// A table is a perfect copy of itself, which a limit refuses.
func ExampleEngine_Compare() {
	var engine ebb.Engine
	orders := ebb.From("examples/orders.csv")
	figures, err := engine.Compare(context.Background(), orders, orders, ebb.CompareOptions{MaxPoints: 50})
	check(err)
	err = figures.Check(ebb.Limits{MaxCopies: new(0.01)})
	fmt.Println(errors.Is(err, ebb.ErrLimit), err)
	// Output: true check failed: 1 is above MaxCopies 0.01
}

// A mixture is its own target, so the bound is that of the sampler alone.
func ExampleEngine_Bound() {
	ctx := context.Background()
	var engine ebb.Engine
	ring, err := engine.Open(ctx, "ring8", ebb.OpenOptions{})
	check(err)
	bounds, err := engine.Bound(ctx, ring, ebb.BoundOptions{Rows: 64})
	check(err)
	fmt.Println(bounds.Rows, "rows in each mean")
	// Output: 64 rows in each mean
}
