package client

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/ebb-sampler/ebb/internal/raw"
	"github.com/ebb-sampler/ebb/pkg/diffusion"
	"github.com/ebb-sampler/ebb/pkg/messages"
	"github.com/ebb-sampler/ebb/pkg/model"
	"github.com/ebb-sampler/ebb/pkg/solver"
	"github.com/ebb-sampler/ebb/pkg/table"
)

// DefaultKeep is how long a job that has ended or paused is kept.
const DefaultKeep = 24 * time.Hour

// A Request describes a job. Row i of its output is a function of i and of
// Model, Options, Solver, Input and Seed.
type Request struct {
	Model   model.Model // stored or served, unless the task evaluates no model
	Name    string      // what listings call a stored model
	Options model.Options
	Solver  solver.Request
	Seed    uint64

	FirstRow uint64
	Rows     uint64 // 0 for a job without end

	// Input holds the rows that the task starts from, the given cells, or both,
	// in the model's coordinates. Row i takes input row i mod Input.Rows.
	Input diffusion.Batch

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

// A Prepared request is checked, has its grid fitted, and can be started any number of times.
type Prepared struct {
	record messages.Job
	dim    int
	schema *table.Schema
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

// Submit prepares a request and starts it.
func (c *Client) Submit(ctx context.Context, r Request) (*Job, error) {
	p, err := Prepare(ctx, r)
	if err != nil {
		return nil, err
	}
	return c.Start(ctx, p)
}

// Prepare does the part of Submit that needs no cluster.
func Prepare(ctx context.Context, r Request) (*Prepared, error) {
	info := r.Model.Info()
	order := &messages.Order{Info: info}
	if err := order.Validate(); err != nil {
		return nil, err
	}
	r.Options = r.Options.ForSampling(r.Model)
	p := &Prepared{dim: info.Dim, blobs: blobs{}, record: messages.Job{
		ID: messages.NewID(), Numerics: solver.Numerics, State: messages.Uploading,
		Seed: r.Seed, FirstRow: r.FirstRow, Rows: r.Rows,
		BatchRows: r.Batch, Detached: r.Detached, Keep: cmp.Or(r.Keep, DefaultKeep),
	}}
	var err error
	if p.record.Model, err = reference(r.Model, r.Name, r.Options, p.blobs); err != nil {
		return nil, err
	}
	if p.record.Input, err = input(r.Input, info, p.blobs); err != nil {
		return nil, err
	}
	if r.Solver.Task != solver.Sample && p.record.Input.Dim == 0 {
		return nil, errors.New("the task starts from rows, and the request has none in its Input")
	}
	if err := p.record.Validate(); err != nil {
		return nil, err
	}

	if order.Request, err = fit(ctx, r, p.record.Model); err != nil {
		return nil, err
	}
	plan, err := solver.NewPlan(order.Request, info) // as the noiser will, to refuse now what it would
	if err != nil {
		return nil, err
	}
	if plan.Evaluations() > 0 && p.record.Model.Kind == "" && p.record.Model.Name == "" {
		return nil, errors.New("the model is neither stored nor served, so no scorer can evaluate it")
	}
	p.record.Order = p.blobs.add(messages.Encode(order))

	codec := r.Model.Codec()
	if codec.IsPoints() && !plan.Spins {
		codec = codec.Rescaled(plan.Output(codec.Affine()))
	}
	p.schema, p.record.RowBytes = codec.Schema(), codec.Schema().RowBytes()
	codecText, codecErr := json.Marshal(codec)
	schemaText, schemaErr := json.Marshal(p.schema)
	p.record.Codec, p.record.Schema = p.blobs.add(codecText), p.blobs.add(schemaText)
	return p, cmp.Or(codecErr, schemaErr, p.record.Validate())
}

// reference names a model for scorers, and adds its file to b if it has one.
func reference(m model.Model, name string, o model.Options, b blobs) (messages.Model, error) {
	switch m := m.(type) {
	case model.Served:
		return messages.Model{Name: m.Name(), Fingerprint: m.Fingerprint(), Options: o}, nil
	case model.Stored:
		file := m.File()
		data, err := file.MarshalBinary()
		return messages.Model{Name: cmp.Or(name, file.Kind), Kind: file.Kind, File: b.add(data), Options: o}, err
	}
	return messages.Model{}, nil
}

// input interleaves the rows and given cells of x, and adds them to b.
func input(x diffusion.Batch, info diffusion.Info, b blobs) (messages.Input, error) {
	if x.Rows == 0 {
		return messages.Input{}, nil
	}
	in := messages.Input{Rows: x.Rows, Dim: len(x.Data) / x.Rows, GivenDim: x.GivenDim()}
	if len(x.Data) != 0 && len(x.Data) != x.Rows*info.Dim || len(x.Given) != 0 && len(x.Given) != x.Rows*info.GivenDim {
		return in, fmt.Errorf("the input has rows of %d values and %d given, and the model takes %d and %d",
			in.Dim, in.GivenDim, info.Dim, info.GivenDim)
	}
	records := make([]float32, 0, len(x.Data)+len(x.Given))
	for i := range x.Rows {
		records = append(append(records, x.Data[i*in.Dim:][:in.Dim]...), x.Given[i*in.GivenDim:][:in.GivenDim]...)
	}
	in.Blob = b.add(raw.Bytes(records))
	return in, nil
}

// Start makes a new job of a prepared request.
func (c *Client) Start(ctx context.Context, p *Prepared) (*Job, error) {
	record := p.record
	record.ID, record.Created = messages.NewID(), time.Now()
	most, err := record.RowsThatFit(p.dim, c.broker.Conn.MaxPayload())
	if err == nil {
		err = record.CheckBatches(most)
	}
	if err != nil {
		return nil, err
	}
	// The record goes first, so that the blobs never look unused.
	if err := c.broker.CreateJob(ctx, &record); err != nil {
		return nil, err
	}
	queued, err := c.upload(ctx, &record, p)
	if err != nil {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
		defer cancel()
		_ = c.Remove(ctx, record.ID) // or it expires
		return nil, err
	}
	c.broker.Wake(record.ID)
	return &Job{client: c, record: queued, schema: p.schema}, nil
}

func (c *Client) upload(ctx context.Context, record *messages.Job, p *Prepared) (*messages.Job, error) {
	if record.Detached {
		// The noiser reserves the space. This refuses at once a job that could never have it.
		if err := c.broker.CouldReserve(ctx, record.KeptBytes(p.dim)); err != nil {
			return nil, err
		}
	}
	if err := c.broker.KeepBlobs(ctx, p.blobs); err != nil {
		return nil, err
	}
	queued, err := c.broker.UpdateJob(ctx, record.ID, func(job *messages.Job) bool {
		if job.State != messages.Uploading {
			return false
		}
		job.State = messages.Queued
		return true
	})
	return queued, named(record.ID, err)
}
