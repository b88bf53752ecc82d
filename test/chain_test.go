//go:build full && unix

package test

import (
	"context"
	"fmt"
	"runtime"
	"testing"
	"time"

	"github.com/ebb-sampler/ebb"
	"github.com/ebb-sampler/ebb/pkg/client"
	"github.com/ebb-sampler/ebb/pkg/diffusion"
	"github.com/ebb-sampler/ebb/pkg/local"
	"github.com/ebb-sampler/ebb/pkg/table"
)

// BenchmarkChain runs jobs one after another, each given some rows of the first. It
// logs the time of a job and what is held, after each quarter of them.
func BenchmarkChain(b *testing.B) {
	const jobs, rows = 4000, 10
	ctx := context.Background()
	m := client.Prepare(must(must(new(ebb.Engine).Open(ctx, orders(b), ebb.OpenOptions{})).Resolve(ctx)))
	run := func(c *client.Client, r client.Request) (last *table.Frame) {
		job := must(c.Submit(ctx, r))
		for chunk, err := range job.Rows(ctx) {
			last = must(chunk, err).Frame
		}
		check(job.Discard(ctx))
		return last
	}
	chain := func(name string, c *client.Client, stored func() uint64) {
		given := must(m.Codec().GivenRows(run(c, client.Request{Model: m, Rows: rows})))
		for quarter := range 4 {
			began := time.Now()
			for i := range jobs / 4 {
				run(c, client.Request{Model: m, Rows: rows, Seed: uint64(i), Input: diffusion.Batch{Rows: rows, Given: given}})
			}
			each := time.Since(began) / (jobs / 4)
			var memory runtime.MemStats
			runtime.GC()
			runtime.ReadMemStats(&memory)
			fmt.Printf("%s, %d jobs: %v each; heap %.1f MB, %d goroutines, %d kB on disk\n",
				name, (quarter+1)*jobs/4, each, float64(memory.HeapAlloc)/1e6, runtime.NumGoroutine(), stored()/1000)
		}
	}
	engine := must(local.Start(ctx))
	chain("one process", engine.Client, func() uint64 { return 0 })
	check(engine.Close())

	c := newCluster(b, 1, "", "")
	c.add(stageNames...)
	js := c.jetStream()
	chain("cluster", must(client.New(ctx, c.connect())), func() uint64 { return must(js.AccountInfo(ctx)).Store })
}
