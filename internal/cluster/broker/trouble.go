package broker

import (
	"context"
	"errors"
	"strings"
	"sync"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/ebb-sampler/ebb/pkg/messages"
)

// stalledAfter is how long an operation may be held up before that is trouble.
const stalledAfter = 3 * time.Second

// A stall is an operation that may be held up.
type stall struct {
	began  time.Time
	reason string
	over   bool
}

// stalls are the operations that are held up now.
type stalls struct {
	mu  sync.Mutex
	all map[*stall]bool
}

// note says why an operation's last attempt failed.
func (ss *stalls) note(s *stall, reason string) { ss.set(s, reason, true) }

// suspect gives a reason to an operation that has none yet.
func (ss *stalls) suspect(s *stall, reason string) { ss.set(s, reason, false) }

func (ss *stalls) set(s *stall, reason string, replace bool) {
	ss.mu.Lock()
	defer ss.mu.Unlock()
	if !s.over && (replace || s.reason == "") {
		s.reason, ss.all[s] = reason, true
	}
}

func (ss *stalls) forget(s *stall) {
	ss.mu.Lock()
	defer ss.mu.Unlock()
	s.over = true
	delete(ss.all, s)
}

// oldest returns the reason of the operation that has been held up longest.
func (ss *stalls) oldest() (reason string) {
	ss.mu.Lock()
	defer ss.mu.Unlock()
	before := time.Now().Add(-stalledAfter)
	for s := range ss.all {
		if s.began.Before(before) {
			before, reason = s.began, s.reason
		}
	}
	return reason
}

// Trouble says what keeps this broker from NATS or its store, or is "".
func (b *Broker) Trouble() (reason string) {
	if !b.Conn.IsConnected() {
		return errDisconnected.Error()
	}
	for _, fault := range b.broken.Range {
		return fault.(string)
	}
	return messages.Clip(b.stalls.oldest())
}

// Denied returns an error if the server has refused this user one of Ebb's core
// subjects. No reply is due on those, so nothing else would tell.
func (b *Broker) Denied() error {
	if err := b.deniedSince(nil); err != nil && strings.Contains(err.Error(), `"`+messages.Prefix) {
		return err
	}
	return nil
}

// ExamineJobs returns why the store takes no new job, if a write of one has failed, whoever made it.
func (b *Broker) ExamineJobs(ctx context.Context) error { return b.examine(ctx, jobStream) }

// examine finds out whether a stream has stopped after a failed write, and returns
// why. Such a stream answers no publication, but gives its reason to a purge. This
// one matches no message.
func (b *Broker) examine(ctx context.Context, name string) error {
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	stream, err := b.js.Stream(ctx, name)
	if err == nil {
		err = stream.Purge(ctx, jetstream.WithPurgeSubject(strings.NewReplacer("*", "-", ">", "-").Replace(stream.CachedInfo().Config.Subjects[0])))
	}
	switch {
	case err == nil, errors.Is(err, jetstream.ErrStreamNotFound):
		b.broken.Delete(name)
	case errorCode(err) == codeStreamFailed:
		err = b.classify(err)
		_, known := b.broken.Swap(name, messages.Clip(err.Error()))
		if !known {
			go b.awaitRepair(name)
		}
		return err
	}
	return nil
}

// awaitRepair examines a broken stream until it is sound, so that it counts as
// trouble for just that long, whether or not anything is written to it.
func (b *Broker) awaitRepair(name string) {
	for broken := true; broken && !b.Conn.IsClosed(); _, broken = b.broken.Load(name) {
		time.Sleep(usualPatience)
		_ = b.examine(context.Background(), name)
	}
}
