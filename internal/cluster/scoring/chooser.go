package scoring

import (
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"sync"
	"time"

	"github.com/ebb-sampler/ebb/internal/cluster/broker"
	"github.com/ebb-sampler/ebb/pkg/messages"
)

const (
	// A scorer is passed over for this long after it refuses, and after it falls silent.
	restAfterRefusal = 50 * time.Millisecond
	restAfterSilence = time.Second
	// forgetAfter is when a measured speed is too old to keep a scorer unused.
	forgetAfter = 10 * time.Second
)

// A chooser predicts when each scorer would answer, from its past replies.
type chooser struct {
	roster *broker.Roster

	mu      sync.Mutex
	scorers map[string]*history
	swept   time.Time
}

// history is what is known of one scorer.
type history struct {
	sent    int     // our requests that it holds
	owed    float64 // the seconds that they should take
	others  int     // other senders' requests, at its last reply
	replied time.Time
	resting time.Time
	speeds  map[messages.Model]speed
}

type speed struct {
	perRow   float64 // seconds
	measured time.Time
}

func newChooser(roster *broker.Roster) *chooser {
	return &chooser{roster: roster, scorers: map[string]*history{}}
}

// A turn is one request's place at a scorer.
type turn struct {
	scorer string
	end    func(messages.ScoreReply)
}

// choose returns the scorer that should answer first, waiting a little for one.
func (c *chooser) choose(ctx context.Context, m messages.Model, rows int, use func(messages.Worker) bool) (turn, error) {
	for lastSeen := time.Now(); ; {
		workers, changed := c.roster.Workers()
		t, served := c.best(workers, m, rows, use)
		switch {
		case t.scorer != "":
			return t, nil
		case served:
			lastSeen = time.Now()
		case time.Since(lastSeen) > patience:
			return t, fmt.Errorf("%w %s", ErrNoScorer, m.Service())
		}
		select {
		case <-changed:
		case <-time.After(restAfterRefusal):
		case <-ctx.Done():
			return t, ctx.Err()
		}
	}
}

// best also reports whether any scorer serves m, resting or not.
func (c *chooser) best(workers []messages.Worker, m messages.Model, rows int, use func(messages.Worker) bool) (t turn, served bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	now, service := time.Now(), m.Service()
	c.sweep(workers, now)

	// A scorer of unknown speed is presumed as fast as the best, so that it is tried.
	fastest := math.Inf(1)
	for _, h := range c.scorers {
		if s, ok := h.speeds[m]; ok {
			fastest = min(fastest, s.perRow)
		}
	}
	if math.IsInf(fastest, 1) {
		fastest = 1e-3 / float64(rows)
	}

	var chosen *history
	soonest, cost := math.Inf(1), 0.0
	for _, w := range workers {
		if !slices.Contains(w.Serves, service) || use != nil && !use(w) {
			continue
		}
		served = true
		h := c.scorers[w.ID]
		if h == nil {
			h = &history{speeds: map[messages.Model]speed{}}
			c.scorers[w.ID] = h
		}
		if now.Before(h.resting) {
			continue
		}
		own := fastest * float64(rows)
		if s, ok := h.speeds[m]; ok {
			own = s.perRow * float64(rows)
		}
		// What others had sent it has been draining since it told us.
		slots := float64(w.Slots)
		theirs := max(0, float64(h.others)*own-now.Sub(h.replied).Seconds()*slots/2)
		if answer := (h.owed+theirs)/slots + own; answer < soonest {
			soonest, cost, chosen, t.scorer = answer, own, h, w.ID
		}
	}
	if chosen != nil {
		chosen.sent++
		chosen.owed += cost
		t.end = func(reply messages.ScoreReply) { c.learn(chosen, m, rows, cost, reply) }
	}
	return t, served
}

func (c *chooser) learn(h *history, m messages.Model, rows int, cost float64, reply messages.ScoreReply) {
	c.mu.Lock()
	defer c.mu.Unlock()
	now := time.Now()
	h.sent--
	h.owed = max(0, h.owed-cost)
	switch reply.Outcome {
	case messages.Scored:
		perRow := max(reply.Seconds, 1e-6) / float64(rows)
		if old, ok := h.speeds[m]; ok {
			// One slow answer, from a scorer that was paused, must not retire it.
			perRow = old.perRow + (min(perRow, 2*old.perRow)-old.perRow)/4
		}
		h.speeds[m] = speed{perRow, now}
		h.others, h.replied = max(0, reply.Held-h.sent), now
	case messages.Broken:
		h.speeds[m] = speed{1, now} // a last resort for this model, until that is forgotten
	case messages.Refused:
		h.resting = now.Add(restAfterRefusal)
	case "":
		h.resting = now.Add(restAfterSilence)
	}
}

// sweep forgets, once a second, scorers that have left and speeds that are old.
func (c *chooser) sweep(workers []messages.Worker, now time.Time) {
	if now.Sub(c.swept) < time.Second {
		return
	}
	c.swept = now
	for id, h := range c.scorers {
		if !listed(workers, id) {
			delete(c.scorers, id)
		} else {
			maps.DeleteFunc(h.speeds, func(_ messages.Model, s speed) bool { return now.Sub(s.measured) > forgetAfter })
		}
	}
}

// serves reports whether any scorer that use accepts serves m.
func (c *chooser) serves(m messages.Model, use func(messages.Worker) bool) bool {
	workers, _ := c.roster.Workers()
	return slices.ContainsFunc(workers, func(w messages.Worker) bool { return use(w) && slices.Contains(w.Serves, m.Service()) })
}

// departed counts the scorers among ids that are no longer on the roster.
func (c *chooser) departed(ids map[string]bool) (n int) {
	workers, _ := c.roster.Workers()
	for id := range ids {
		if !listed(workers, id) {
			n++
		}
	}
	return n
}

func listed(workers []messages.Worker, id string) bool {
	return slices.ContainsFunc(workers, func(w messages.Worker) bool { return w.ID == id })
}
