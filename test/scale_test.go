//go:build full && unix

package test

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/ebb-sampler/ebb/pkg/client"
	"github.com/ebb-sampler/ebb/pkg/diffusion"
	"github.com/ebb-sampler/ebb/pkg/model"
	"github.com/ebb-sampler/ebb/pkg/solver"
	"github.com/ebb-sampler/ebb/pkg/stages"
)

// Each benchmark is one measurement: run them with -benchtime 1x.

var soakTime = flag.Duration("soak", 10*time.Minute, "length of BenchmarkSoak")

// BenchmarkFixedServiceTime stands in for accelerators with scorers that sleep.
func BenchmarkFixedServiceTime(b *testing.B) {
	const slow = 50 * time.Millisecond
	sleeper := func(service time.Duration) model.Served {
		return model.FromDenoiser("sleeper", "1", diffusion.Info{Dim: 16, SigmaMin: 0.01, SigmaMax: 10, Batch: 64},
			diffusion.DenoiserFunc(func(context.Context, diffusion.Batch, diffusion.Batch, float64) error {
				// Timers fire up to a millisecond late, which is a fifth of the fast scorer's time.
				done := time.Now().Add(service)
				for time.Sleep(service - 1200*time.Microsecond); time.Now().Before(done); {
					runtime.Gosched()
				}
				return nil
			}))
	}
	rate := func(batches uint64, services ...time.Duration) float64 {
		c := newCluster(b, 1, "", "")
		c.add("noiser", "integrator", "collector")
		ctx, stop := context.WithCancel(context.Background())
		var group sync.WaitGroup
		defer group.Wait()
		defer stop()
		for _, service := range services {
			scorer := stages.NewScorer(c.connect(), stages.Models{Served: []model.Served{sleeper(service)}}, stages.Options{Slots: 1})
			group.Go(func() { check(scorer.Run(ctx)) })
			eventually(b, "the scorer is ready", scorer.Ready)
		}
		began, request := time.Now(), client.Request{Model: sleeper(0), Rows: 64 * batches, Solver: solver.Request{Solver: "ddpm", Steps: 10}}
		for _, err := range must(must(client.New(ctx, c.connect())).Submit(ctx, request)).Rows(ctx) {
			check(err)
		}
		return float64(request.Rows) / time.Since(began).Seconds()
	}
	one := rate(12, slow)
	b.ReportMetric(one, "one-rows/s")
	b.ReportMetric(rate(320, slices.Repeat([]time.Duration{slow}, 16)...)/one, "sixteen/one")
	b.ReportMetric(rate(200, slow, slow/10)/one, "speeds-1-and-10/one")
}

// seconds returns the least time that a command line takes in three runs.
func seconds(b *testing.B, words ...string) float64 {
	var times []float64
	for range 3 {
		began := time.Now()
		output(b, words...)
		times = append(times, time.Since(began).Seconds())
	}
	return slices.Min(times)
}

func timedJob(model string, rows, steps int) []string {
	return strings.Fields(fmt.Sprintf("sample %s -n %d --steps %d --solver ddpm --grid karras --format npy", model, rows, steps))
}

func BenchmarkTwoScorersOfOneThread(b *testing.B) {
	c := newCluster(b, 1, "", "")
	c.add("noiser", "integrator", "collector", "scorer --slots=1")
	large := c.ebb(timedJob(untrained(b, 64, 1024, 3), 48_000, 16)...)
	one := seconds(b, large...)
	c.add("scorer --slots=1")
	b.ReportMetric(48_000/one, "one-rows/s")
	b.ReportMetric(one/seconds(b, large...), "two/one")
}

func BenchmarkFourProcesses(b *testing.B) {
	c := newCluster(b, 1, "", "")
	c.add(stageNames...)
	for _, precision := range []string{"float32", "int16"} {
		medium := append(timedJob(untrained(b, 16, 256, 4), 200_000, 32), "--precision", precision)
		one := seconds(b, append([]string{"ebb"}, medium...)...)
		b.ReportMetric(200_000/one, precision+"-one-rows/s")
		b.ReportMetric(one/seconds(b, c.ebb(medium...)...), precision+"-four/one")
	}
}

// BenchmarkCosts reports the processor seconds that each process spends on a million rows.
func BenchmarkCosts(b *testing.B) {
	for name, stages := range map[string][]string{
		"remote": stageNames,
		"local":  {"noiser", "integrator --local-scorer", "collector"},
	} {
		b.Run(name, func(b *testing.B) {
			c := newCluster(b, 1, "", "")
			c.add(stages...)
			reader := start(b, nil, c.ebb(timedJob(untrained(b, 16, 256, 4), 1_000_000, 32)...)...)
			if reader.wait(b) != 0 {
				b.Fatal(reader.log.String())
			}
			c.workers["client"], c.workers["nats"] = []*process{reader}, []*process{c.nodes[0].process}
			for name, p := range c.workers {
				p[0].kill()
				b.ReportMetric((p[0].ProcessState.UserTime() + p[0].ProcessState.SystemTime()).Seconds(), name+"-s")
			}
		})
	}
}

func BenchmarkSmallJobBesideALargeOne(b *testing.B) {
	for name, model := range map[string]string{"ring8": "ring8", "mlp-medium": untrained(b, 16, 256, 4)} {
		c := newCluster(b, 1, "", "")
		c.add(stageNames...)
		large := start(b, nil, c.ebb("sample", model, "--rows=1e8", "--format=npy")...)
		large.await(b, "job ")
		var slowest time.Duration
		for range 10 {
			time.Sleep(200 * time.Millisecond)
			began := time.Now()
			output(b, c.ebb("sample", model, "--rows=100")...)
			slowest = max(slowest, time.Since(began))
		}
		if large.ended() {
			b.Fatal("the large job ended too soon")
		}
		large.kill()
		b.ReportMetric(slowest.Seconds(), name+"-slowest-s")
	}
}

func BenchmarkFiftyClients(b *testing.B) {
	c := newCluster(b, 1, "", "")
	c.add(stageNames...)
	began := time.Now()
	var group sync.WaitGroup
	for range 50 {
		group.Go(func() {
			for range 20 {
				if rows := output(b, c.ebb("sample", "ring8", "--rows=100")...); strings.Count(string(rows), "\n") != 100 {
					b.Error("a job fell short")
				}
			}
		})
	}
	group.Wait()
	b.ReportMetric(1000/time.Since(began).Seconds(), "jobs/s")
}

// BenchmarkSoak logs what the cluster holds at each tenth of a long, steady load.
func BenchmarkSoak(b *testing.B) {
	c := newCluster(b, 1, "", "")
	c.add(stageNames...)
	var report syncBuffer
	driver := start(b, &report, c.ebb("load", "ring8", "--rows=100", "--rate=10", "--json", "--duration", soakTime.String())...)
	js := c.jetStream()
	for i := 1; i <= 10; i++ {
		time.Sleep(*soakTime/10 - 100*time.Millisecond)
		line := fmt.Sprintf("%2d: stored %5d kB", i, must(js.AccountInfo(context.Background())).Store/1000)
		for _, stage := range stageNames {
			_, metrics := c.workers[stage][0].get(b, "/metrics")
			value := func(name string) float64 {
				return must(strconv.ParseFloat(regexp.MustCompile(`(?m)^` + name + ` (.*)`).FindStringSubmatch(metrics)[1], 64))
			}
			line += fmt.Sprintf("; %s %.0f MB, %.0f goroutines", stage, value("process_resident_memory_bytes")/1e6, value("go_goroutines"))
		}
		fmt.Println(line)
	}
	var result struct{ Jobs, Errors float64 }
	driver.wait(b)
	check(json.Unmarshal([]byte(report.String()), &result))
	b.ReportMetric(result.Jobs, "jobs")
	b.ReportMetric(result.Errors, "errors")
}
