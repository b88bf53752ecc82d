package client

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"time"

	"github.com/ebb-sampler/ebb/internal/raw"
	"github.com/ebb-sampler/ebb/pkg/diffusion"
	"github.com/ebb-sampler/ebb/pkg/messages"
	"github.com/ebb-sampler/ebb/pkg/model"
	"github.com/ebb-sampler/ebb/pkg/solver"
)

// DefaultKeep is how long a job that has ended or paused is kept.
const DefaultKeep = 24 * time.Hour

// A Request describes a job. Row i of its output is a function of i and of
// Model, Options, Solver, Input and Seed.
type Request struct {
	Model   model.Model // stored, served or [Prepared], unless the task evaluates no model
	Name    string      // what listings call a stored model
	Options model.Options
	Solver  solver.Request
	Seed    uint64

	FirstRow uint64
	Rows     uint64 // 0 for a job without end

	// Input holds the rows that the task starts from, the given cells, or both,
	// in the model's coordinates. Row i takes input row i mod Input.Rows.
	Input diffusion.Batch

	// Bounds are what finished points keep to exactly, in the user's units: see [codec.Codec.Within].
	Bounds []diffusion.Range

	Grids    solver.Cache  // keeps fitted grids; by default none is kept
	Batch    int           // rows in a batch; the default follows the model's cost
	Detached bool          // run without a reader, and keep every row
	Keep     time.Duration // the default is DefaultKeep
}

// Given returns the Input that fixes the same cells in every row, from
// conditions such as "income=>50K" or "age=60..80".
func Given(m model.Model, conditions ...string) (diffusion.Batch, error) {
	given, err := m.Codec().Given(conditions)
	return diffusion.Batch{Rows: min(1, len(given)), Given: given}, err
}

// Check does the part of [Client.Submit] that needs no cluster: it refuses what
// is wrong with the request, and fits its grid. A [Prepared] model keeps that fit.
func (r Request) Check(ctx context.Context) error {
	_, err := r.draft(ctx)
	return err
}

// A draft is a job that no cluster has seen yet.
type draft struct {
	record messages.Job
	info   diffusion.Info
	fit    *fit
	blobs  blobs
}

type blobs map[messages.Blob][]byte

func (b blobs) add(data []byte) messages.Blob {
	name := messages.BlobOf(data)
	if len(data) > 0 {
		b[name] = data
	}
	return name
}

func (r Request) draft(ctx context.Context) (*draft, error) {
	p := Prepare(r.Model)
	info := p.Info()
	if err := (&messages.Order{Info: info}).Validate(); err != nil {
		return nil, err
	}
	r.Options = r.Options.ForSampling(p)
	d := &draft{info: info, blobs: blobs{}, record: messages.Job{
		ID: messages.NewID(), Numerics: solver.Numerics, State: messages.Uploading,
		Seed: r.Seed, FirstRow: r.FirstRow, Rows: r.Rows,
		BatchRows: r.Batch, Detached: r.Detached, Keep: cmp.Or(r.Keep, DefaultKeep),
	}}
	var err error
	if d.record.Model, err = p.reference(r.Name, r.Options, d.blobs); err != nil {
		return nil, err
	}
	if d.record.Input, err = input(d.record.ID, r.Input, info, d.blobs); err != nil {
		return nil, err
	}
	if r.Solver.Task != solver.Sample && d.record.Input.Dim == 0 {
		return nil, errors.New("the task starts from rows, and the request has none in its Input")
	}
	if err := d.record.Validate(); err != nil {
		return nil, err
	}
	fitted, err := p.fitted(ctx, r, d.record.Model)
	if err != nil {
		return nil, err
	}
	maps.Copy(d.blobs, fitted.blobs)
	d.record.Order, d.record.Codec, d.record.Schema = fitted.order, fitted.codecBlob, fitted.schemaBlob
	d.fit, d.record.RowBytes = fitted, fitted.schema.RowBytes()
	d.record.ExtraDim, d.record.Tallies = fitted.extraDim, fitted.tallies
	return d, d.record.Validate()
}

// input interleaves the rows and given cells of x, and adds them to b. Many jobs may
// share a single row of conditions. More rows are the job's own, and go when it does.
func input(job string, x diffusion.Batch, info diffusion.Info, b blobs) (messages.Input, error) {
	if x.Rows == 0 {
		return messages.Input{}, nil
	}
	in := messages.Input{Rows: x.Rows, Dim: len(x.Data) / x.Rows, GivenDim: x.GivenDim()}
	if len(x.Data) != 0 && len(x.Data) != x.Rows*info.Dim || len(x.Given) != 0 && len(x.Given) != x.Rows*info.GivenDim {
		return in, fmt.Errorf("the input has rows of %d values and %d given, and the model takes %d and %d",
			in.Dim, in.GivenDim, info.Dim, info.GivenDim)
	}
	records := raw.Bytes(interleave(x, in))
	if x.Rows == 1 || len(records) == 0 {
		in.Blob = b.add(records)
		return in, nil
	}
	in.Blob = messages.OwnBlob(job, int64(len(records)))
	b[in.Blob] = records
	return in, nil
}

// interleave returns the records of an input, and may share the memory of x.
func interleave(x diffusion.Batch, in messages.Input) []float32 {
	switch {
	case in.Dim == 0:
		return x.Given
	case in.GivenDim == 0:
		return x.Data
	}
	records := make([]float32, 0, len(x.Data)+len(x.Given))
	for i := range x.Rows {
		records = append(append(records, x.Data[i*in.Dim:][:in.Dim]...), x.Given[i*in.GivenDim:][:in.GivenDim]...)
	}
	return records
}
