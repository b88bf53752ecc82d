package client

import (
	"cmp"
	"context"
	"time"

	"github.com/ebb-sampler/ebb/pkg/messages"
)

const (
	// demandEvery is how often an owner shows that it is alive.
	demandEvery = 500 * time.Millisecond
	// patience is how long a reader waits for rows before it says for what.
	patience = time.Second
	// leaderless is how long a job may go without a report and still have a noiser.
	leaderless = 3 * time.Second
)

// attend follows the job's news, however long the caller takes over a chunk.
func (r *reader) attend(ctx context.Context, news <-chan messages.News) {
	var reason, told string
	reported := time.Now()
	for ticks := time.Tick(demandEvery); ; {
		select {
		case item := <-news:
			if item.Event == messages.Report {
				reason, reported = item.Progress.Waiting, time.Now()
			}
			r.onNews(item)
		case <-ticks:
			r.demand(false)
			now := r.broker.Trouble()
			if now != "" {
				reason, reported = "", time.Now() // no report could have come
			} else {
				now = r.awaited(reason, reported)
			}
			if now != told && r.OnWait != nil {
				r.OnWait(now)
			}
			told = now
		case <-ctx.Done():
			return
		}
	}
}

func (r *reader) onNews(item messages.News) {
	mayHaveEnded := item.Event == messages.Changed && !item.State.Active()
	if mayHaveEnded {
		r.changed.Store(true)
	}
	if item.Event == messages.Changed && !item.State.Ended() {
		r.demand(false)
	}
	if mayHaveEnded || item.Event == messages.Stored && item.Batch == r.next.Load() {
		select {
		case r.wake <- struct{}{}:
		default:
		}
	}
}

// awaited returns what a reader whose own link is sound waits for, given the
// reason in the noiser's last report and when that came.
func (r *reader) awaited(reason string, reported time.Time) string {
	if since := r.starved.Load(); since == 0 || time.Since(time.Unix(0, since)) < patience {
		return ""
	}
	// A report that was on its way would have come ahead of the answer to a later request.
	if time.Unix(0, r.polled.Load()).Sub(reported) <= leaderless {
		return reason
	}
	roster, _, err := r.client.scorers()
	if err != nil {
		return messages.NoNoiser
	}
	workers, _ := roster.Workers()
	return cmp.Or(messages.TroubleOf(workers, messages.Noiser), messages.NoNoiser)
}
