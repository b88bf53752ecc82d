package bound_test

import (
	"context"
	"fmt"
	"log"

	"github.com/ebb-sampler/ebb/pkg/model/mixture"
	"github.com/ebb-sampler/ebb/pkg/wasserstein/bound"
)

// The model's mean is 0.5 from the truth's, and so is its law.
func ExampleCompute() {
	truth, _ := mixture.New(mixture.Parameters{Means: [][]float64{{0}}, Variances: []float64{1}})
	model, _ := mixture.New(mixture.Parameters{Means: [][]float64{{0.5}}, Variances: []float64{1}})
	r, err := bound.Compute(context.Background(), model, bound.Options{Truth: truth, Rows: 256})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("theorem %.2f (%s), coupled %.2f\n", r.Theorem, r.Certainty, *r.Coupled)
	// Output: theorem 0.50 (certified), coupled 0.50
}
