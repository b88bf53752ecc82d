package efron_test

import (
	"fmt"
	"log"
	"math/rand/v2"
	"slices"

	"github.com/ebb-sampler/ebb/pkg/efron"
)

// The best of many noisy scores owes part of its lead to luck. Here half the
// variance of the scores is noise, so half of each lead is.
func ExampleCorrect() {
	random := rand.New(rand.NewPCG(1, 2))
	scores := make([]float64, 20000)
	for i := range scores {
		skill, luck := random.NormFloat64(), random.NormFloat64()
		scores[i] = skill + luck
	}
	means, deviations, err := efron.Correct(scores, 1)
	if err != nil {
		log.Fatal(err)
	}
	best := slices.Index(scores, slices.Max(scores))
	fmt.Printf("keeps %.1f of its lead, give or take %.1f\n", means[best]/scores[best], deviations[best])
	// Output: keeps 0.5 of its lead, give or take 0.7
}
