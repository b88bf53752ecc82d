package client

import (
	"context"
	"errors"
	"fmt"

	"github.com/ebb-sampler/ebb/internal/cluster/broker"
	"github.com/ebb-sampler/ebb/pkg/diffusion"
	"github.com/ebb-sampler/ebb/pkg/messages"
	"github.com/ebb-sampler/ebb/pkg/model"
	"github.com/ebb-sampler/ebb/pkg/solver"
)

// Denoiser returns m as the cluster's scorers evaluate it. No job holds on to
// a stored model that is used this way, so the cluster may delete it at any
// time: the Denoiser stores it again when a scorer finds it missing.
func (c *Client) Denoiser(ctx context.Context, m model.Model, o model.Options) (diffusion.Denoiser, error) {
	file := blobs{}
	ref, err := Prepare(m).reference("", o, file)
	if err != nil {
		return nil, err
	}
	if err := c.broker.KeepBlobs(ctx, file); err != nil {
		return nil, err
	}
	_, pool, err := c.scorers()
	if err != nil {
		return nil, err
	}
	remote := pool.Denoiser(ref, nil)
	return diffusion.DenoiserFunc(func(ctx context.Context, dst, x diffusion.Batch, sigma float64) error {
		for retries := 2; ; retries-- {
			if err := remote.Denoise(ctx, dst, x, sigma); retries == 0 || !errors.Is(err, broker.ErrNoBlob) {
				return err
			}
			if err := c.broker.PutBlob(ctx, ref.File, file[ref.File]); err != nil {
				return err
			}
		}
	}), nil
}

// Trace calls visit at every step of the job's first rows. Rows do not depend
// on their batch, so it takes them along the job's plan again, against the
// cluster's scorers, and sees exactly the states that the job's rows went through.
// It returns the finished rows, in the model's coordinates.
func (j *Job) Trace(ctx context.Context, rows int, visit func(solver.Snapshot)) (x diffusion.Batch, err error) {
	b := j.client.broker
	record, err := b.Job(ctx, j.ID())
	if err != nil {
		return x, named(j.ID(), err)
	}
	if !record.Planned() {
		return x, errors.New("the job has no plan yet")
	}
	var plan messages.Plan
	if err := b.DecodeBlob(ctx, record.Plan, &plan); err != nil {
		return x, fmt.Errorf("the job's plan: %w", err)
	}
	_, x = messages.NewBatch(record, int(min(uint64(rows), record.Length())), plan.Dim)
	err = b.InputRows(ctx, record.Input, record.FirstRow, x)
	if err != nil {
		return x, err
	}
	plan.Steps.Start(x, record.Seed, record.FirstRow)
	_, pool, err := j.client.scorers()
	if err != nil {
		return x, err
	}
	return x, plan.Steps.Run(ctx, pool.Denoiser(record.Model, nil), x, record.Seed, record.FirstRow, visit)
}
