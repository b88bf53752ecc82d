package codec_test

import (
	"fmt"
	"log"

	"github.com/ebb-sampler/ebb/pkg/codec"
	"github.com/ebb-sampler/ebb/pkg/table"
)

func ExampleFitTable() {
	schema := &table.Schema{Columns: []table.Column{
		{Name: "size", Kind: table.Category, Levels: []string{"large", "small"}},
		{Name: "grams", Kind: table.Integer},
	}}
	rows := table.NewFrame(schema, [][]float64{{1, 1, 0}, {90, 120, 4000}})
	c, err := codec.FitTable(rows)
	if err != nil {
		log.Fatal(err)
	}
	x, err := c.Encode(rows, 0)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.2f is large: %v grams\n", x.Row(2)[:2], c.Decode(x).At(2, 1))
	_, err = c.Given([]string{"size=smal"})
	fmt.Println(err)
	// Output:
	// [0.00 2.00] is large: 4000 grams
	// column "size" has no level "smal": the nearest is "small"
}
