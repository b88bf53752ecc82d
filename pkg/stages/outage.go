package stages

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/ebb-sampler/ebb/internal/cluster/scoring"
	"github.com/ebb-sampler/ebb/pkg/model"
)

// outages are the served models of a scorer that are down. The scorer does not
// offer them, so their jobs go to other scorers, or wait and say why.
type outages struct {
	mu     sync.Mutex
	causes map[string]error // by service
	begun  chan model.Revivable
}

func newOutages(models Models) *outages {
	return &outages{causes: map[string]error{}, begun: make(chan model.Revivable, len(models.Served))}
}

// up returns those of some services that are not down, and the cause of one that is.
func (o *outages) up(services []string) (up []string, cause error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if len(o.causes) == 0 {
		return services, nil
	}
	up = slices.DeleteFunc(slices.Clone(services), func(service string) bool { return o.causes[service] != nil })
	return up, o.causes[slices.Min(slices.Collect(maps.Keys(o.causes)))]
}

func (o *outages) begin(m model.Revivable, cause error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.causes[serviceOf(m)] == nil {
		o.causes[serviceOf(m)] = fmt.Errorf("%s is down: %w", serviceOf(m), cause)
		o.begun <- m
	}
}

func (o *outages) end(m model.Revivable) {
	o.mu.Lock()
	defer o.mu.Unlock()
	delete(o.causes, serviceOf(m))
}

// unlessDown passes on the error of an evaluation. If that says that the model is
// down, the scorer stops serving it, and the error becomes an [scoring.ErrNoScorer].
func (s *Scorer) unlessDown(service string, err error) error {
	if !errors.Is(err, model.ErrDown) || s.models.Sole {
		return err
	}
	for _, served := range s.models.Served {
		if m, ok := served.(model.Revivable); ok && serviceOf(m) == service {
			s.outages.begin(m, err)
			return fmt.Errorf("%w %s here", scoring.ErrNoScorer, service)
		}
	}
	return err
}

// revive brings back the models that go down, until ctx ends.
func (s *Scorer) revive(ctx context.Context) {
	for {
		select {
		case m := <-s.outages.begun:
			s.log.Error("stopped serving a model that is down", "model", m.Name(), "cause", s.Status().Trouble)
			s.announce()
			go s.reviveModel(ctx, m) // an attempt can take minutes, and ends when the model is closed
		case <-ctx.Done():
			return
		}
	}
}

func (s *Scorer) reviveModel(ctx context.Context, m model.Revivable) {
	pauses := &backoff.ExponentialBackOff{InitialInterval: 250 * time.Millisecond, Multiplier: 2, MaxInterval: 30 * time.Second}
	_, err := backoff.Retry(ctx, func() (struct{}, error) { return struct{}{}, m.Revive() },
		backoff.WithBackOff(pauses), backoff.WithMaxElapsedTime(0))
	if err == nil {
		s.outages.end(m)
		s.log.Info("serving a model again", "model", m.Name())
	}
}
