package bridge

import (
	"context"
	"io"

	"github.com/ebb-sampler/ebb"
	"github.com/ebb-sampler/ebb/internal/advice"
	"github.com/ebb-sampler/ebb/pkg/solver"
)

// withRows returns the one input of a request, and its model. With no model, that holds nil and the server's own engine.
func (s *Server) withRows(r *request) (ebb.Input, *held, error) {
	in, err := r.inputs(1)
	if err != nil {
		return ebb.Input{}, nil, err
	}
	if r.Model == "" {
		return in[0], &held{engine: s.Engine}, nil
	}
	m, err := s.model(r.Model)
	return in[0], m, err
}

func (s *Server) noise(ctx context.Context, r *request, out io.Writer) (any, error) {
	in, m, err := s.withRows(r)
	if err != nil {
		return nil, err
	}
	r.Noise.Model = m.Model
	_, err = m.engine.Noise(ctx, in, r.output(out), r.Noise)
	return nil, err
}

var tasks = map[string]solver.Task{
	"mean": solver.Denoise, "draw": solver.Draw, "score": solver.Score, "reverse": solver.Reverse, "invert": solver.Invert,
}

func (s *Server) denoise(ctx context.Context, r *request, out io.Writer) (any, error) {
	in, m, err := s.withRows(r)
	if err != nil {
		return nil, err
	}
	task, known := tasks[r.Task]
	if !known {
		return nil, advice.Mark(ebb.ErrOptions, advice.Errorf("%s is mean, draw, score, reverse or invert, not %q", advice.Field("Task"), r.Task))
	}
	r.Denoise.Model, r.Denoise.Task = m.Model, task
	_, err = m.engine.Denoise(ctx, in, r.output(out), r.Denoise)
	return nil, err
}

func (s *Server) likelihood(ctx context.Context, r *request, out io.Writer) (any, error) {
	in, err := r.inputs(1)
	if err != nil {
		return nil, err
	}
	m, err := s.model(r.Model)
	if err != nil {
		return nil, err
	}
	_, err = m.engine.Likelihood(ctx, m.Model, in[0], r.output(out), r.Likelihood)
	return nil, err
}
