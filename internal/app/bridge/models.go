package bridge

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/ebb-sampler/ebb"
	"github.com/ebb-sampler/ebb/internal/advice"
	"github.com/ebb-sampler/ebb/pkg/database/stores"
	"github.com/ebb-sampler/ebb/pkg/model"
	"github.com/ebb-sampler/ebb/pkg/model/external"
	"github.com/ebb-sampler/ebb/pkg/table"
)

// originEntry is where a model's file keeps the caller's account of the rows that it learnt.
const originEntry = "python"

// A held model is ready for calls.
type held struct {
	*ebb.Model
	engine *ebb.Engine // that runs its jobs: one of its own, if the caller evaluates it
}

func (s *Server) model(key string) (*held, error) {
	if m := s.models[key]; m != nil {
		return m, nil
	}
	return nil, fmt.Errorf("model %q is not loaded", key)
}

func (s *Server) keepOnly(keys []string) {
	for key, m := range s.models {
		if slices.Contains(keys, key) {
			continue
		}
		if m.engine != s.Engine {
			_ = m.engine.Close() // it has no job left
		}
		delete(s.models, key)
	}
}

// train writes the file of a new model.
func (s *Server) train(ctx context.Context, r *request, out io.Writer) (any, error) {
	in, err := r.inputs(1)
	if err != nil {
		return nil, err
	}
	m, err := s.Engine.Train(ctx, in[0], r.Train)
	if err != nil {
		return nil, err
	}
	return nil, writeFile(ctx, out, m)
}

// open writes the file of a model, or nothing if a cluster serves it.
func (s *Server) open(ctx context.Context, r *request, out io.Writer) (any, error) {
	if _, err := os.Stat(r.Path); (err == nil || stores.Is(r.Path)) && !ebb.IsModel(r.Path) {
		return nil, advice.Mark(ebb.ErrOptions, fmt.Errorf("%s holds data and no model: give it to ebb.train", stores.Display(r.Path)))
	}
	m, err := s.Engine.Open(ctx, r.Path, ebb.OpenOptions{})
	if err != nil {
		return nil, err
	}
	if !strings.EqualFold(filepath.Ext(r.Path), ".safetensors") {
		return nil, writeFile(ctx, out, m)
	}
	data, err := os.ReadFile(r.Path) // an open model has forgotten its origin
	if err == nil {
		_, err = out.Write(data)
	}
	return nil, err
}

func writeFile(ctx context.Context, out io.Writer, m *ebb.Model) error {
	file, err := m.File(ctx)
	if errors.Is(err, ebb.ErrNoFile) {
		return nil
	} else if err != nil {
		return err
	}
	data, err := file.MarshalBinary()
	if err == nil {
		_, err = out.Write(data)
	}
	return err
}

// load holds a model under a key, and describes it. The model is a file or a
// greeting in the body, or else what the path names on a cluster.
func (s *Server) load(ctx context.Context, r *request, _ io.Writer) (_ any, err error) {
	m, origin := &held{engine: s.Engine}, ""
	switch {
	case r.Served:
		err = s.relay(m, r.body)
	case len(r.body) > 0:
		origin, err = m.read(r.body)
	default:
		m.Model, err = s.Engine.Open(ctx, r.Path, ebb.OpenOptions{})
	}
	if err == nil && r.Explored != "" {
		err = m.restore(r.Explored)
	}
	if err != nil {
		return nil, err
	}
	m.Name, s.models[r.Model] = r.Path, m
	inspection, err := m.Inspect(ctx)
	if err != nil {
		return nil, err
	}
	result, err := s.describe(inspection)
	if err != nil {
		return nil, err
	}
	result.Origin = origin
	result.Levels, err = m.levels(ctx, inspection)
	return result, err
}

func (m *held) read(data []byte) (origin string, err error) {
	file, err := model.ParseFile(data)
	if err != nil {
		return "", err
	}
	_ = file.Entry(originEntry, &origin) // only the caller's own files have one
	m.Model, err = ebb.LoadModel(file)
	return origin, err
}

// levels returns all that any part of the model can give, by table and column. A single table has no name.
func (m *held) levels(ctx context.Context, inspection *ebb.Inspection) (map[string]map[string][]string, error) {
	related, err := m.RelatedColumns(ctx)
	all := map[string]map[string][]string{}
	add := func(name string, c table.Column) {
		if all[name] == nil {
			all[name] = map[string][]string{}
		}
		all[name][c.Name] = append(all[name][c.Name], c.Levels...)
	}
	for _, c := range inspection.Columns {
		add("", c.Column)
	}
	for name, columns := range related {
		for _, c := range columns {
			add(name, c)
		}
	}
	return all, err
}

// relay makes a model whose network the caller evaluates, one call at a time.
func (s *Server) relay(m *held, greeting []byte) error {
	var turn sync.Mutex
	served, err := external.Relay(greeting, func(ctx context.Context, call []byte) ([]byte, error) {
		turn.Lock()
		defer turn.Unlock()
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		if err := s.events.send(event{Event: "predict"}, call); err != nil {
			return nil, err
		}
		select {
		case reply := <-s.messages:
			return reply.body, nil
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	})
	if err != nil {
		return advice.Mark(ebb.ErrOptions, err)
	}
	m.Model, m.engine = ebb.NewModel(served), &ebb.Engine{Served: []model.Served{served}}
	s.events.listen(m.engine)
	return nil
}

// save writes a model's file, with its origin.
func (s *Server) save(ctx context.Context, r *request, _ io.Writer) (any, error) {
	m, err := s.model(r.Model)
	if err != nil {
		return nil, err
	}
	if r.Origin == "" {
		return nil, m.Save(ctx, r.Path)
	}
	return nil, m.SaveWith(ctx, r.Path, map[string]any{originEntry: r.Origin})
}
