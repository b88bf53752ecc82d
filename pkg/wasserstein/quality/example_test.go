package quality_test

import (
	"context"
	"fmt"
	"log"

	"github.com/ebb-sampler/ebb/pkg/table"
	"github.com/ebb-sampler/ebb/pkg/wasserstein"
	"github.com/ebb-sampler/ebb/pkg/wasserstein/quality"
)

// Each column has the right values, but they vary together the wrong way.
func ExampleCompare() {
	schema := &table.Schema{Columns: []table.Column{{Name: "age", Kind: table.Integer}, {Name: "pay", Kind: table.Integer}}}
	a := table.NewFrame(schema, [][]float64{{20, 30, 40, 50}, {1, 2, 3, 4}})
	b := table.NewFrame(schema, [][]float64{{20, 30, 40, 50}, {4, 3, 2, 1}})
	r, err := quality.Compare(context.Background(), a, b, wasserstein.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("shape %.0f%%, trend %.0f%%, copies %g\n", r.Shape, r.Trend, r.Copies)
	// Output: shape 0%, trend 100%, copies 0
}
