package main

import (
	"context"
	"fmt"
	"math"
	"time"

	"github.com/ebb-sampler/ebb/internal/kernel"
	"github.com/ebb-sampler/ebb/pkg/diffusion"
	"github.com/ebb-sampler/ebb/pkg/model"
)

// A trial is one call of a denoiser on normal rows.
type trial struct {
	workload
	precision    string
	scale, sigma float64 // of the rows, and of their noise
}

func (t trial) at(scale, sigma float64) trial {
	t.scale, t.sigma = scale, sigma
	return t
}

// A cliff is an awkward trial, and the ordinary ones that it should keep up with.
type cliff struct {
	name   string
	trials []trial // the awkward one first
}

func cliffs() (all []cliff) {
	add := func(name string, trials ...trial) { all = append(all, cliff{name, trials}) }
	extremes := func(name string, usual trial) {
		add(name+", values of 1e-20", usual.at(1e-20, 1e-20), usual)
		add(name+", denormal values", usual.at(1e-40, 1), usual)
		add(name+", values of 1e9", usual.at(1e9, 1e9), usual)
		add(name+", far from the data", usual.at(1e3, 1e-3), usual)
	}
	for _, precision := range []string{"float32", "int16"} {
		mlp := func(dim, width int) trial {
			return trial{workload{dim: dim, width: width, depth: 3}, precision, 1, 1}
		}
		name := precision + " network"
		add(name+", width 100 (64, 128)", mlp(16, 100), mlp(16, 64), mlp(16, 128))
		add(name+", width 257 (256)", mlp(16, 257), mlp(16, 256))
		add(name+", dimension 3 (2, 8)", mlp(3, 64), mlp(2, 64), mlp(8, 64))
		add(name+", dimension 5 (2, 8)", mlp(5, 64), mlp(2, 64), mlp(8, 64))
		add(name+", dimension 130 (128)", mlp(130, 128), mlp(128, 128))
		extremes(name, mlp(16, 128))
	}
	mixture := func(dim, components int, full bool) trial {
		return trial{workload{dim: dim, components: components, full: full}, "", 1, 1}
	}
	add("mixture, dimension 3 (2, 4)", mixture(3, 25, false), mixture(2, 25, false), mixture(4, 25, false))
	add("mixture, dimension 130 (64)", mixture(130, 64, false), mixture(64, 64, false))
	add("mixture, 1,000 components in 2d (64)", mixture(2, 1000, false), mixture(2, 64, false))
	add("mixture, 1,000 components in 32d (64)", mixture(32, 1000, false), mixture(32, 64, false))
	add("mixture, covariances in 2d (variances)", mixture(2, 25, true), mixture(2, 25, false))
	add("mixture, covariances in 32d (variances)", mixture(32, 64, true), mixture(32, 64, false))
	extremes("mixture", mixture(32, 64, false))
	return all
}

// printCliffs compares rates of work on one core.
func printCliffs(ctx context.Context) error {
	fmt.Print("| case (its neighbours) | GFLOP/s | of the neighbours' mean |\n| --- | ---: | ---: |\n")
	for _, c := range cliffs() {
		rates, err := c.rates(ctx)
		if err != nil {
			return fmt.Errorf("%s: %w", c.name, err)
		}
		usual := 0.0
		for _, rate := range rates[1:] {
			usual += rate / float64(len(rates)-1)
		}
		fmt.Printf("| %s | %.0f | %.0f%% |\n", c.name, 2*rates[0]/1e9, 100*rates[0]/usual)
	}
	return nil
}

// rates returns each trial's best multiply-adds a second. They take turns, so
// that other work on the machine slows them alike.
func (c cliff) rates(ctx context.Context) ([]float64, error) {
	const rows, turns = 960, 30
	var calls []func() error
	for _, t := range c.trials {
		m, err := t.model()
		if err != nil {
			return nil, err
		}
		d, err := m.Open(model.Options{Precision: t.precision})
		if err != nil {
			return nil, err
		}
		x, dst := diffusion.NewBatch(rows, t.dim), diffusion.NewBatch(rows, t.dim)
		kernel.Normal(x.Data, t.dim, kernel.Key{}, 0)
		kernel.Combine(x.Data, kernel.Term{A: float32(t.scale), X: x.Data})
		calls = append(calls, func() error { return d.Denoise(ctx, dst, x, t.sigma) })
	}
	rates := make([]float64, len(calls))
	for range turns {
		for i, call := range calls {
			start := time.Now()
			if err := call(); err != nil {
				return nil, err
			}
			rates[i] = math.Max(rates[i], rows*c.trials[i].multiplyAdds()/time.Since(start).Seconds())
		}
	}
	return rates, nil
}
