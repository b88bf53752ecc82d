package client

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"

	"github.com/ebb-sampler/ebb/pkg/codec"
	"github.com/ebb-sampler/ebb/pkg/diffusion"
	"github.com/ebb-sampler/ebb/pkg/messages"
	"github.com/ebb-sampler/ebb/pkg/solver"
	"github.com/ebb-sampler/ebb/pkg/table"
)

// A fit is the part of a job that its seed and its rows do not change.
type fit struct {
	order   messages.Blob
	verdict solver.Verdict
	output

	plan              []byte // as a noiser would freeze it
	planBlob          messages.Blob
	evaluations       int
	extraDim, tallies int
}

// An output says how a job's finished rows become columns.
type output struct {
	schema                *table.Schema
	codecBlob, schemaBlob messages.Blob
	blobs                 blobs
}

func outputOf(c *codec.Codec) (output, error) {
	out := output{schema: c.Schema(), blobs: blobs{}}
	codecText, codecErr := json.Marshal(c)
	schemaText, schemaErr := json.Marshal(out.schema)
	out.codecBlob, out.schemaBlob = out.blobs.add(codecText), out.blobs.add(schemaText)
	return out, cmp.Or(codecErr, schemaErr)
}

// fitted returns the fit of a request, which it makes if it has not kept it.
func (p *Prepared) fitted(ctx context.Context, r Request, ref messages.Model) (*fit, error) {
	f, release, err := p.fits.Get(ctx, fitKey(r), 1, func(ctx context.Context) (*fit, error) { return p.fit(ctx, r, ref) })
	if err != nil {
		return nil, err
	}
	release()
	return f, nil
}

// fitKey spells out all that a fit depends on. A grid is fitted to the given
// cells of a single row; cells that vary from row to row all share one grid.
func fitKey(r Request) string {
	start := r.Solver.Start
	filter, _ := json.Marshal(r.Solver.Filter) // one that is not finite is refused
	r.Solver.Start, r.Solver.Filter = nil, nil
	var given any = r.Input.Given
	if r.Input.Rows > 1 && len(r.Input.Given) > 0 {
		given = "varied"
	}
	return fmt.Sprintf("%#v %#v %#v %v %x %v", r.Options, r.Solver, start, given, sha256.Sum256(filter), r.Bounds)
}

func (p *Prepared) fit(ctx context.Context, r Request, ref messages.Model) (*fit, error) {
	request, err := p.fitGrid(ctx, r, ref)
	if err != nil {
		return nil, err
	}
	order := &messages.Order{Info: p.Info(), Request: request}
	plan, err := solver.NewPlan(request, order.Info) // as the noiser will, to refuse now what it would
	if err != nil {
		return nil, err
	}
	if plan.Evaluations() > 0 && ref.Kind == "" && ref.Name == "" {
		return nil, errors.New("the model is neither stored nor served, so no scorer can evaluate it")
	}
	f := fit{verdict: request.Verdict, plan: messages.Encode(&messages.Plan{Dim: order.Info.Dim, Steps: *plan}), evaluations: plan.Evaluations()}
	f.planBlob = messages.BlobOf(f.plan)
	f.extraDim, f.tallies = plan.ExtraDim(), plan.Tallies
	if columns := p.Codec(); plan.Decoded > 0 {
		f.output, err = outputOf(columns.Decoding())
	} else if columns.IsPoints() && !plan.Spins {
		f.output, err = outputOf(columns.Rescaled(plan.Output(columns.Affine())).Within(r.Bounds).WithExtra(plan.Extra))
	} else {
		f.output, err = p.columns()
	}
	f.blobs = maps.Clone(f.blobs)
	f.order = f.blobs.add(messages.Encode(order))
	return &f, err
}

// fitGrid resolves a request's defaults and fits its grid. A stored model that
// states its cost is opened here for that, which also checks its options; any
// other may be dear or far away, and is fitted from its description.
func (p *Prepared) fitGrid(ctx context.Context, r Request, ref messages.Model) (solver.Request, error) {
	if s := r.Solver; !p.Codec().IsPoints() && (s.Task != solver.Sample || s.Sigma+s.Time > 0) {
		return s, ErrNotPoints
	}
	info := p.Info()
	var denoiser diffusion.Denoiser
	if ref.Kind != "" && info.Cost > 0 {
		var err error
		if denoiser, err = p.Open(r.Options); err != nil {
			return solver.Request{}, err
		}
		if closer, ok := denoiser.(io.Closer); ok {
			defer closer.Close()
		}
	}
	key := fmt.Sprintf("%s %+v", ref.File.Hash, r.Options)
	return r.Grids.Fit(ctx, key, r.Solver, info, denoiser, r.Input.Given)
}
