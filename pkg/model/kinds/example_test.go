package kinds_test

import (
	"fmt"
	"log"

	"github.com/ebb-sampler/ebb/pkg/model/kinds"
)

func ExampleOpen() {
	m, err := kinds.Open("ring8") // or the path of a spec or a model file
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(m.Info().Dim, "dimensions")
	// Output: 2 dimensions
}
