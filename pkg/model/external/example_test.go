package external_test

import (
	"context"
	"fmt"
	"log"

	"github.com/ebb-sampler/ebb/internal/fakemodel"
	"github.com/ebb-sampler/ebb/pkg/model/external"
)

// A model that is started this way can be given to local.Start or to a scorer.
func Example() {
	line := fakemodel.Command("", "") // such as "python my_model.py"
	m, err := external.Start(context.Background(), external.Command{Line: line})
	if err != nil {
		log.Fatal(err)
	}
	defer m.Close()
	fmt.Println(m.Name(), m.Codec().Schema().Shape)
	// Output: normal [1 2 3]
}
