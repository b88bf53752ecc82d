// Package broker is Ebb's use of NATS: connecting, and the streams that hold
// jobs, blobs, leases and batches.
//
// Its operations ride out a lost connection, a restart or an election by trying
// again until their context ends, and [Broker.Trouble] says meanwhile what holds
// them up. An error that they return is [ErrFull], or one that is not known to pass.
package broker

import (
	"cmp"
	"context"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"golang.org/x/time/rate"

	"github.com/ebb-sampler/ebb/pkg/messages"
)

// Options say where the streams are, and how those that do not exist yet are made.
type Options struct {
	Domain   string // the JetStream domain, if it is not that of the server connected to
	Replicas int    // copies of each stream; above 0, existing streams are changed to match
	Memory   bool   // keep nothing on disk
	Log      *slog.Logger
}

// A Broker is a NATS server or cluster with Ebb's streams on it.
type Broker struct {
	Conn *nats.Conn

	js         jetstream.JetStream
	options    Options
	log        *slog.Logger
	shelf      *Shelf // nil unless the connection was made through one
	jobs       jetstream.KeyValue
	leases     jetstream.KeyValue
	complaints rate.Sometimes
	moves      rate.Sometimes // to another server
	alarms     rate.Sometimes // that the store is full
	stalls     stalls
	broken     sync.Map // why a stream takes no writes, by its name
	streams    sync.Map // the handles of the shared streams, by name

	like     atomic.Pointer[jetstream.StreamConfig] // the job bucket's
	declared atomic.Int64                           // when the streams were last declared, in Unix nanoseconds, or 0
	room     jobRoom
	seen     seenBlobs
}

const (
	// complainEvery is how often a lasting fault is logged.
	complainEvery = 30 * time.Second
	// alarmEvery is how often the noisers are told that the store is full.
	alarmEvery = 250 * time.Millisecond

	jobBucket   = "EBB_JOBS" // a [messages.Job] under each job's id
	leaseBucket = "EBB_LEASES"
	jobStream   = "KV_" + jobBucket
)

// Open returns a broker whose streams are declared.
func Open(ctx context.Context, nc *nats.Conn, o Options) (*Broker, error) {
	b := New(nc, o)
	return b, b.Declare(ctx)
}

// New returns the broker behind nc. Until [Broker.Declare] has succeeded, it can
// only say what its trouble is.
func New(nc *nats.Conn, o Options) *Broker {
	b := &Broker{Conn: nc, options: o, log: cmp.Or(o.Log, slog.New(slog.DiscardHandler))}
	b.complaints.Interval, b.moves.Interval, b.alarms.Interval = complainEvery, election, alarmEvery
	b.shelf, _ = nc.Opts.InProcessServer.(*Shelf)
	b.stalls.all, b.room.asking = map[*stall]bool{}, make(chan struct{}, 1)
	return b
}

// api returns the start of the subjects of the JetStream API.
func (b *Broker) api() string {
	if b.options.Domain == "" {
		return jetstream.DefaultAPIPrefix
	}
	return "$JS." + b.options.Domain + ".API."
}

// Tell sends a message on a core subject. Whoever needs it also polls or is
// told again, so a failure to send is not an error.
func (b *Broker) Tell(subject string, header messages.Header) {
	_ = b.Conn.Publish(subject, messages.Encode(header))
}

// Subscribe returns the valid messages on a core subject, until ctx ends.
func Subscribe[T any, H interface {
	*T
	messages.Header
}](ctx context.Context, b *Broker, subject string) (<-chan T, error) {
	headers := make(chan T, 64)
	subscription, err := b.Conn.Subscribe(subject, func(m *nats.Msg) {
		var header T
		if _, err := messages.Decode(m.Data, H(&header)); err != nil {
			b.log.Warn("ignored a message", "subject", m.Subject, "error", err)
			return
		}
		select {
		case headers <- header:
		case <-ctx.Done():
		}
	})
	if err != nil {
		return nil, err
	}
	context.AfterFunc(ctx, func() { _ = subscription.Unsubscribe() })
	return headers, nil
}
