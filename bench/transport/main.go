// Transport prints the exact W₂ between two files of points, and the seconds
// that it took. It is Ebb's side of bench/transport.py.
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"time"

	"github.com/ebb-sampler/ebb/pkg/table"
	"github.com/ebb-sampler/ebb/pkg/table/formats"
	"github.com/ebb-sampler/ebb/pkg/wasserstein"
)

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: transport A.npy B.npy")
	}
	a, b := read(os.Args[1]), read(os.Args[2])
	start := time.Now()
	w2, err := wasserstein.Exact(context.Background(), a, b)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(w2, time.Since(start).Seconds())
}

func read(path string) wasserstein.Cloud {
	f, err := formats.Read(context.Background(), path, table.ReadOptions{Points: true})
	if err != nil {
		log.Fatal(err)
	}
	values, dim, err := f.Points()
	if err != nil {
		log.Fatal(err)
	}
	return wasserstein.Points(values, dim)
}
