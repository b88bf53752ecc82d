package ebb

import (
	"context"
	"fmt"
	"sync"

	"github.com/ebb-sampler/ebb/internal/advice"
	"github.com/ebb-sampler/ebb/pkg/client"
	"github.com/ebb-sampler/ebb/pkg/diffusion"
	"github.com/ebb-sampler/ebb/pkg/local"
	"github.com/ebb-sampler/ebb/pkg/model"
	"github.com/ebb-sampler/ebb/pkg/solver"
)

// An Engine runs the verbs. The zero value works in this process and says
// nothing. Set its fields before the first call, and close it after the last.
// It is safe for concurrent use if its callbacks are.
type Engine struct {
	// Cluster runs the jobs, if it is not nil. It comes from [client.New], and stays
	// the caller's to close. Reading, training and comparing are done in this process.
	Cluster *client.Client
	// Served lists the models that are code, for an engine with no cluster.
	// See [model.FromDenoiser].
	Served []model.Served
	// Grids keeps fitted grids between programs. By default a [Model] alone keeps them.
	Grids solver.Cache

	// Progress is told how far each long task has come.
	Progress func(Progress)
	// Note is told what a user may want to know, such as which columns are not learnt.
	Note func(fmt.Stringer)
	// Warn is told what a job waits for, and of rows that a watcher missed. It may
	// be called from another goroutine, and must not block.
	Warn func(fmt.Stringer)

	mu    sync.Mutex
	local *local.Engine // nil until a job needs it
}

// Progress says how far a task has come. The tasks of one verb follow one another.
type Progress struct {
	Task        string // such as "reading", "training" or "sampling"
	Unit        string // such as "updates" or "rows"
	Done, Total int64  // Total is 0 if it is not known
	Ended       bool   // this is the task's last report, whether or not it succeeded
}

// Close stops what the engine has started in this process.
func (e *Engine) Close() error {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.local == nil {
		return nil
	}
	err := e.local.Close()
	e.local = nil
	return err
}

// client returns the cluster, or else one in this process.
func (e *Engine) client(ctx context.Context) (_ *client.Client, err error) {
	if e.Cluster != nil {
		return e.Cluster, nil
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.local == nil {
		if e.local, err = local.Start(ctx, e.Served...); err != nil {
			return nil, err
		}
	}
	return e.local.Client, nil
}

func (e *Engine) note(format string, a ...any) {
	if e.Note != nil {
		e.Note(advice.Sprintf(format, a...))
	}
}

func (e *Engine) warn(format string, a ...any) {
	if e.Warn != nil {
		e.Warn(advice.Sprintf(format, a...))
	}
}

// waiting is a [client.Job].OnWait.
func (e *Engine) waiting(reason string) {
	if reason != "" {
		e.warn("waiting: %s", reason)
	}
}

// A task reports its progress to an engine's callback.
type task struct {
	Progress
	report func(Progress)
	doubts Doubts // of its rows
}

// begin starts a task. The caller ends it.
func (e *Engine) begin(name, unit string, total int64) *task {
	t := &task{Progress: Progress{Task: name, Unit: unit}, report: e.Progress}
	t.set(0, total)
	return t
}

func (t *task) set(done, total int64) {
	t.Done, t.Total = done, total
	if t.report != nil {
		t.report(t.Progress)
	}
}

func (t *task) end() {
	if t != nil && !t.Ended {
		t.Ended = true
		t.set(t.Done, t.Total)
	}
}

// denoiser returns a model's denoiser for calls outside a job. A cluster's scorers answer them.
func (e *Engine) denoiser(ctx context.Context, m model.Model) (diffusion.Denoiser, error) {
	if e.Cluster != nil {
		return e.Cluster.Denoiser(ctx, m, model.Options{})
	}
	return m.Open(model.Options{})
}
