package cli

import (
	"fmt"
	"iter"
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"

	"github.com/ebb-sampler/ebb/pkg/client"
)

// logEvery is how often progress gets a line of its own where there is no terminal.
const logEvery = 5 * time.Second

// progress shows how far a long task has come: as a bar on a terminal, and
// otherwise as a line now and then. A quick task shows nothing.
type progress struct {
	console    *console
	task, unit string
	hidden     bool
	followed   int64 // rows so far, of all the task's jobs

	mu          sync.Mutex
	began, last time.Time
	bar         *progressbar.ProgressBar
}

func (c *console) progress(task, unit string) *progress {
	now := time.Now()
	return &progress{console: c, task: task, unit: unit, hidden: *c.quiet, began: now, last: now}
}

// set reports the work done, of a total that is 0 if there is no end.
func (p *progress) set(done, total int64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case p.hidden || time.Since(p.began) < 300*time.Millisecond:
	case p.bar != nil:
		_ = p.bar.Set64(done)
	case isTerminal(p.console.stderr):
		if total == 0 {
			total = -1
		}
		p.bar = progressbar.NewOptions64(total,
			progressbar.OptionSetWriter(p.console.stderr), progressbar.OptionSetDescription(p.task),
			progressbar.OptionShowCount(), progressbar.OptionSetWidth(30), progressbar.OptionClearOnFinish(),
			progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionSetSpinnerChangeInterval(0))
		_ = p.bar.Set64(done)
	case time.Since(p.last) >= logEvery:
		p.last = time.Now()
		of := ""
		if total > 0 {
			of = fmt.Sprintf(" of %d", total)
		}
		p.console.note("%s: %d%s %s", p.task, done, of, p.unit)
	}
}

// follow passes each of a job's chunks to write, and returns the number of rows.
// It shows how far they have come, what they wait for, and any that were missed.
func (p *progress) follow(job *client.Job, total int64, chunks iter.Seq2[client.Chunk, error], write func(client.Chunk) error) (rows int64, err error) {
	job.OnWait = p.waiting
	for chunk, err := range chunks {
		if err != nil {
			return rows, err
		}
		if chunk.Missed > 0 {
			p.warn("missed %d rows before row %d: they were delivered and deleted", chunk.Missed, chunk.FirstRow)
		}
		if err := write(chunk); err != nil {
			return rows, err
		}
		rows += int64(chunk.Rows)
		p.followed += int64(chunk.Rows)
		p.set(p.followed, total)
	}
	return rows, nil
}

// waiting says what holds the task up. It is a [client.Job].OnWait.
func (p *progress) waiting(reason string) {
	if reason != "" {
		p.warn("waiting: %s", reason)
	}
}

// warn prints a line in the bar's place. The next update draws the bar again.
func (p *progress) warn(format string, a ...any) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.bar != nil {
		_ = p.bar.Clear()
	}
	p.console.warn(format, a...)
}

// stop removes the bar, and returns the time taken.
func (p *progress) stop() time.Duration {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.bar != nil {
		_ = p.bar.Clear()
	}
	p.bar, p.hidden = nil, true
	return time.Since(p.began).Round(10 * time.Millisecond)
}
