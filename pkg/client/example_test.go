package client_test

import (
	"context"
	"fmt"
	"log"

	"github.com/ebb-sampler/ebb/pkg/client"
	"github.com/ebb-sampler/ebb/pkg/local"
	"github.com/ebb-sampler/ebb/pkg/model/mixture"
)

// A detached job runs without a reader, and anyone who has its id can watch it.
func Example() {
	ctx := context.Background()
	cluster, err := local.Start(ctx) // or client.New, with a connection to NATS
	if err != nil {
		log.Fatal(err)
	}
	defer cluster.Close()

	submitted, err := cluster.Submit(ctx, client.Request{Model: mixture.Ring8(), Rows: 250, Batch: 100, Detached: true})
	if err != nil {
		log.Fatal(err)
	}
	job, err := cluster.Job(ctx, submitted.ID())
	if err != nil {
		log.Fatal(err)
	}
	for chunk, err := range job.Watch(ctx, client.Oldest) {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(chunk.Rows, "rows from row", chunk.FirstRow)
	}
	// Output:
	// 100 rows from row 0
	// 100 rows from row 100
	// 50 rows from row 200
}
