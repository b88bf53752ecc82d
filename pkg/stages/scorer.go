package stages

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/ebb-sampler/ebb/internal/cluster/broker"
	"github.com/ebb-sampler/ebb/internal/cluster/scoring"
	"github.com/ebb-sampler/ebb/internal/lru"
	"github.com/ebb-sampler/ebb/internal/raw"
	"github.com/ebb-sampler/ebb/internal/wait"
	"github.com/ebb-sampler/ebb/pkg/diffusion"
	"github.com/ebb-sampler/ebb/pkg/messages"
)

const (
	// heldBytesPerSlot bounds the requests that wait in a scorer; it refuses more.
	heldBytesPerSlot = 32 << 20
	// pieceWork is the number of multiply-adds in a few milliseconds at most.
	pieceWork = 2e8
	// unknownCost stands for the multiply-adds in a row of a model that states none.
	unknownCost = 1e7
)

// A Scorer evaluates models on batches. It holds nothing but a cache of models.
type Scorer struct {
	worker
	models   Models
	services []string
	outages  *outages
	cache    *lru.Cache[messages.Model, *loaded]
	slots    slots
	paired   atomic.Bool

	mu        sync.Mutex
	held      map[string]context.CancelFunc // requests, by reply subject
	heldBytes int
}

// NewScorer returns a scorer of some models that works over conn.
func NewScorer(conn *nats.Conn, models Models, o Options) *Scorer {
	s := &Scorer{
		models: models, services: models.services(), outages: newOutages(models), held: map[string]context.CancelFunc{},
		cache: lru.New[messages.Model, *loaded](cmp.Or(models.CacheBytes, 1<<30)),
	}
	s.init(messages.Scorer, conn, o)
	s.slots.free = s.options.Slots
	s.describe = func(w *messages.Worker) {
		up, cause := s.outages.up(s.services)
		w.Serves, w.Paired = up, s.paired.Load()
		if cause != nil {
			w.Trouble = messages.Clip(cause.Error())
		}
	}
	return s
}

func (s *Scorer) serves(service string) bool {
	up, _ := s.outages.up(s.services)
	return slices.Contains(up, service)
}

// Run implements [Stage].
func (s *Scorer) Run(ctx context.Context) error {
	defer s.cache.Close()
	return s.run(ctx, func(ctx, work context.Context, ready func()) error {
		requests := make(chan *nats.Msg, 4096)
		subscription, err := s.conn.ChanSubscribe(messages.ScoreSubject(s.self.ID), requests)
		if err != nil {
			return err
		}
		questions, err := s.conn.Subscribe(messages.DescribeSubject(s.self.ID), s.describeServed)
		if err != nil {
			return err
		}
		defer func() { _ = questions.Unsubscribe() }()
		defer wait.Every(work, scoring.Pulse, s.pulse)()
		var group sync.WaitGroup
		defer group.Wait()
		group.Go(func() { s.revive(ctx) })
		ready()
		for {
			select {
			case m := <-requests:
				s.receive(work, m, &group)
			case <-ctx.Done():
				err := subscription.Unsubscribe()
				for len(requests) > 0 {
					s.receive(work, <-requests, &group)
				}
				return err
			}
		}
	})
}

// receive starts on a request, refuses it, or withdraws an earlier one.
func (s *Scorer) receive(work context.Context, m *nats.Msg, group *sync.WaitGroup) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if withdraw, held := s.held[m.Reply]; held || len(m.Data) == 0 || m.Reply == "" {
		if held && len(m.Data) == 0 {
			withdraw()
		}
		return
	}
	if s.heldBytes > s.options.Slots*heldBytesPerSlot {
		s.reply(m.Reply, messages.ScoreReply{Outcome: messages.Refused}, nil)
		return
	}
	ctx, cancel := context.WithCancel(work)
	s.held[m.Reply] = cancel
	s.heldBytes += len(m.Data)
	group.Go(func() {
		defer cancel()
		reply, result := s.score(ctx, m.Data)
		s.mu.Lock()
		delete(s.held, m.Reply)
		s.heldBytes -= len(m.Data)
		reply.Held = len(s.held)
		s.mu.Unlock()
		s.reply(m.Reply, reply, result)
	})
}

func (s *Scorer) reply(subject string, reply messages.ScoreReply, result []float32) {
	_ = s.conn.Publish(subject, messages.Encode(&reply, raw.Bytes(result))) // the sender asks again
}

// pulse tells the sender of each request in hand that it is not lost.
func (s *Scorer) pulse(context.Context) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for subject := range s.held {
		s.reply(subject, messages.ScoreReply{Outcome: messages.Working}, nil)
	}
}

func (s *Scorer) score(ctx context.Context, data []byte) (reply messages.ScoreReply, result []float32) {
	var request messages.ScoreRequest
	var x diffusion.Batch
	body, err := messages.Decode(data, &request)
	if err == nil {
		x, err = request.Shape.Batch(body)
	}
	if err == nil && !s.serves(request.Model.Service()) {
		return messages.ScoreReply{Outcome: messages.Refused}, nil
	}
	if err == nil {
		dst := diffusion.NewBatch(x.Rows, x.Dim)
		dst.Extra = x.Extra
		err = s.withModel(ctx, s.broker, request.Model, x, 1, func(m *loaded) error {
			// A long request is taken in pieces, between which a short one may pass.
			piece := max(1, x.Rows)
			if m.info.Cost > 0 && m.info.Batch == 0 {
				piece = 2 * rowTile * (1 + int(pieceWork/(m.info.Cost+valueWork)/(2*rowTile)))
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
				reply.Seconds += time.Since(start).Seconds()
			}
			return nil
		})
		reply.Outcome, result = messages.Scored, append(dst.Data, dst.Extra...)
	}
	switch {
	case err == nil:
		return reply, result
	case ctx.Err() != nil, errors.Is(err, scoring.ErrNoScorer):
		return messages.ScoreReply{Outcome: messages.Refused}, nil
	}
	return messages.ScoreReply{Outcome: messages.Broken, Cause: messages.Clip(err.Error()), NoModel: errors.Is(err, broker.ErrNoBlob)}, nil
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
