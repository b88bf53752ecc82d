// Command observe measures `ebb sample --observe` on the usual mixture benchmark, given only the
// mixture's denoiser. It prints the sliced W₂ to the exact posterior, beside that of exact draws.
// The exit status is 1 unless every seed is under half of MCGDiff's published figure.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"slices"

	"github.com/ebb-sampler/ebb"
	"github.com/ebb-sampler/ebb/pkg/model"
	"github.com/ebb-sampler/ebb/pkg/table"
)

var (
	seeds     = flag.Uint64("seeds", 5, "seeds, from 1")
	problems  = flag.Int("problems", 6, "random problems for each seed")
	rows      = flag.Int("n", 2000, "rows for each problem")
	particles = flag.Int("particles", 0, "particles for each row; 0 is the default")
)

func sample(p *problem, seed uint64) (x [][]float64, doubts ebb.Doubts, err error) {
	m, err := p.blackBox()
	if err != nil {
		return nil, doubts, err
	}
	e := ebb.Engine{Served: []model.Served{m}}
	defer e.Close()
	out := ebb.Each(func(f *table.Frame) error {
		x = slices.AppendSeq(x, slices.Chunk(f.AppendRows(nil), len(p.a)))
		return nil
	})
	result, err := e.Sample(context.Background(), ebb.NewModel(m), out, ebb.SampleOptions{
		Rows: uint64(*rows), Seed: seed, Particles: *particles,
		Observe: &ebb.Observation{Matrix: [][]float64{p.a}, Values: []float64{p.y}, Noise: []float64{p.s}},
	})
	return x, result.Doubts, err
}

func main() {
	flag.Parse()
	missed := false
	fmt.Println("  d  seed    Ebb  floor  MCGDiff  collapsed")
	for _, c := range []struct {
		dim       int
		published float64
	}{{10, 2.3}, {100, 2.8}} {
		for seed := uint64(1); seed <= *seeds; seed++ {
			var own, floor, collapsed float64
			for k := range *problems {
				random := rand.New(rand.NewPCG(seed, uint64(c.dim<<16+k)))
				p := newProblem(random, c.dim)
				x, doubts, err := sample(p, random.Uint64())
				if err != nil {
					log.Fatal(err)
				}
				exact := p.exact(random, *rows)
				own += sliced(random, x, exact) / float64(*problems)
				floor += sliced(random, p.exact(random, *rows), exact) / float64(*problems)
				collapsed += float64(doubts.Collapsed) / float64(*problems**rows)
			}
			fmt.Printf("%3d  %4d  %5.2f  %5.2f  %7.1f  %8.2f%%\n", c.dim, seed, own, floor, c.published, 100*collapsed)
			missed = missed || own >= c.published/2
		}
	}
	if missed {
		os.Exit(1)
	}
}
