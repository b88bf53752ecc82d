package broker

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// lookEvery is how often a broadcast looks for a stream that has taken its subject.
const lookEvery = time.Second

// An Outlet publishes numbered rows on a subject of the user's. If a stream holds
// the subject, each row is stored there once. Otherwise it is a broadcast.
// It is not for concurrent use.
type Outlet struct {
	broker  *Broker
	subject string
	prefix  string // a row's message id is this and its number
	acks    *nats.Subscription

	stream jetstream.Stream // nil for a broadcast
	looked time.Time
	stored uint64 // every row that is not yet acknowledged comes after this message of the stream
}

// Outlet returns the outlet of a job's rows. The caller closes it.
func (b *Broker) Outlet(subject, job string) (*Outlet, error) {
	acks, err := b.Conn.SubscribeSync(b.Conn.NewInbox() + ".*")
	return &Outlet{broker: b, subject: subject, prefix: job + ".", acks: acks}, err
}

// Close stops listening for acknowledgements.
func (o *Outlet) Close() { _ = o.acks.Unsubscribe() }

// Send publishes rows that are numbered from first, and returns when the server has them all.
func (o *Outlet) Send(ctx context.Context, first uint64, rows [][]byte) error {
	if o.stream == nil && time.Since(o.looked) > lookEvery {
		if err := o.broker.retry(ctx, o.look); err != nil {
			return fmt.Errorf("looking for a stream on %s: %w", o.subject, err)
		}
	}
	if o.stream == nil {
		return o.broadcast(ctx, rows)
	}
	if err := o.store(ctx, first, rows); err != nil {
		return fmt.Errorf("storing rows in stream %s: %w", o.stream.CachedInfo().Config.Name, err)
	}
	return nil
}

func (o *Outlet) look(ctx context.Context) error {
	o.looked = time.Now()
	name, err := o.broker.js.StreamNameBySubject(ctx, o.subject)
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		return nil
	} else if err != nil {
		return err
	}
	stream, err := o.broker.js.Stream(ctx, name)
	if err == nil && !stream.CachedInfo().Config.NoAck {
		o.stream, o.stored = stream, stream.CachedInfo().State.LastSeq
	}
	return err
}

// broadcast sends each row at most once.
func (o *Outlet) broadcast(ctx context.Context, rows [][]byte) error {
	b, before := o.broker, o.broker.Conn.LastError()
	return b.retry(ctx, func(ctx context.Context) error {
		for ; len(rows) > 0; rows = rows[1:] {
			if err := b.Conn.Publish(o.subject, rows[0]); err != nil {
				return err
			}
		}
		if err := b.ping(ctx); err != nil {
			return err
		}
		return b.deniedSince(before)
	})
}

// store sends rows again until each is acknowledged. The stream knows a repeat by its id.
func (o *Outlet) store(ctx context.Context, first uint64, rows [][]byte) error {
	pending := make(map[uint64][]byte, len(rows))
	for i, row := range rows {
		pending[first+uint64(i)] = row
	}
	began, after, again := time.Now(), o.stored, false
	return o.broker.retry(ctx, func(ctx context.Context) error {
		if again {
			if err := o.strikeStored(ctx, pending, began, &after); err != nil {
				return err
			}
		}
		again = true
		for _, number := range slices.Sorted(maps.Keys(pending)) {
			name := strconv.FormatUint(number, 10)
			err := o.broker.Conn.PublishMsg(&nats.Msg{
				Subject: o.subject, Reply: strings.TrimSuffix(o.acks.Subject, "*") + name,
				Header: nats.Header{jetstream.MsgIDHeader: {o.prefix + name}}, Data: pending[number],
			})
			if err != nil {
				return err
			}
		}
		return o.awaitAcks(ctx, pending)
	})
}

// awaitAcks strikes rows from pending as the stream acknowledges them.
func (o *Outlet) awaitAcks(ctx context.Context, pending map[uint64][]byte) error {
	var delay error
	for answers := len(pending); answers > 0 && len(pending) > 0; {
		m, err := o.acks.NextMsgWithContext(ctx)
		if errors.Is(err, nats.ErrNoResponders) {
			delay, answers = errUnanswered, answers-1
			continue
		} else if err != nil {
			return err
		}
		var ack struct {
			jetstream.PubAck
			Error *jetstream.APIError `json:"error"`
		}
		number, _ := strconv.ParseUint(m.Subject[strings.LastIndex(m.Subject, ".")+1:], 10, 64)
		err = json.Unmarshal(m.Data, &ack)
		if err != nil || ack.Stream != o.stream.CachedInfo().Config.Name || pending[number] == nil {
			continue // a subscriber's reply, or a second one
		}
		answers--
		switch {
		case ack.Error == nil:
			o.stored = max(o.stored, ack.Sequence)
			delete(pending, number)
		case passes(o.broker.classify(ack.Error)):
			delay = ack.Error
		default:
			return errors.New(refusal{*ack.Error}.Error())
		}
	}
	if len(pending) == 0 {
		return nil
	}
	return delay
}

// strikeStored prepares for sending rows again that were first sent at began. A stream
// forgets ids after its duplicate window. When that may have passed, the rows that
// it holds are found by reading it, from behind the message numbered after.
func (o *Outlet) strikeStored(ctx context.Context, pending map[uint64][]byte, began time.Time, after *uint64) error {
	info, err := o.stream.Info(ctx)
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		return errors.New("it has been deleted")
	} else if err != nil || time.Since(began) < info.Config.Duplicates/2 {
		return err
	}
	for len(pending) > 0 {
		// The library would ask any replica, and one may be behind.
		request, _ := json.Marshal(map[string]any{"seq": *after + 1, "next_by_subj": o.subject})
		reply, err := o.broker.Conn.RequestWithContext(ctx, o.broker.api()+"STREAM.MSG.GET."+info.Config.Name, request)
		if err != nil {
			return err
		}
		var next struct {
			Error   *jetstream.APIError
			Message struct {
				Seq  uint64
				Hdrs []byte
			}
		}
		switch err := json.Unmarshal(reply.Data, &next); {
		case err != nil:
			return err
		case next.Error != nil && next.Error.ErrorCode == jetstream.JSErrCodeMessageNotFound:
			return nil
		case next.Error != nil:
			return next.Error
		}
		*after = next.Message.Seq
		header, _ := nats.DecodeHeadersMsg(next.Message.Hdrs) // another publisher's may have none
		name, ours := strings.CutPrefix(header.Get(jetstream.MsgIDHeader), o.prefix)
		if number, err := strconv.ParseUint(name, 10, 64); ours && err == nil {
			delete(pending, number)
		}
	}
	return nil
}
