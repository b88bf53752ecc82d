// Library runs one verb through the Go package, and keeps no result. It is for bench/features.py.
//
//	library [-n ROWS] VERB PATH [PATH]
package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"log"

	"github.com/ebb-sampler/ebb"
	"github.com/ebb-sampler/ebb/pkg/table"
)

func main() {
	rows := flag.Int("n", 1000, "number of rows")
	flag.Parse()
	if err := run(context.Background(), flag.Arg(0), flag.Arg(1), flag.Arg(2), *rows); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, verb, first, second string, rows int) (err error) {
	var engine ebb.Engine
	defer engine.Close()
	switch verb {
	case "inspect":
		_, err = engine.InspectRows(ctx, ebb.From(first), ebb.TrainOptions{})
		return err
	case "train":
		_, err = engine.Train(ctx, ebb.From(first), ebb.TrainOptions{})
		return err
	case "compare":
		_, err = engine.Compare(ctx, ebb.From(first), ebb.From(second), ebb.CompareOptions{})
		return err
	}
	m, err := engine.Open(ctx, first, ebb.OpenOptions{})
	if err != nil {
		return err
	}
	switch verb {
	case "sample":
		_, err = engine.Sample(ctx, m, ebb.Each(func(*table.Frame) error { return nil }), ebb.SampleOptions{Rows: uint64(rows)})
	case "impute":
		_, err = engine.Impute(ctx, ebb.From(second), &ebb.Output{Writer: io.Discard}, ebb.ImputeOptions{Model: m})
	case "bound":
		_, err = engine.Bound(ctx, m, ebb.BoundOptions{Rows: rows})
	default:
		err = fmt.Errorf("there is no verb %q", verb)
	}
	return err
}
