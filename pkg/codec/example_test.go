package codec_test

import (
	"fmt"
	"log"

	"github.com/ebb-sampler/ebb/pkg/codec"
	"github.com/ebb-sampler/ebb/pkg/table"
)

func ExampleFitPoints() {
	points := table.NewPoints(table.PointSchema(table.Float64, []int{2}, nil), []float64{10, 20, 14, 24})
	c, err := codec.FitPoints(points)
	if err != nil {
		log.Fatal(err)
	}
	x, err := c.Encode(points, 0)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.0f %.0f\n", c.Decode(x).At(1, 0), c.Decode(x).At(1, 1))
	// Output: 14 24
}
