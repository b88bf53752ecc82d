package stages

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/nats-io/nats.go"

	"github.com/ebb-sampler/ebb/internal/cluster/scoring"
	"github.com/ebb-sampler/ebb/internal/lru"
	"github.com/ebb-sampler/ebb/internal/raw"
	"github.com/ebb-sampler/ebb/internal/wait"
	"github.com/ebb-sampler/ebb/pkg/messages"
)

// heldBytesPerSlot bounds the requests that wait in a scorer; it refuses more.
const heldBytesPerSlot = 32 << 20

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
		w.Serves, w.Paired, w.Solves = up, s.paired.Load(), true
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
