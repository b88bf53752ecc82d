package bridge

import (
	"context"
	"encoding/base64"
	"io"

	"github.com/vmihailenco/msgpack/v5"

	"github.com/ebb-sampler/ebb"
)

// explore explores a density. The caller keeps the result as text, for the next server that loads the model.
func (s *Server) explore(ctx context.Context, r *request, _ io.Writer) (any, error) {
	m, err := s.model(r.Model)
	if err != nil {
		return nil, err
	}
	found, err := m.engine.Explore(ctx, m.Model, r.Explore)
	if err != nil {
		return nil, err
	}
	data, err := msgpack.Marshal(found)
	return map[string]any{"figures": found, "text": found.String(), "explored": data}, err
}

func (m *held) restore(explored string) error {
	data, err := base64.StdEncoding.DecodeString(explored)
	if err != nil {
		return err
	}
	found := new(ebb.Exploration)
	if err := msgpack.Unmarshal(data, found); err != nil {
		return err
	}
	return m.Restore(found)
}
