package broker

import (
	"context"
	"errors"

	"github.com/nats-io/nats.go/jetstream"
)

// withStream retries op on the stream of that name. It returns ErrAbsent if
// that is a job's own stream and does not exist.
func (b *Broker) withStream(ctx context.Context, name string, op func(context.Context, jetstream.Stream) error) error {
	return b.retry(ctx, func(ctx context.Context) error {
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
	})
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
func (b *Broker) get(ctx context.Context, name, subject string) (data []byte, err error) {
	err = b.withStream(ctx, name, func(ctx context.Context, stream jetstream.Stream) error {
		message, err := stream.GetLastMsgForSubject(ctx, subject)
		if errors.Is(err, jetstream.ErrMsgNotFound) {
			return ErrAbsent
		} else if err == nil {
			data = message.Data
		}
		return err
	})
	return data, err
}

// purge deletes the messages of a stream that match filter.
func (b *Broker) purge(ctx context.Context, name, filter string) error {
	return b.withStream(ctx, name, func(ctx context.Context, stream jetstream.Stream) error {
		return stream.Purge(ctx, jetstream.WithPurgeSubject(filter))
	})
}

// putOnce stores data on a subject that holds nothing yet, and reports whether it did.
func (b *Broker) putOnce(ctx context.Context, subject string, data []byte) (fresh bool, err error) {
	err = b.retry(ctx, func(ctx context.Context) error {
		_, err := b.js.Publish(ctx, subject, data, jetstream.WithExpectLastSequencePerSubject(0))
		fresh = err == nil
		if isConflict(err) {
			return nil
		}
		return err
	})
	return fresh, err
}
