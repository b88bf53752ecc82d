package main

import (
	"context"
	"fmt"
	"iter"
	"math"
	"math/rand/v2"

	"github.com/ebb-sampler/ebb/pkg/model"
	"github.com/ebb-sampler/ebb/pkg/model/mixture"
	"github.com/ebb-sampler/ebb/pkg/model/network"
	"github.com/ebb-sampler/ebb/pkg/table"
)

// models yields random mixtures, and networks trained on random curves.
func models() iter.Seq2[string, model.Model] {
	return func(yield func(string, model.Model) bool) {
		r := rand.New(rand.NewPCG(*seed, 0))
		for i := range *mixtures {
			dim, components := []int{2, 4, 16}[i%3], 3+r.IntN(14)
			if !yield(fmt.Sprintf("mixture of %d in %d-D", components, dim), randomMixture(r, dim, components)) {
				return
			}
		}
		for i := range *networks {
			dim := []int{2, 3, 8}[i%3]
			m := must(network.Train(context.Background(), randomCurve(r, dim), network.Options{Width: 64, Depth: 3, Updates: 3000, Seed: *seed}))
			if !yield(fmt.Sprintf("network, a curve in %d-D", dim), m) {
				return
			}
		}
	}
}

func randomMixture(r *rand.Rand, dim, components int) model.Model {
	var p mixture.Parameters
	width := 0.05 * math.Pow(6, r.Float64())
	for range components {
		mean := make([]float64, dim)
		for j := range mean {
			mean[j] = r.NormFloat64()
		}
		p.Means, p.Weights = append(p.Means, mean), append(p.Weights, 0.3+r.Float64())
		p.Variances = append(p.Variances, width*width*(0.4+1.6*r.Float64()))
	}
	return must(mixture.New(p))
}

// randomCurve returns noisy points along an arc whose coordinates are sine waves.
func randomCurve(r *rand.Rand, dim int) *table.Frame {
	const points = 10000
	frequencies, phases := make([]float64, dim), make([]float64, dim)
	for j := range dim {
		frequencies[j], phases[j] = 2+8*r.Float64(), 2*math.Pi*r.Float64()
	}
	var block []float32
	for range points {
		u := r.Float64()
		for j := range dim {
			block = append(block, float32(math.Sin(frequencies[j]*u+phases[j])+0.06*r.NormFloat64()))
		}
	}
	return table.NewPoints(table.PointSchema(table.Float32, []int{dim}, nil), block)
}
