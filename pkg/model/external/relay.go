package external

import (
	"bytes"
	"context"
	"fmt"

	"github.com/ebb-sampler/ebb/internal/raw"
	"github.com/ebb-sampler/ebb/pkg/diffusion"
	"github.com/ebb-sampler/ebb/pkg/model"
	"github.com/ebb-sampler/ebb/pkg/model/adapter"
)

// An Exchange takes the frame of a call to whoever evaluates a model, and returns
// the frame of the reply. It must be safe for concurrent use.
type Exchange func(ctx context.Context, call []byte) (reply []byte, err error)

type relayed struct {
	*adapter.Adapter
	identity identity
	exchange Exchange
}

// Relay returns a model that speaks the protocol from a process which is running
// already, such as a notebook's. Greeting is that process's first frame.
func Relay(greeting []byte, exchange Exchange) (model.Served, error) {
	id, err := readGreeting(bytes.NewReader(greeting))
	if err != nil {
		return nil, err
	}
	described, err := adapter.New(id.description)
	if err != nil {
		return nil, err
	}
	return &relayed{described, id, exchange}, nil
}

func (m *relayed) Name() string        { return m.identity.name }
func (m *relayed) Fingerprint() string { return m.identity.fingerprint }

func (m *relayed) Open(o model.Options) (diffusion.Denoiser, error) { return m.Denoiser(m.evaluate, o) }

func (m *relayed) evaluate(ctx context.Context, dst []float32, in adapter.Input) error {
	request := newRequest(in, m.identity.description, len(dst))
	reply, err := m.exchange(ctx, request.frame)
	if err != nil {
		return err
	}
	prediction, err := readReply(bytes.NewReader(reply), request)
	if err != nil {
		return fmt.Errorf("model %s: %w", m.Name(), err)
	}
	copy(raw.Bytes(dst), prediction)
	return nil
}
