package logdensity_test

import (
	"context"
	"fmt"
	"log"

	"github.com/ebb-sampler/ebb"
	"github.com/ebb-sampler/ebb/pkg/density"
	"github.com/ebb-sampler/ebb/pkg/model"
	"github.com/ebb-sampler/ebb/pkg/model/logdensity"
)

func ExampleNew() {
	ctx := context.Background()
	wells, err := logdensity.New("wells", "1", density.Target{Dim: 1}, func(_ context.Context, logp, _, x []float64) error {
		for i, v := range x {
			logp[i] = -(v*v - 4) * (v*v - 4)
		}
		return nil
	})
	if err != nil {
		log.Fatal(err)
	}
	engine := &ebb.Engine{Served: []model.Served{wells}}
	defer engine.Close()
	found, err := engine.Explore(ctx, ebb.NewModel(wells), ebb.ExploreOptions{})
	if err != nil {
		fmt.Println(err)
		return
	}
	fmt.Printf("log Z = %.2f\n", found.LogZ)
	// Output: log Z = -0.11
}
