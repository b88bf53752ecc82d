package stages

import (
	"context"
	"errors"
	"maps"
	"time"

	"github.com/ebb-sampler/ebb/internal/cluster/broker"
)

// auditEvery is the least time between audits, so that each report follows one.
const auditEvery = reportEvery * 9 / 10

// strandedAfter is how long a queued batch may have no holder while workers are
// idle. It is twice the time after which a dead worker's batch goes to another.
const strandedAfter = 6 * time.Second

// A queued batch is one that a work queue's stream lists.
type queued struct {
	lane  broker.Lane
	batch uint64
}

// audit rebuilds the window from the streams, which is how a lost batch comes
// to be made again. It reads them in the order in which batches move, so one
// that moves meanwhile is still seen.
func (r *jobRun) audit(ctx context.Context) error {
	var making []uint64
	began, listed := time.Now(), map[queued]time.Time{}
	for _, lane := range []broker.Lane{broker.Noised, broker.Finished} {
		batches, err := r.broker.Batches(ctx, lane, r.job.ID)
		if err == nil {
			batches, err = r.dropStranded(ctx, lane, batches, listed)
		}
		if err != nil {
			return err
		}
		making = append(making, batches...)
	}
	r.heard, r.blocked = listed, ""
	stored, err := r.broker.Batches(ctx, broker.SamplesOf(r.job), r.job.ID)
	if errors.Is(err, broker.ErrAbsent) {
		err = r.broker.Reserve(ctx, r.job.ID, broker.KeptBytes(r.job, r.plan.Dim))
		if errors.Is(err, broker.ErrFull) {
			r.blocked, err = waitingForSpace, nil
		}
	}
	if time.Since(began) > strandedAfter/2 {
		clear(r.heard) // the noiser was held up, and could hear nobody
	}
	believed := len(r.window.making) + len(r.window.stored)
	r.window.reset(making, stored)
	maps.DeleteFunc(r.dropped, func(q queued, _ bool) bool { return r.window.stored[q.batch] })
	r.meter.retries.Add(int64(max(0, believed-len(r.window.making)-len(r.window.stored))))
	// An audit costs in proportion to the job's batches, and to the noiser's jobs.
	_, jobs := r.jobCounts()
	r.auditAt = time.Now().Add(auditEvery + time.Duration(len(stored))*50*time.Microsecond + time.Duration(jobs)*2*time.Millisecond)
	return err
}

// dropStranded deletes those of a lane's batches that nobody is going to finish,
// and returns the rest, which it also adds to listed. After a failed write, a
// queue can hold a batch that it believes it has delivered.
func (r *jobRun) dropStranded(ctx context.Context, lane broker.Lane, batches []uint64, listed map[queued]time.Time) (live []uint64, err error) {
	var silent []uint64
	for _, batch := range batches {
		heard, known := r.heard[queued{lane, batch}]
		if !known {
			heard = time.Now()
		}
		listed[queued{lane, batch}] = heard
		if time.Since(heard) > strandedAfter {
			silent = append(silent, batch)
		} else {
			live = append(live, batch)
		}
	}
	if silent == nil {
		return live, nil
	}
	idle, err := r.broker.Idle(ctx, lane)
	if err != nil || !idle { // it may be waiting its turn
		return batches, err
	}
	again := false
	for _, batch := range silent {
		r.log.Warn("making a batch again that no worker has", "job", r.job.ID, "batch", batch, "stream", lane.Stream)
		if err := r.broker.DeleteBatch(ctx, lane, r.job.ID, batch); err != nil {
			return nil, err
		}
		again = again || r.dropped[queued{lane, batch}]
		r.dropped[queued{lane, batch}] = true
		delete(listed, queued{lane, batch})
	}
	if again { // the queue passes over new messages too
		err = r.broker.ResetQueue(ctx, lane)
	}
	return live, err
}

// onHeld notes that a worker has a batch.
func (r *jobRun) onHeld(batch uint64) {
	for _, lane := range []broker.Lane{broker.Noised, broker.Finished} {
		r.heard[queued{lane, batch}] = time.Now()
	}
}
