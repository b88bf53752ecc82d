package stages

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/ebb-sampler/ebb/internal/cluster/broker"
	"github.com/ebb-sampler/ebb/pkg/messages"
	"github.com/ebb-sampler/ebb/pkg/solver"
)

const (
	// sweepEvery is how often a noiser looks for batches and blobs without a job.
	sweepEvery = 15 * time.Second
	// lateWrites is how long workers may still store the batches of a job that has ended.
	lateWrites = 4 * recheckEvery
	// blobExpiry is how long a model, or any blob, stays after its last job has gone.
	blobExpiry = 2 * time.Minute
	// keptDelivered is how many delivered jobs stay for their full time.
	keptDelivered = 500
	// leastKeep is how long the older ones stay, for a watcher a moment behind.
	leastKeep = time.Second
	// removalsAtOnce lets removals keep up with the submissions of many clients.
	removalsAtOnce = 64
)

// A garbageCollector removes what has expired. Each noiser has one: removing twice does no harm.
type garbageCollector struct {
	broker        *broker.Broker
	log           *slog.Logger
	keptDelivered int

	swept       time.Time
	unusedSince map[string]time.Time // by blob hash
}

// sweep tidies the store, given all the records in it, and whether it is full.
func (gc *garbageCollector) sweep(ctx context.Context, jobs []*messages.Job, full bool) {
	// Time spent here is time in which no orphaned job is adopted.
	ctx, cancel := context.WithTimeout(ctx, 2*scanEvery)
	defer cancel()
	now, err := gc.broker.Now(ctx)
	if err == nil {
		err = errors.Join(gc.expireJobs(ctx, jobs, now), gc.shrinkStopped(ctx, jobs, now))
	}
	if err == nil && full {
		err = gc.trimDelivered(ctx, jobs)
	}
	if err == nil && time.Since(gc.swept) > sweepEvery {
		gc.swept = time.Now()
		err = errors.Join(gc.dropStrayBatches(ctx, jobs), gc.expireBlobs(ctx))
	}
	if err != nil && ctx.Err() == nil {
		gc.log.Warn("could not tidy the store", "error", err)
	}
}

// expireJobs removes the jobs whose time is up. Delivered jobs go early when there are
// many, so that the store and each listing stay small at any rate of jobs.
func (gc *garbageCollector) expireJobs(ctx context.Context, jobs []*messages.Job, now time.Time) error {
	var group errgroup.Group
	group.SetLimit(removalsAtOnce)
	delivered := 0
	for _, job := range slices.Backward(jobs) {
		at, expires := job.Expires()
		if job.Delivered() {
			delivered++
		}
		if job.Delivered() && delivered > gc.keptDelivered {
			at = job.Updated.Add(min(job.Keep, leastKeep))
		}
		// Numerics is 0 in a record that is in a later release's format.
		if expires && now.After(at) && job.Numerics > 0 && job.Numerics <= solver.Numerics && ctx.Err() == nil {
			group.Go(func() error { return gc.broker.ExpireJob(ctx, job) })
		}
	}
	return group.Wait()
}

// shrinkStopped frees the space of the rows that detached jobs will never make.
func (gc *garbageCollector) shrinkStopped(ctx context.Context, jobs []*messages.Job, now time.Time) error {
	var stopped []string
	for _, job := range jobs {
		if job.Detached && (job.State == messages.Cancelled || job.State == messages.Failed) && now.Sub(job.Updated) > lateWrites {
			stopped = append(stopped, job.ID)
		}
	}
	if stopped == nil {
		return nil
	}
	return gc.broker.Shrink(ctx, stopped)
}

// trimDelivered frees what attached jobs that are done have kept for watchers.
func (gc *garbageCollector) trimDelivered(ctx context.Context, jobs []*messages.Job) error {
	for _, job := range jobs {
		if !job.Delivered() {
			continue
		}
		if err := gc.broker.TrimSamples(ctx, job.ID); err != nil {
			return err
		}
	}
	return nil
}

// dropStrayBatches removes what a slow worker stored after its job was removed.
func (gc *garbageCollector) dropStrayBatches(ctx context.Context, jobs []*messages.Job) error {
	ids, err := gc.broker.JobsWithBatches(ctx)
	if err != nil {
		return err
	}
	for _, job := range jobs {
		delete(ids, job.ID)
	}
	for id := range ids {
		_, err = gc.broker.Job(ctx, id)
		if errors.Is(err, broker.ErrAbsent) {
			err = gc.broker.DeleteBatches(ctx, id)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (gc *garbageCollector) expireBlobs(ctx context.Context) error {
	unused, err := gc.broker.UnusedBlobs(ctx)
	if err != nil {
		return err
	}
	var expired []string
	before := gc.unusedSince
	gc.unusedSince = map[string]time.Time{}
	for hash := range unused {
		since, known := before[hash]
		if !known {
			since = time.Now()
		}
		gc.unusedSince[hash] = since
		if time.Since(since) > blobExpiry {
			expired = append(expired, hash)
		}
	}
	return gc.broker.DeleteUnusedBlobs(ctx, expired)
}
