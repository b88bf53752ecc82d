// Paper repeats the experiment of Kwon, Fan and Lee (2022) on their three data
// sets: it trains a network on each, with and without spectral normalisation,
// and follows the bound, the measured distance and the loss.
//
//	go run ./bench/paper docs/img/bound.png
//
// It prints a line for each checkpoint, and draws them all in the file.
package main

import (
	"context"
	"fmt"
	"log"
	"math"
	"os"
	"slices"

	"github.com/ebb-sampler/ebb/pkg/model/mixture"
	"github.com/ebb-sampler/ebb/pkg/model/network"
	"github.com/ebb-sampler/ebb/pkg/solver"
	"github.com/ebb-sampler/ebb/pkg/table"
	"github.com/ebb-sampler/ebb/pkg/wasserstein/bound"
)

const (
	trainingRows = 20_000
	boundRows    = 2000
)

var checkpoints = []int{10, 30, 90, 250, 750, 2000, 5000}

// A dataSet is a mixture, so that its score is known exactly.
type dataSet struct {
	name      string
	means     [][]float64
	deviation float64
}

var dataSets = []dataSet{
	{"Gaussian", [][]float64{{0, 0}}, math.Sqrt(0.1)},
	{"Two moons", moons(), 0.05},
	{"Four clusters", [][]float64{{-0.5, -0.5}, {-0.5, 0.5}, {0.5, -0.5}, {0.5, 0.5}}, 0.0125},
}

// moons returns points along scikit-learn's two half circles, halved, and about
// one deviation of their noise apart.
func moons() (means [][]float64) {
	const n = 32
	for k := range n {
		sin, cos := math.Sincos(math.Pi * float64(k) / (n - 1))
		means = append(means, []float64{cos / 2, sin / 2}, []float64{(1 - cos) / 2, (0.5 - sin) / 2})
	}
	return means
}

// A run is one training, and the bound at each checkpoint that it reached.
type run struct {
	title   string
	results []*bound.Result
}

// searched hides a network's proved L_s. Without spectral normalisation that is
// far above the true one, and the paper too finds L_s by a search.
type searched struct{ *network.Model }

func (searched) ScoreLipschitz(float64) float64 { return math.Inf(1) }

func train(ctx context.Context, d dataSet, spectral bool) (r run, err error) {
	truth, err := mixture.New(mixture.Parameters{Means: d.means, Variances: slices.Repeat([]float64{d.deviation * d.deviation}, len(d.means))})
	if err != nil {
		return r, err
	}
	var models []*network.Model
	rows := table.NewPoints(table.PointSchema(table.Float64, []int{2}, nil), truth.Draw(trainingRows, 99))
	_, err = network.Train(ctx, rows, network.Options{
		Width: 64, Depth: 3, Updates: slices.Max(checkpoints), Minibatch: 256, SpectralNorm: spectral,
		CheckpointEvery: checkpoints[0], Checkpoint: func(update int, m *network.Model) {
			if slices.Contains(checkpoints, update) {
				models = append(models, m)
			}
		},
	})
	if err != nil {
		return r, err
	}
	options := bound.Options{Truth: truth, Rows: boundRows, Solver: solver.Request{Solver: "dpmpp-2m-sde", Grid: "karras", Steps: 128}}
	r.title = d.name
	if spectral {
		r.title += ", spectral norm"
	}
	for k, m := range models {
		var b *bound.Result
		if spectral {
			b, err = bound.Compute(ctx, m, options)
		} else {
			b, err = bound.Compute(ctx, searched{m}, options)
		}
		if err != nil {
			return r, err
		}
		r.results = append(r.results, b)
		fmt.Printf("%-29s %5d  loss %-8.3g theorem %-9.3g %s  coupled %-7.3g paired %-7.3g their W2 %-7.3g (%.2fx)  measured %-7.3g floor %.3g\n",
			r.title, checkpoints[k], *b.ScoreLoss, b.Theorem, b.Certainty, *b.Coupled, b.Coupling.Paired, b.Coupling.W2, *b.Coupled/b.Coupling.W2, b.Measured, b.Floor)
	}
	return r, nil
}

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: paper FILE.png")
	}
	var runs [2][]run
	for _, d := range dataSets {
		for row, spectral := range []bool{false, true} {
			r, err := train(context.Background(), d, spectral)
			if err != nil {
				log.Fatal(err)
			}
			runs[row] = append(runs[row], r)
		}
	}
	if err := save(os.Args[1], runs); err != nil {
		log.Fatal(err)
	}
}
