// Package load drives jobs at a cluster and measures how it copes.
package load

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"gonum.org/v1/gonum/stat"

	"github.com/ebb-sampler/ebb/internal/wait"
	"github.com/ebb-sampler/ebb/pkg/client"
)

// A Pattern says how jobs arrive: at a fixed rate whatever becomes of them, or
// from a fixed number of clients that each wait for one job before the next.
type Pattern struct {
	Rate        float64 `json:"rate,omitempty"` // jobs a second
	Concurrency int     `json:"concurrency,omitempty"`
}

// A Test is a load to put on a cluster.
type Test struct {
	Client   *client.Client
	Job      client.Request // of a prepared model, or each job stores and fits it again
	Duration time.Duration  // in which jobs start
	Timeout  time.Duration  // after which a job counts as an error
}

// A Result is what one pattern of load showed. Times count from when a job was
// due to start, so a driver that falls behind hides no delay.
type Result struct {
	Pattern
	Seconds          float64        `json:"seconds"` // until the last job ended
	Jobs             int            `json:"jobs"`    // that finished
	Errors           int            `json:"errors"`
	Causes           map[string]int `json:"causes,omitempty"`
	SamplesPerSecond float64        `json:"samples_per_s"`
	FirstRow         Latency        `json:"first_row_s"`
	Completion       Latency        `json:"completion_s"`
	Usage
}

// A Latency holds quantiles of a time, in seconds, over the jobs that finished.
type Latency struct {
	P50 float64 `json:"p50"`
	P95 float64 `json:"p95"`
	P99 float64 `json:"p99"`
}

func latency(seconds []float64) Latency {
	if len(seconds) == 0 {
		return Latency{}
	}
	slices.Sort(seconds)
	at := func(p float64) float64 { return stat.Quantile(p, stat.Empirical, seconds, nil) }
	return Latency{at(0.5), at(0.95), at(0.99)}
}

// A tally gathers the outcomes of jobs.
type tally struct {
	rows atomic.Int64

	mu                   sync.Mutex
	firstRow, completion []float64
	causes               map[string]int
	errors               int
}

// maxCauses bounds the distinct errors that a result lists.
const maxCauses = 10

// Run applies one pattern for the test's duration, and waits for its jobs.
func (t Test) Run(ctx context.Context, p Pattern) (Result, error) {
	before, err := t.Client.Workers(ctx)
	if err != nil {
		return Result{}, err
	}
	sum := &tally{causes: map[string]int{}}
	var group sync.WaitGroup
	start := time.Now()
	for range p.Concurrency {
		group.Go(func() {
			for time.Since(start) < t.Duration && ctx.Err() == nil {
				if !t.job(ctx, time.Now(), sum) {
					_ = wait.Sleep(ctx, 100*time.Millisecond) // a refusal is no reason to spin
				}
			}
		})
	}
	for i := 0.0; i < p.Rate*t.Duration.Seconds(); i++ {
		due := start.Add(time.Duration(i / p.Rate * float64(time.Second)))
		if wait.Sleep(ctx, time.Until(due)) != nil {
			break
		}
		group.Go(func() { t.job(ctx, due, sum) })
	}
	group.Wait()
	seconds := max(time.Since(start), t.Duration).Seconds()

	after, err := t.Client.Workers(ctx)
	return Result{
		Pattern: p, Seconds: seconds, Jobs: len(sum.completion), Errors: sum.errors, Causes: sum.causes,
		SamplesPerSecond: float64(sum.rows.Load()) / seconds,
		FirstRow:         latency(sum.firstRow), Completion: latency(sum.completion),
		Usage: UsageOf(before, after, seconds),
	}, err
}

// job runs one job to its end, and reports whether it succeeded.
func (t Test) job(ctx context.Context, due time.Time, sum *tally) bool {
	firstRow, completion, err := t.read(ctx, due, sum)
	sum.mu.Lock()
	defer sum.mu.Unlock()
	if err == nil {
		sum.firstRow, sum.completion = append(sum.firstRow, firstRow.Seconds()), append(sum.completion, completion.Seconds())
		return true
	}
	if sum.errors++; len(sum.causes) < maxCauses || sum.causes[err.Error()] > 0 {
		sum.causes[err.Error()]++
	}
	return false
}

func (t Test) read(parent context.Context, due time.Time, sum *tally) (firstRow, completion time.Duration, err error) {
	ctx, cancel := context.WithDeadline(parent, due.Add(t.Timeout))
	defer cancel()
	job, err := t.Client.Submit(ctx, t.Job)
	if err != nil {
		return 0, 0, err
	}
	var waiting string
	job.OnWait = func(reason string) { waiting = reason }
	for chunk, failure := range job.Rows(ctx) {
		if err = failure; err == nil {
			if completion = time.Since(due); firstRow == 0 {
				firstRow = completion
			}
			sum.rows.Add(int64(chunk.Rows))
		}
	}
	if err != nil {
		if ctx.Err() != nil {
			err = timeout(waiting)
		}
		ctx, cancel := context.WithTimeout(context.WithoutCancel(parent), time.Second)
		defer cancel()
		_, _ = t.Client.Cancel(ctx, job.ID()) // or it pauses, and expires
	}
	return firstRow, completion, err
}

// A timeout is the error of a job that ran out of time, while it waited for something.
type timeout string

func (t timeout) Error() string {
	if t == "" {
		return "timed out"
	}
	return "timed out: " + string(t)
}

const (
	// A sweep ends when two doublings in a row add less than this share of throughput.
	worthwhile     = 0.05
	maxConcurrency = 1024
)

// Sweep doubles the concurrency from 1 until throughput stops rising or jobs fail.
// It calls each with every result as it comes.
func (t Test) Sweep(ctx context.Context, each func(Result)) error {
	best, flat := 0.0, 0
	for clients := 1; clients <= maxConcurrency && flat < 2; clients *= 2 {
		result, err := t.Run(ctx, Pattern{Concurrency: clients})
		if err != nil {
			return err
		}
		if each(result); result.Errors > 0 {
			break
		}
		if flat++; result.SamplesPerSecond > best*(1+worthwhile) {
			flat = 0
		}
		best = max(best, result.SamplesPerSecond)
	}
	return nil
}
