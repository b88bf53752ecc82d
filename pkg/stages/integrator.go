package stages

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"

	"github.com/nats-io/nats.go"

	"github.com/ebb-sampler/ebb/internal/cluster/broker"
	"github.com/ebb-sampler/ebb/internal/cluster/scoring"
	"github.com/ebb-sampler/ebb/pkg/diffusion"
	"github.com/ebb-sampler/ebb/pkg/messages"
)

// remoteBatches is how many batches an integrator holds while they wait for
// remote scorers: enough to fill 64 slots.
const remoteBatches = 192

// An Integrator takes batches through the reverse steps of their job's plan.
type Integrator struct {
	worker
	roster *broker.Roster
	pool   *scoring.Pool

	local        *Scorer
	localBatches atomic.Int64
}

// NewIntegrator returns an integrator that works over conn. If local is not nil,
// the integrator calls that scorer directly, which the caller runs too; other
// scorers then get only the batches that local cannot serve or has no slot for.
func NewIntegrator(conn *nats.Conn, local *Scorer, o Options) *Integrator {
	in := &Integrator{local: local}
	in.init(messages.Integrator, conn, o)
	if local != nil {
		local.paired.Store(true)
	}
	return in
}

// Run implements [Stage].
func (in *Integrator) Run(ctx context.Context) error {
	return in.run(ctx, func(ctx, work context.Context, ready func()) (err error) {
		in.roster, err = in.broker.Roster()
		if err != nil {
			return err
		}
		defer in.roster.Close()
		in.pool, err = scoring.NewPool(in.conn, in.roster, &in.meter.retries)
		if err != nil {
			return err
		}
		defer in.pool.Close()
		ready()
		return (&consumer{worker: &in.worker, lane: broker.Noised, room: in.room, handle: in.integrate}).consume(ctx, work)
	})
}

// unpaired reports whether w is a scorer with no integrator of its own to feed it.
func unpaired(w messages.Worker) bool { return w.Stage == messages.Scorer && !w.Paired }

func (in *Integrator) room() int {
	if workers, _ := in.roster.Workers(); in.local != nil && !slices.ContainsFunc(workers, unpaired) {
		return in.local.options.Slots + 1 // the extra one is at hand when a slot comes free
	}
	return remoteBatches
}

func (in *Integrator) integrate(ctx context.Context, t task) error {
	plan, err := in.plan(ctx, t.job.Plan)
	if err != nil {
		return err
	}
	if t.rows.Dim != plan.Dim {
		return errors.New("a batch does not have the plan's dimension")
	}

	t.rows.Extra = make([]float32, t.rows.Rows*plan.Steps.ExtraDim())
	switch service := t.job.Model.Service(); {
	case plan.Steps.Evaluations() == 0:
		err = in.step(ctx, t, plan, nil)
	case in.local == nil || !in.local.serves(service):
		err = in.stepRemotely(ctx, t, plan, func(messages.Worker) bool { return true })
	case in.claimLocal(service):
		err = in.stepLocally(ctx, t, plan)
		in.localBatches.Add(-1)
	default:
		err = in.stepRemotely(ctx, t, plan, unpaired)
	}
	if err != nil {
		return err
	}
	return in.store(ctx, broker.Finished, t, messages.UpdateBatch(t.message, t.job, t.rows))
}

// claimLocal counts a batch in with the local scorer's, unless that is full and
// another scorer can take it.
func (in *Integrator) claimLocal(service string) bool {
	workers, _ := in.roster.Workers()
	helps := func(w messages.Worker) bool { return unpaired(w) && slices.Contains(w.Serves, service) }
	held := in.localBatches.Add(1)
	if held > int64(in.local.options.Slots) && slices.ContainsFunc(workers, helps) {
		in.localBatches.Add(-1)
		return false
	}
	return true
}

// stepLocally holds one of the local scorer's slots for a whole batch.
func (in *Integrator) stepLocally(ctx context.Context, t task, plan *messages.Plan) error {
	return in.local.withModel(ctx, in.broker, t.job.Model, t.rows, plan.Steps.Evaluations(), func(m *loaded) error {
		return m.solve(ctx, plan, t.rows)
	})
}

// stepRemotely runs a batch against the scorers that use accepts. A small job's
// batch goes to one of them in a single request.
func (in *Integrator) stepRemotely(ctx context.Context, t task, plan *messages.Plan, use func(messages.Worker) bool) error {
	workers, _ := in.roster.Workers()
	solves := func(w messages.Worker) bool {
		return w.Solves && use(w) && slices.Contains(w.Serves, t.job.Model.Service())
	}
	if !t.job.Small || !slices.ContainsFunc(workers, solves) {
		return in.step(ctx, t, plan, in.pool.Denoiser(t.job.Model, use))
	}
	return in.meter.waiting.time(func() error {
		return in.pool.Solve(ctx, t.job.Model, t.job.Plan, plan.Steps.Evaluations(), solves, t.rows)
	})
}

// step runs a batch against remote scorers, and counts the time that they take as waiting.
func (in *Integrator) step(ctx context.Context, t task, plan *messages.Plan, remote diffusion.Denoiser) error {
	timed := diffusion.DenoiserFunc(func(ctx context.Context, dst, x diffusion.Batch, sigma float64) error {
		in.meter.busy.add(-1)
		defer in.meter.busy.add(1)
		return in.meter.waiting.time(func() error { return remote.Denoise(ctx, dst, x, sigma) })
	})
	return in.meter.busy.time(func() error { return plan.Steps.Run(ctx, timed, t.rows, t.rows.Seed, t.rows.FirstRow, nil) })
}
