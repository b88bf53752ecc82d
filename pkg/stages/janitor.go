package stages

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/ebb-sampler/ebb/internal/cluster/broker"
	"github.com/ebb-sampler/ebb/pkg/messages"
	"github.com/ebb-sampler/ebb/pkg/solver"
)

const (
	// sweepEvery is how often a noiser looks for batches and blobs without a job.
	sweepEvery = 15 * time.Second
	// lettingGo is how long workers may still store the batches of a job that has ended.
	lettingGo = 4 * recheckEvery
	// blobExpiry is how long a model, or any blob, stays after its last job has gone.
	blobExpiry = 2 * time.Minute
)

// A janitor removes what has expired. Each noiser has one: removing twice does no harm.
type janitor struct {
	broker *broker.Broker
	log    *slog.Logger

	swept       time.Time
	unusedSince map[string]time.Time // by blob hash
}

// sweep tidies the store, given all the records in it.
func (j *janitor) sweep(ctx context.Context, jobs []*messages.Job) {
	// Time spent here is time in which no orphaned job is adopted.
	ctx, cancel := context.WithTimeout(ctx, 2*scanEvery)
	defer cancel()
	err := errors.Join(j.expireJobs(ctx, jobs), j.shrinkStopped(ctx, jobs))
	if err == nil && time.Since(j.swept) > sweepEvery {
		j.swept = time.Now()
		err = errors.Join(j.dropStrayBatches(ctx), j.expireBlobs(ctx))
	}
	if err != nil && ctx.Err() == nil {
		j.log.Warn("could not tidy the store", "error", err)
	}
}

func (j *janitor) expireJobs(ctx context.Context, jobs []*messages.Job) error {
	for _, job := range jobs {
		// Numerics is 0 in a record that is in a later release's format.
		if at, ok := job.Expires(); ok && time.Now().After(at) && job.Numerics > 0 && job.Numerics <= solver.Numerics {
			if err := j.broker.RemoveJob(ctx, job.ID); err != nil {
				return err
			}
		}
	}
	return nil
}

// shrinkStopped frees the space of the rows that detached jobs will never make.
func (j *janitor) shrinkStopped(ctx context.Context, jobs []*messages.Job) error {
	var stopped []string
	for _, job := range jobs {
		if job.Detached && (job.State == messages.Cancelled || job.State == messages.Failed) && time.Since(job.Updated) > lettingGo {
			stopped = append(stopped, job.ID)
		}
	}
	if stopped == nil {
		return nil
	}
	return j.broker.Shrink(ctx, stopped)
}

// dropStrayBatches removes what a slow worker stored after its job was removed.
func (j *janitor) dropStrayBatches(ctx context.Context) error {
	ids, err := j.broker.JobsWithBatches(ctx)
	if err != nil {
		return err
	}
	for id := range ids {
		_, err = j.broker.Job(ctx, id)
		if errors.Is(err, broker.ErrAbsent) {
			err = j.broker.DeleteBatches(ctx, id)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (j *janitor) expireBlobs(ctx context.Context) error {
	unused, err := j.broker.UnusedBlobs(ctx)
	if err != nil {
		return err
	}
	var expired []string
	before := j.unusedSince
	j.unusedSince = map[string]time.Time{}
	for hash := range unused {
		since, known := before[hash]
		if !known {
			since = time.Now()
		}
		j.unusedSince[hash] = since
		if time.Since(since) > blobExpiry {
			expired = append(expired, hash)
		}
	}
	return j.broker.DeleteUnusedBlobs(ctx, expired)
}
