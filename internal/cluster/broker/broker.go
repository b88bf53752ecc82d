// Package broker is Ebb's use of NATS: connecting, and the streams that hold
// jobs, blobs, leases and batches.
//
// Its operations ride out a lost connection, a restart or an election by trying
// again until their context ends. An error that they return is one that waiting
// will not cure, or [ErrFull].
package broker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"golang.org/x/time/rate"

	"github.com/ebb-sampler/ebb/pkg/messages"
)

// Options say how streams that do not exist yet are made.
type Options struct {
	Replicas int  // copies of each stream; above 0, existing streams are changed to match
	Memory   bool // keep nothing on disk
	Log      *slog.Logger
}

// A Broker is a NATS server or cluster with Ebb's streams on it.
type Broker struct {
	Conn *nats.Conn

	js         jetstream.JetStream
	options    Options
	log        *slog.Logger
	jobs       jetstream.KeyValue
	leases     jetstream.KeyValue
	complaints rate.Sometimes
	streams    sync.Map // the handles of the shared streams, by name

	declared  atomic.Int64  // when the streams were last declared, in Unix nanoseconds
	roomUntil atomic.Uint64 // below this revision of the job bucket, there is room for a job
}

const (
	// complainEvery is how often a lasting fault is logged.
	complainEvery = 30 * time.Second

	jobBucket   = "EBB_JOBS" // a [messages.Job] under each job's id
	leaseBucket = "EBB_LEASES"
	jobStream   = "KV_" + jobBucket
)

// A stream's metadata says under formatKey how its contents are laid out.
const formatKey = "ebb.format"

var format = fmt.Sprint(messages.Version)

// Open declares Ebb's streams on the server behind nc.
func Open(ctx context.Context, nc *nats.Conn, o Options) (*Broker, error) {
	js, err := jetstream.New(nc)
	if err != nil {
		return nil, err
	}
	b := &Broker{Conn: nc, js: js, options: o, log: cmp.Or(o.Log, slog.New(slog.DiscardHandler))}
	b.complaints.Interval = complainEvery
	err = b.retry(ctx, func(ctx context.Context) (err error) {
		err = b.declare(ctx)
		if errors.Is(err, nats.ErrNoResponders) && nc.ConnectedClusterName() == "" {
			return final{errors.New("the NATS server does not have JetStream: start it with -js")}
		} else if err != nil {
			return err
		}
		b.jobs, err = js.KeyValue(ctx, jobBucket)
		if err != nil {
			return err
		}
		status, err := b.jobs.Status(ctx)
		if err != nil {
			return err
		}
		b.options.Memory = status.Config().Storage == jetstream.MemoryStorage // as whoever made the cluster chose
		b.leases, err = js.KeyValue(ctx, leaseBucket)
		return err
	})
	return b, err
}

// layout returns the streams that all jobs share.
func layout() []jetstream.StreamConfig {
	// A bucket is declared as the stream that it is, to leave direct reads off:
	// those go to any replica, and may miss a write that was acknowledged.
	bucket := func(name string, storage jetstream.StorageType, age time.Duration) jetstream.StreamConfig {
		return jetstream.StreamConfig{
			Name: "KV_" + name, Subjects: []string{"$KV." + name + ".>"}, Storage: storage,
			MaxAge: age, MaxMsgsPerSubject: 1, AllowRollup: true, DenyDelete: true,
		}
	}
	return []jetstream.StreamConfig{
		bucket(jobBucket, jetstream.FileStorage, 0),
		bucket(leaseBucket, jetstream.MemoryStorage, leaseTerm), // in memory, so a full disk ends no lease
		{Name: BlobStream, Subjects: []string{"ebb.blob.>"}, AllowDirect: true},
		{Name: Noised.Stream, Subjects: []string{"ebb.noised.>"}, Retention: jetstream.WorkQueuePolicy},
		{Name: Finished.Stream, Subjects: []string{"ebb.finished.>"}, Retention: jetstream.WorkQueuePolicy},
		{Name: Samples.Stream, Subjects: []string{"ebb.samples.>"}, AllowDirect: true},
	}
}

// declare makes the shared streams that are missing.
func (b *Broker) declare(ctx context.Context) error {
	b.declared.Store(time.Now().UnixNano())
	replicas := b.options.Replicas
	for _, config := range layout() {
		stream, err := b.js.Stream(ctx, config.Name)
		switch {
		case errors.Is(err, jetstream.ErrStreamNotFound):
			stream, err = b.create(ctx, config, replicas)
		case err == nil && cmp.Or(stream.CachedInfo().Config.Metadata[formatKey], format) != format:
			err = final{fmt.Errorf("stream %s is in format %.20q, and this release has format %s: use the cluster's release, or another store",
				config.Name, stream.CachedInfo().Config.Metadata[formatKey], format)}
		case err == nil && b.options.Replicas > 0 && stream.CachedInfo().Config.Replicas != replicas:
			config = stream.CachedInfo().Config
			config.Replicas = replicas
			stream, err = b.js.UpdateStream(ctx, config)
		}
		if err != nil {
			return fmt.Errorf("declaring stream %s: %w", config.Name, err)
		}
		replicas = cmp.Or(replicas, stream.CachedInfo().Config.Replicas)
		b.streams.Store(config.Name, stream)
	}
	return nil
}

func (b *Broker) create(ctx context.Context, config jetstream.StreamConfig, replicas int) (jetstream.Stream, error) {
	config.Replicas, config.Discard = replicas, jetstream.DiscardNew
	config.Metadata = map[string]string{formatKey: format}
	if b.options.Memory {
		config.Storage = jetstream.MemoryStorage
	}
	return b.js.CreateStream(ctx, config)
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
