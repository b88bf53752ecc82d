// Transport prints the exact W₁ or W₂ between two files of points, and the seconds
// that it took. It is Ebb's side of bench/transport.py.
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"strconv"
	"time"

	"github.com/ebb-sampler/ebb/pkg/table"
	"github.com/ebb-sampler/ebb/pkg/table/formats"
	"github.com/ebb-sampler/ebb/pkg/wasserstein"
)

func main() {
	if len(os.Args) != 4 {
		log.Fatal("usage: transport A.npy B.npy P")
	}
	a, b := read(os.Args[1]), read(os.Args[2])
	p, _ := strconv.Atoi(os.Args[3]) // Distance refuses a 0
	start := time.Now()
	distance, err := wasserstein.Distance(context.Background(), a, b, p)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(distance, time.Since(start).Seconds())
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
