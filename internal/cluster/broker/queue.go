package broker

import (
	"context"
	"errors"
	"strconv"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/ebb-sampler/ebb/internal/wait"
)

const (
	// ackWait is how long the batch of a silent worker waits for another.
	ackWait = 3 * time.Second
	// pullWait bounds how long a frozen worker's request can attract a batch,
	// and how long a live worker waits on a request that the server has lost.
	pullWait = time.Second
)

// A Queue hands the batches of a work lane to workers, each batch to one at a time.
type Queue struct {
	broker   *Broker
	lane     Lane
	consumer jetstream.Consumer
}

// Queue returns one worker's end of a lane. It is not for concurrent use.
func (b *Broker) Queue(lane Lane) *Queue { return &Queue{broker: b, lane: lane} }

// A Delivery is a batch that a worker holds until it calls Done or falls silent.
type Delivery struct {
	Job     string
	Batch   uint64
	Data    []byte
	Attempt int   // 1 for the first worker to get it
	Backlog int64 // batches behind it in the queue

	message jetstream.Msg
	stop    func()
}

// Done removes the batch from the queue. Call it only once what follows from
// the batch is stored, or to give the batch up to its noiser.
func (d *Delivery) Done(ctx context.Context) {
	d.stop()
	_ = d.message.DoubleAck(ctx) // if it is lost, the batch is run again
}

// Next returns the next batch, or nil if none came within a second.
// It asks for one batch only, so that no worker hoards the queue.
func (q *Queue) Next(ctx context.Context) (*Delivery, error) {
	if err := q.join(ctx); err != nil {
		return nil, err
	}
	pull, cancel := context.WithTimeout(ctx, pullWait)
	defer cancel()
	message, err := q.consumer.Next(jetstream.FetchContext(pull))
	if errors.Is(err, nats.ErrTimeout) {
		return nil, ctx.Err()
	} else if err != nil {
		q.consumer = nil // it may be gone
		return nil, wait.Sleep(ctx, 50*time.Millisecond)
	}
	metadata, err := message.Metadata()
	job, batch, ok := q.lane.parse(message.Subject())
	if err != nil || !ok {
		q.broker.log.Warn("dropped a message that names no batch", "subject", message.Subject())
		_ = message.Ack()
		return nil, nil
	}
	return &Delivery{
		Job: job, Batch: batch, Data: message.Data(), message: message,
		Attempt: int(metadata.NumDelivered), Backlog: int64(metadata.NumPending),
		stop: wait.Every(context.WithoutCancel(ctx), ackWait/6, func(context.Context) { _ = message.InProgress() }),
	}, nil
}

func (q *Queue) join(ctx context.Context) error {
	if q.consumer != nil {
		return nil
	}
	name := consumerName(q.lane)
	return q.broker.withStream(ctx, q.lane.Stream, func(ctx context.Context, stream jetstream.Stream) (err error) {
		q.consumer, err = stream.Consumer(ctx, name)
		if errors.Is(err, jetstream.ErrConsumerNotFound) {
			q.consumer, err = stream.CreateConsumer(ctx, jetstream.ConsumerConfig{
				Durable: name, FilterSubject: q.lane.Prefix + ".>", AckWait: ackWait,
				MaxAckPending: -1, MaxWaiting: 1 << 16, // the jobs' windows bound both
			})
		}
		return err
	})
}

func consumerName(lane Lane) string { return strings.ReplaceAll(lane.Prefix, ".", "-") }

// DeleteQueues removes the consumers and the queued batches of the numerics
// versions that are retired. A worker that comes back makes its consumer again,
// and its noiser makes the batches again.
func (b *Broker) DeleteQueues(ctx context.Context, retired func(numerics int) bool) error {
	var failures []error
	for _, lane := range []Lane{Noised, Finished} {
		failures = append(failures, b.withStream(ctx, lane.Stream, func(ctx context.Context, stream jetstream.Stream) error {
			return deleteQueues(ctx, stream, lane, retired)
		}))
	}
	return errors.Join(failures...)
}

func deleteQueues(ctx context.Context, stream jetstream.Stream, lane Lane, retired func(numerics int) bool) error {
	var old []Lane
	consumers := stream.ConsumerNames(ctx)
	for name := range consumers.Name() {
		numerics, err := strconv.Atoi(name[strings.LastIndex(name, "-")+1:])
		if err == nil && name == consumerName(lane.OfNumerics(numerics)) && retired(numerics) {
			old = append(old, lane.OfNumerics(numerics))
		}
	}
	for _, lane := range old {
		if err := stream.Purge(ctx, jetstream.WithPurgeSubject(lane.Filter("*"))); err != nil {
			return err
		}
		if err := stream.DeleteConsumer(ctx, consumerName(lane)); err != nil && !errors.Is(err, jetstream.ErrConsumerNotFound) {
			return err
		}
	}
	return consumers.Err()
}
