package external

import (
	"context"

	"github.com/ebb-sampler/ebb/internal/raw"
	"github.com/ebb-sampler/ebb/pkg/diffusion"
	"github.com/ebb-sampler/ebb/pkg/model"
	"github.com/ebb-sampler/ebb/pkg/model/adapter"
)

// A sender makes a request, and stores the body of the answer in dst.
type sender func(ctx context.Context, dst []byte, r request) error

// served returns the model that a greeting describes, as a sender evaluates it.
func (id identity) served(send sender) (model.Served, error) {
	if id.density != nil {
		return id.density.served(id.name, id.fingerprint, send)
	}
	described, err := adapter.New(id.description)
	if err != nil {
		return nil, err
	}
	return &network{described, id, send}, nil
}

type network struct {
	*adapter.Adapter
	identity identity
	send     sender
}

func (n *network) Name() string        { return n.identity.name }
func (n *network) Fingerprint() string { return n.identity.fingerprint }

func (n *network) Open(o model.Options) (diffusion.Denoiser, error) {
	return n.Denoiser(func(ctx context.Context, dst []float32, in adapter.Input) error {
		return n.send(ctx, raw.Bytes(dst), newRequest(in, n.identity.description, len(dst)))
	}, o)
}
