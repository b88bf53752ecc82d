package ebb

import (
	"cmp"
	"context"
	"time"

	"github.com/ebb-sampler/ebb/internal/advice"
	"github.com/ebb-sampler/ebb/internal/wait"
	"github.com/ebb-sampler/ebb/pkg/client"
	"github.com/ebb-sampler/ebb/pkg/model"
	"github.com/ebb-sampler/ebb/pkg/solver"
)

// JobOptions say how a verb runs its diffusion. The defaults suit the model.
type JobOptions struct {
	// Solver chooses the solver, steps, grid and process. The verb sets its Task,
	// Sigma and Time.
	Solver solver.Request
	// Precision is the arithmetic of a network: "int16" or "float32". By default it
	// is int16, where a trial finds that as good.
	Precision string
	// Batch is the number of rows in a batch. It never changes the result.
	Batch int
	// Keep is how long a cluster keeps the job after it ends or pauses. The default is a day.
	Keep time.Duration
	// Started, if not nil, is told the id of each job that has been accepted.
	Started func(id string)
}

// Validate returns an [ErrOptions] if the options suit no model.
func (o JobOptions) Validate() error { return o.validate(solver.Sample, 0, 0) }

func (o JobOptions) validate(task solver.Task, sigma, time float64) error {
	if o.Precision != "" && o.Precision != "float32" && o.Precision != "int16" {
		return wrongOptions("%s is float32 or int16, not %.40q", advice.Field("Precision"), o.Precision)
	}
	if o.Batch < 0 || o.Keep < 0 {
		return wrongOptions("%s and %s cannot be negative", advice.Field("Batch"), advice.Field("Keep"))
	}
	if err := o.solverFor(task, sigma, time).Validate(); err != nil {
		return wrongOptions("%w", err)
	}
	return nil
}

func (o JobOptions) solverFor(task solver.Task, sigma, time float64) solver.Request {
	r := o.Solver
	r.Task, r.Sigma, r.Time = task, sigma, time
	return r
}

// A job is a request, and whom to tell when it starts.
type job struct {
	client.Request
	started func(id string)
	rate    float64 // the most rows to write in a second, if above 0
}

// newJob returns a job of no model and no rows yet, for a task at a noise level or a time.
func (e *Engine) newJob(o JobOptions, seed uint64, task solver.Task, sigma, time float64) (job, error) {
	return job{Request: client.Request{
		Seed: seed, Solver: o.solverFor(task, sigma, time), Options: model.Options{Precision: o.Precision},
		Grids: e.Grids, Batch: o.Batch, Keep: o.Keep,
	}, started: o.Started}, o.validate(task, sigma, time)
}

// submit starts a job, and says so if the cluster takes a while.
func (e *Engine) submit(ctx context.Context, j job) (*client.Job, error) {
	// The grid is fitted while a local cluster starts. A slow fit is no fault of any cluster's.
	checked := make(chan error, 1)
	if e.Cluster != nil || j.Input.Rows <= 1 {
		go func() { checked <- j.Check(ctx) }()
	} else {
		close(checked) // a check would hash the rows a second time
	}
	c, err := e.client(ctx)
	if err = cmp.Or(err, <-checked); err != nil {
		return nil, err
	}
	if e.Cluster != nil {
		defer e.reportSubmission(ctx, c)()
	}
	running, err := c.Submit(ctx, j.Request)
	if err != nil {
		return nil, err
	}
	running.OnWait = e.waiting
	e.noteVerdict(running.Verdict)
	if j.started != nil {
		j.started(running.ID())
	}
	return running, nil
}

// noteVerdict says what the fit of a job's grid found wrong.
func (e *Engine) noteVerdict(v solver.Verdict) {
	if v.Clipped {
		e.note("the range of σ was cut to a hundred times beyond the model's own: further levels would only spoil the rows")
	}
	switch {
	case v.Enough > 0:
		e.note("too few steps: trial rows end visibly off the model's law; %s would be enough", advice.Set("Steps", v.Enough))
	case v.Coarse:
		e.note("trial rows end visibly off the model's law, also with many more steps: leave the grid and the range of σ at their defaults")
	}
}

// reportSubmission says why a submission takes long, until the function returned is called.
func (e *Engine) reportSubmission(ctx context.Context, c *client.Client) (stop func()) {
	began, told := time.Now(), ""
	return wait.Every(ctx, time.Second, func(context.Context) {
		reason := c.Trouble()
		if reason == "" && told == "" && time.Since(began) > 5*time.Second {
			reason = "NATS has not stored the job yet"
		}
		if reason != told && reason != "" {
			e.waiting(reason)
			told = reason
		}
	})
}

// attached runs a job for as long as use reads it, and cancels it if use stops early.
// A job that is spent is then discarded, so that its input does not stay until it
// expires. So is any job in this process, where nobody else could read it.
func (e *Engine) attached(ctx context.Context, j job, spent bool, use func(*client.Job) error) error {
	running, err := e.submit(ctx, j)
	if err != nil {
		return err
	}
	c, err := e.client(ctx)
	if err != nil {
		return err
	}
	err = use(running)
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 500*time.Millisecond)
	defer cancel()
	if err != nil {
		_, _ = c.Cancel(ctx, running.ID()) // or it pauses, and expires
	} else if spent || e.Cluster == nil {
		_ = running.Discard(ctx)
	}
	return err
}

// run writes all the rows of a job, and then its trace.
func (e *Engine) run(ctx context.Context, j job, activity string, out *Output, trace Trace, summary model.Summary) (result Result, err error) {
	err = e.attached(ctx, j, false, func(running *client.Job) (err error) {
		result, err = e.write(ctx, out, activity, running.Schema(), int64(j.Rows), client.Pace(ctx, running.Rows(ctx), j.rate), summary)
		return trace.after(ctx, err, running, j.Request)
	})
	return result, err
}
