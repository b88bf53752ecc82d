// Library draws rows of ring8 through the Go API, and keeps none. It is one line
// of bench/features.py.
package main

import (
	"context"
	"flag"
	"log"

	"github.com/ebb-sampler/ebb/pkg/client"
	"github.com/ebb-sampler/ebb/pkg/local"
	"github.com/ebb-sampler/ebb/pkg/model/mixture"
)

func main() {
	rows := flag.Uint64("n", 1000, "number of rows")
	flag.Parse()
	if err := run(context.Background(), *rows); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, rows uint64) error {
	engine, err := local.Start(ctx)
	if err != nil {
		return err
	}
	defer engine.Close()
	job, err := engine.Submit(ctx, client.Request{Model: mixture.Ring8(), Rows: rows, Seed: 1})
	if err != nil {
		return err
	}
	for _, err := range job.Rows(ctx) {
		if err != nil {
			return err
		}
	}
	return nil
}
