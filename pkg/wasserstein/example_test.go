package wasserstein_test

import (
	"context"
	"fmt"

	"github.com/ebb-sampler/ebb/pkg/wasserstein"
)

func ExampleExact() {
	corners := wasserstein.Points([]float64{0, 0, 0, 2, 2, 0, 2, 2}, 2)
	sides := wasserstein.Points([]float64{0, 1, 2, 1}, 2)
	fmt.Println(wasserstein.Exact(context.Background(), corners, sides))
	// Output: 1 <nil>
}
