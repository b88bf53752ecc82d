package broker

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/ebb-sampler/ebb/pkg/messages"
)

// withStream retries op on the stream of that name. It returns ErrAbsent if
// that is a job's own stream and does not exist.
func (b *Broker) withStream(ctx context.Context, name string, op func(context.Context, jetstream.Stream) error) error {
	return b.retry(ctx, b.onStream(name, op))
}

func (b *Broker) onStream(name string, op func(context.Context, jetstream.Stream) error) func(context.Context) error {
	return func(ctx context.Context) error {
		if shared, ok := b.streams.Load(name); ok {
			return op(ctx, shared.(jetstream.Stream))
		}
		stream, err := b.js.Stream(ctx, name)
		if errors.Is(err, jetstream.ErrStreamNotFound) {
			return ErrAbsent
		} else if err != nil {
			return err
		}
		return op(ctx, stream)
	}
}

// subjects returns the subjects of a stream that match filter and hold a message.
func (b *Broker) subjects(ctx context.Context, name, filter string) (held map[string]uint64, err error) {
	err = b.withStream(ctx, name, func(ctx context.Context, stream jetstream.Stream) error {
		info, err := stream.Info(ctx, jetstream.WithSubjectFilter(filter))
		if err != nil {
			return err
		}
		if info.Cluster != nil && info.Cluster.Leader == "" {
			return errNoLeader // a replica answered, and may be behind
		}
		held = info.State.Subjects
		return nil
	})
	return held, err
}

// get returns the message on a subject, or ErrAbsent. A replica may answer, so
// a message that was stored a moment ago can be absent.
func (b *Broker) get(ctx context.Context, patience time.Duration, name, subject string) (data []byte, err error) {
	err = b.retryPatiently(ctx, patience, b.onStream(name, func(ctx context.Context, stream jetstream.Stream) error {
		message, err := stream.GetLastMsgForSubject(ctx, subject)
		switch {
		case errors.Is(err, jetstream.ErrMsgNotFound):
			return ErrAbsent
		case err == nil:
			data = message.Data
		case errorCode(err) == 0: // a direct read has no error codes, and a busy server refuses one
			return passing{err}
		}
		return err
	}))
	return data, err
}

// purge deletes the messages of a stream that match filter.
func (b *Broker) purge(ctx context.Context, name, filter string) error {
	err := b.withStream(ctx, name, func(ctx context.Context, stream jetstream.Stream) error {
		return stream.Purge(ctx, jetstream.WithPurgeSubject(filter))
	})
	if b.shelf != nil && err == nil {
		b.shelf.purge(filter)
	}
	return err
}

// purgeUpTo is purge for the messages numbered last or less. It returns how many
// it deleted, which the library's call does not.
func (b *Broker) purgeUpTo(ctx context.Context, name, filter string, last uint64) (purged uint64, err error) {
	request, err := json.Marshal(jetstream.StreamPurgeRequest{Subject: filter, Sequence: last + 1})
	if err != nil {
		return 0, err
	}
	err = b.retry(ctx, func(ctx context.Context) error {
		var answer struct {
			Error  *jetstream.APIError
			Purged uint64
		}
		reply, err := b.Conn.RequestWithContext(ctx, b.api()+"STREAM.PURGE."+name, request)
		if err == nil {
			err = json.Unmarshal(reply.Data, &answer)
		}
		if answer.Error != nil {
			return answer.Error
		}
		purged = answer.Purged
		return err
	})
	return purged, err
}

// putOnce stores data on a subject that holds nothing yet, and reports whether it did.
func (b *Broker) putOnce(ctx context.Context, patience time.Duration, name, subject string, data []byte) (fresh bool, err error) {
	sequence, err := b.put(ctx, patience, name, subject, data, 0)
	return sequence > 0, err
}

// put stores data on a subject of the stream of that name, and returns its number
// there. That is 0 if the subject's last message is not the one numbered after.
func (b *Broker) put(ctx context.Context, patience time.Duration, name, subject string, data []byte, after uint64) (sequence uint64, err error) {
	unanswered := false
	err = b.retryPatiently(ctx, patience, func(attempt context.Context) error {
		if unanswered {
			if err := b.examine(attempt, name); err != nil {
				return err
			}
		}
		ack, err := b.js.Publish(attempt, subject, data, jetstream.WithExpectLastSequencePerSubject(after))
		unanswered = attempt.Err() != nil || errorCode(err) == codeStoreFailed
		if err == nil {
			sequence = ack.Sequence
		}
		if isConflict(err) {
			return nil
		}
		return err
	})
	if errors.Is(err, ErrFull) {
		b.alarms.Do(func() { _ = b.Conn.Publish(messages.Full, nil) })
	}
	return sequence, err
}
