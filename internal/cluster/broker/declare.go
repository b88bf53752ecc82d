package broker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/ebb-sampler/ebb/pkg/messages"
)

// A stream's metadata says under formatKey how its contents are laid out.
const formatKey = "ebb.format"

var format = fmt.Sprint(messages.Version)

// A sharedStream is one that all jobs use.
type sharedStream struct {
	jetstream.StreamConfig
	// part is the divisor of an account's free storage that gives the stream's size, where
	// the account requires one. Together they leave about half for detached jobs.
	part int64
}

func layout() []sharedStream {
	// A bucket is declared as the stream that it is, to leave direct reads off:
	// those go to any replica, and may miss a write that was acknowledged.
	bucket := func(name string, storage jetstream.StorageType, age time.Duration) jetstream.StreamConfig {
		return jetstream.StreamConfig{
			Name: "KV_" + name, Subjects: []string{"$KV." + name + ".>"}, Storage: storage,
			MaxAge: age, MaxMsgsPerSubject: 1, AllowRollup: true, DenyDelete: true,
		}
	}
	queue := func(lane Lane, subjects string) jetstream.StreamConfig {
		return jetstream.StreamConfig{Name: lane.Stream, Subjects: []string{subjects}, Retention: jetstream.WorkQueuePolicy}
	}
	return []sharedStream{
		{bucket(jobBucket, jetstream.FileStorage, 0), 64},
		{bucket(leaseBucket, jetstream.MemoryStorage, leaseTerm), 1024}, // in memory, so a full disk ends no lease
		{jetstream.StreamConfig{Name: BlobStream, Subjects: []string{"ebb.blob.>"}, AllowDirect: true}, 4},
		{queue(Noised, "ebb.noised.>"), 16},
		{queue(Finished, "ebb.finished.>"), 16},
		{jetstream.StreamConfig{Name: Samples.Stream, Subjects: []string{"ebb.samples.>"}, AllowDirect: true}, 8},
	}
}

// Declare makes the shared streams that are missing. Call it once, before any other use.
func (b *Broker) Declare(ctx context.Context) (err error) {
	b.js, err = jetstream.NewWithAPIPrefix(b.Conn, b.api())
	if err != nil {
		return err
	}
	for _, shared := range layout() {
		err := b.retry(ctx, func(ctx context.Context) error { return b.explainAbsence(b.declare(ctx, shared)) })
		if err != nil {
			return fmt.Errorf("declaring stream %s: %w", shared.Name, err)
		}
	}
	b.declared.Store(time.Now().UnixNano())
	return b.retry(ctx, func(ctx context.Context) (err error) {
		b.jobs, err = b.js.KeyValue(ctx, jobBucket)
		if err == nil {
			b.leases, err = b.js.KeyValue(ctx, leaseBucket)
		}
		return err
	})
}

// explainAbsence says why there is no JetStream to talk to. Later on, the same
// errors are those of a server that is restarting.
func (b *Broker) explainAbsence(err error) error {
	switch absent := errors.Is(err, nats.ErrNoResponders); {
	case errorCode(err) == codeNotEnabledAccount:
		return errors.New(refusal{apiError(err)}.Error())
	case absent && b.options.Domain != "": // a leaf node may not have reached its hub yet
		return passing{fmt.Errorf("no JetStream of the domain %.80q can be reached from this server", b.options.Domain)}
	case absent && b.Conn.ConnectedClusterName() == "":
		return errors.New("the NATS server does not have JetStream: start it with -js, or name the domain that has it")
	}
	return err
}

// declare makes one shared stream, if it is missing. The others follow the job
// bucket, as whoever made the cluster chose it.
func (b *Broker) declare(ctx context.Context, shared sharedStream) error {
	stream, err := b.js.Stream(ctx, shared.Name)
	switch {
	case errors.Is(err, jetstream.ErrStreamNotFound):
		stream, err = b.createShared(ctx, shared)
	case err == nil && cmp.Or(stream.CachedInfo().Config.Metadata[formatKey], format) != format:
		err = fmt.Errorf("it is in format %.20q, and this release has format %s: use the cluster's release, or another store",
			stream.CachedInfo().Config.Metadata[formatKey], format)
	case err == nil && b.options.Replicas > 0 && stream.CachedInfo().Config.Replicas != b.options.Replicas:
		config := stream.CachedInfo().Config
		config.Replicas = b.options.Replicas
		stream, err = b.js.UpdateStream(ctx, config)
	}
	if err != nil {
		return err
	}
	if shared.Name == jobStream {
		b.like.Store(new(stream.CachedInfo().Config))
	}
	b.streams.Store(shared.Name, stream)
	return nil
}

// createShared makes a stream within what the account allows.
func (b *Broker) createShared(ctx context.Context, shared sharedStream) (jetstream.Stream, error) {
	like := cmp.Or(b.like.Load(), &jetstream.StreamConfig{})
	config := shared.StreamConfig
	config.Replicas = cmp.Or(b.options.Replicas, like.Replicas)
	if b.options.Memory || like.Storage == jetstream.MemoryStorage {
		config.Storage = jetstream.MemoryStorage
	}
	stream, err := b.createSized(ctx, config, shared.part)
	if config.Name == "KV_"+leaseBucket && errors.Is(b.classify(err), ErrFull) { // the account has no memory storage
		config.Storage = jetstream.FileStorage
		return b.createSized(ctx, config, shared.part)
	}
	return stream, err
}

// createSized gives a stream a size only if the account requires one.
func (b *Broker) createSized(ctx context.Context, config jetstream.StreamConfig, part int64) (jetstream.Stream, error) {
	const mostStorage, unknownStorage, leastBytes = 16 << 30, 1 << 30, 64 << 10
	stream, err := b.createOrJoin(ctx, config)
	if errorCode(err) != codeMaxBytesRequired {
		return stream, err
	}
	account, err := b.js.AccountInfo(ctx)
	if err != nil {
		return nil, err
	}
	tier, copies := account.Tier, int64(max(1, config.Replicas))
	if own, ok := account.Tiers[fmt.Sprint("R", copies)]; ok {
		tier, copies = own, 1 // a tier counts a stream once
	}
	limit, reserved, largest := tier.Limits.MaxStore, tier.ReservedStore, tier.Limits.StoreMaxStreamBytes
	if config.Storage == jetstream.MemoryStorage {
		limit, reserved, largest = tier.Limits.MaxMemory, tier.ReservedMemory, tier.Limits.MemoryMaxStreamBytes
	}
	free := int64(unknownStorage)
	if limit >= 0 {
		free = min((limit-int64(reserved))/copies, mostStorage)
	}
	config.MaxBytes = max(free/part, 8*leastBytes)
	if largest > 0 {
		config.MaxBytes = min(config.MaxBytes, largest)
	}
	// The server may have less than the account, and does not say how much.
	for {
		stream, err = b.createOrJoin(ctx, config)
		config.MaxBytes /= 4
		if config.MaxBytes < leastBytes || !errors.Is(b.classify(err), ErrFull) {
			return stream, err
		}
	}
}

// createOrJoin takes the stream that another process has made meanwhile. The server
// may refuse ours because of it: for its size, or as one stream too many.
func (b *Broker) createOrJoin(ctx context.Context, config jetstream.StreamConfig) (jetstream.Stream, error) {
	stream, refused := b.create(ctx, config)
	if errorCode(refused) == 0 {
		return stream, refused
	}
	stream, err := b.js.Stream(ctx, config.Name)
	if errors.Is(err, jetstream.ErrStreamNotFound) && !errors.Is(refused, jetstream.ErrStreamNameAlreadyInUse) {
		return nil, refused
	}
	return stream, err
}

func (b *Broker) create(ctx context.Context, config jetstream.StreamConfig) (jetstream.Stream, error) {
	config.Discard, config.Metadata = jetstream.DiscardNew, map[string]string{formatKey: format}
	return b.js.CreateStream(ctx, config)
}
