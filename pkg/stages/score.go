package stages

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/ebb-sampler/ebb/internal/cluster/broker"
	"github.com/ebb-sampler/ebb/internal/cluster/scoring"
	"github.com/ebb-sampler/ebb/pkg/diffusion"
	"github.com/ebb-sampler/ebb/pkg/messages"
)

const (
	// pieceWork is the number of multiply-adds in a few milliseconds at most.
	pieceWork = 2e8
	// unknownCost stands for the multiply-adds in a row of a model that states none.
	unknownCost = 1e7
)

// score answers one request.
func (s *Scorer) score(ctx context.Context, data []byte) (reply messages.ScoreReply, result []float32) {
	var request messages.ScoreRequest
	var x diffusion.Batch
	body, err := messages.Decode(data, &request)
	if err == nil {
		x, err = request.Shape.Batch(body)
	}
	switch {
	case err != nil:
	case !s.serves(request.Model.Service()):
		return messages.ScoreReply{Outcome: messages.Refused}, nil
	case request.Plan != messages.Blob{}:
		reply.Seconds, err = s.solve(ctx, request, x)
	default:
		x, reply.Seconds, err = s.denoise(ctx, request, x)
	}
	switch {
	case err == nil:
		reply.Outcome = messages.Scored
		return reply, append(x.Data, x.Extra...)
	case ctx.Err() != nil, errors.Is(err, scoring.ErrNoScorer):
		return messages.ScoreReply{Outcome: messages.Refused}, nil
	}
	return messages.ScoreReply{Outcome: messages.Broken, Cause: messages.Clip(err.Error()), NoModel: errors.Is(err, broker.ErrNoBlob)}, nil
}

// denoise evaluates a model once. A long request is taken in pieces, between which a short one may pass.
func (s *Scorer) denoise(ctx context.Context, request messages.ScoreRequest, x diffusion.Batch) (dst diffusion.Batch, seconds float64, err error) {
	dst = diffusion.NewBatch(x.Rows, x.Dim)
	dst.Extra = x.Extra
	err = s.withModel(ctx, s.broker, request.Model, x, 1, func(m *loaded) error {
		piece := max(1, x.Rows)
		if m.info.Cost > 0 && m.info.Batch == 0 {
			piece = 2 * broker.RowTile * (1 + int(pieceWork/(m.info.Cost+broker.ValueWork)/(2*broker.RowTile)))
		}
		for i := 0; i < x.Rows; i += piece {
			if i > 0 && s.slots.isWanted(float64(x.Rows-i)*m.info.Cost) {
				s.meter.busy.add(-1)
				s.meter.waiting.add(1)
				s.slots.yield(float64(piece) * m.info.Cost)
				s.meter.waiting.add(-1)
				s.meter.busy.add(1)
			}
			end, start := min(i+piece, x.Rows), time.Now()
			if err := m.Denoise(ctx, dst.Slice(i, end), x.Slice(i, end), request.Sigma); err != nil {
				return err
			}
			seconds += time.Since(start).Seconds()
		}
		return nil
	})
	return dst, seconds, err
}

// solve takes x through every step of the request's plan, in place.
func (s *Scorer) solve(ctx context.Context, request messages.ScoreRequest, x diffusion.Batch) (seconds float64, err error) {
	plan, err := s.plan(ctx, request.Plan)
	if err != nil {
		return 0, err
	}
	if x.Dim != plan.Dim || x.ExtraDim() != plan.Steps.ExtraDim() {
		return 0, errors.New("a batch does not have the plan's shape")
	}
	err = s.withModel(ctx, s.broker, request.Model, x, plan.Steps.Evaluations(), func(m *loaded) error {
		start := time.Now()
		err := m.solve(ctx, plan, x)
		seconds = time.Since(start).Seconds()
		return err
	})
	return seconds, err
}

// withModel calls f in one of the scorer's slots, with a model that takes rows like x.
// F evaluates x that many times, each of which counts as a request.
func (s *Scorer) withModel(ctx context.Context, b *broker.Broker, ref messages.Model, x diffusion.Batch, times int, f func(*loaded) error) error {
	if ref.Kind != "" {
		ref.Name = "" // one file under two names is one model
	}
	m, release, err := s.cache.Get(ctx, ref, max(ref.File.Size, 1<<20), func(ctx context.Context) (m *loaded, err error) {
		err = s.guard(func() error {
			m, err = s.models.open(ctx, b, ref)
			return err
		})
		return m, err
	})
	if err != nil {
		return fmt.Errorf("loading the model: %w", err)
	}
	defer release()
	if given := x.GivenDim(); x.Dim != m.info.Dim || given != 0 && given != m.info.GivenDim {
		return fmt.Errorf("the model takes rows of %d values and %d given, not %d and %d", m.info.Dim, m.info.GivenDim, x.Dim, given)
	}

	s.meter.backlog.Add(1)
	err = s.meter.waiting.time(func() error {
		return s.slots.acquire(ctx, float64(times*x.Rows)*cmp.Or(m.info.Cost, unknownCost))
	})
	s.meter.backlog.Add(-1)
	if err != nil {
		return err
	}
	defer s.slots.release()
	s.meter.count(times, x.Rows)
	return s.unlessDown(ref.Service(), s.guard(func() error { return s.meter.busy.time(func() error { return f(m) }) }))
}
