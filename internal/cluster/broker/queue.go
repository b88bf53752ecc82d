package broker

import (
	"context"
	"errors"
	"fmt"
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
	// pullWait bounds how long a frozen worker's request can attract a batch.
	pullWait = time.Second
	// A worker asks for up to mostAtOnce batches in one request, if its last request was
	// answered within quickPull, with a batch of under smallBatch bytes.
	mostAtOnce, quickPull, smallBatch = 8, 50 * time.Millisecond, 32 << 10
)

// A Queue hands the batches of a work lane to workers, each batch to one at a time.
type Queue struct {
	broker  *Broker
	lane    Lane
	joined  bool
	piled   int                // how many batches are worth asking for at once
	answers *nats.Subscription // nil unless the last request was answered
}

// Queue returns one worker's end of a lane. It is not for concurrent use. The caller closes it.
func (b *Broker) Queue(lane Lane) *Queue { return &Queue{broker: b, lane: lane} }

// A Delivery is a batch that a worker holds until it calls Done or Drop, or falls silent.
type Delivery struct {
	Job     string
	Batch   uint64
	Data    []byte
	Lost    bool  // it has no data: see [ErrLost]
	Attempt int   // 1 for the first worker to get it
	Backlog int64 // batches behind it in the queue

	conn  *nats.Conn
	reply string
	stop  func()
}

// Done removes the batch from the queue. Call it only once what follows from
// the batch is stored. If the word is lost, the batch is run again.
func (d *Delivery) Done() {
	d.stop()
	_ = d.conn.Publish(d.reply, []byte("+ACK"))
}

// Drop is Done for a batch that is given up to its noiser. It waits until the
// batch has left the queue, so that the noiser finds it missing.
func (d *Delivery) Drop(ctx context.Context) {
	d.stop()
	_, _ = d.conn.RequestWithContext(ctx, d.reply, []byte("+ACK"))
}

// Ignore leaves the batch in the queue, for a worker that has it in hand already.
func (d *Delivery) Ignore() { d.stop() }

// Next returns up to most batches, or none if none came within a second. It asks for
// more than one only while small batches are piling up, so that no worker hoards the queue.
func (q *Queue) Next(ctx context.Context, most int) ([]*Delivery, error) {
	if err := q.join(ctx); err != nil {
		return nil, err
	}
	several := min(most, q.piled)
	q.piled = 0
	request := fmt.Appendf(nil, `{"batch":1,"expires":%d}`, pullWait*9/10)
	if several > 1 {
		request = fmt.Appendf(nil, `{"batch":%d,"no_wait":true}`, several)
	}
	began := time.Now()
	deliveries, status, err := q.pull(ctx, request, max(1, several))
	if n := len(deliveries); n > 0 && len(deliveries[n-1].Data) < smallBatch && time.Since(began) < quickPull {
		q.piled = int(min(deliveries[n-1].Backlog, mostAtOnce))
	}
	switch {
	case errors.Is(err, nats.ErrPermissionViolation):
		return nil, err
	case deliveries != nil, err == nil && (several > 1 || status == "" || status == "408"): // 408: the request has expired
		return deliveries, nil
	}
	q.joined = false // the consumer may be gone
	return nil, wait.Sleep(ctx, 50*time.Millisecond)
}

// pull takes the answers to a request, until it has so many or the server ends them with a status. The
// library's own call gives up after a fixed time, and so drops a batch that is still on its way down a slow link.
func (q *Queue) pull(ctx context.Context, request []byte, answers int) (deliveries []*Delivery, status string, err error) {
	b := q.broker
	if q.answers == nil {
		q.answers, err = b.Conn.SubscribeSync(b.Conn.NewInbox())
		if err != nil {
			return nil, "", err
		}
	}
	err = b.attempt(ctx, &stall{over: true}, pullWait, func(attempt context.Context) error {
		subject := b.api() + "CONSUMER.MSG.NEXT." + q.lane.Stream + "." + consumerName(q.lane)
		if err := b.Conn.PublishRequest(subject, q.answers.Subject, request); err != nil {
			return err
		}
		for range answers {
			message, err := q.answers.NextMsgWithContext(attempt)
			if err != nil {
				return err
			}
			status = message.Header.Get("Status")
			if status != "" {
				break
			}
			if d := q.deliver(ctx, message); d != nil {
				deliveries = append(deliveries, d)
			}
		}
		return nil
	})
	if err != nil || status != "" {
		q.Close() // so that a request that still stands attracts no batch
	}
	return deliveries, status, err
}

// deliver takes a message in hand, or drops it and returns nil if it is no batch.
func (q *Queue) deliver(ctx context.Context, message *nats.Msg) *Delivery {
	metadata, err := message.Metadata()
	job, batch, ok := q.lane.parse(message.Subject)
	if err != nil || !ok {
		q.broker.log.Warn("dropped a message that names no batch", "subject", message.Subject)
		_ = message.Ack()
		return nil
	}
	data := message.Data
	if shelf := q.broker.shelfOf(q.lane); shelf != nil {
		data = shelf.take(data)
	}
	return &Delivery{
		Job: job, Batch: batch, Data: data, Lost: data == nil && q.broker.shelf != nil, conn: q.broker.Conn, reply: message.Reply,
		Attempt: int(metadata.NumDelivered), Backlog: int64(metadata.NumPending),
		stop: wait.Every(context.WithoutCancel(ctx), ackWait/6, func(context.Context) { _ = message.InProgress() }),
	}
}

// Close withdraws any request for a batch.
func (q *Queue) Close() {
	if q.answers != nil {
		_ = q.answers.Unsubscribe()
		q.answers = nil
	}
}

func (q *Queue) join(ctx context.Context) error {
	if q.joined {
		return nil
	}
	name := consumerName(q.lane)
	err := q.broker.withStream(ctx, q.lane.Stream, func(ctx context.Context, stream jetstream.Stream) error {
		_, err := stream.Consumer(ctx, name)
		if errors.Is(err, jetstream.ErrConsumerNotFound) {
			_, err = stream.CreateConsumer(ctx, jetstream.ConsumerConfig{
				Durable: name, FilterSubject: q.lane.Prefix + ".>", AckWait: ackWait,
				MaxAckPending: -1, MaxWaiting: 1 << 16, // the jobs' windows bound both
			})
		}
		if errors.Is(err, jetstream.ErrConsumerExists) || errorCode(err) == codeConsumerNotUnique {
			return passing{refusal{apiError(err)}} // another worker was first, or the old one is being deleted
		}
		return err
	})
	q.joined = err == nil
	return err
}

// Idle reports whether a worker is asking a lane's queue for a batch, and gets none.
func (b *Broker) Idle(ctx context.Context, lane Lane) (idle bool, err error) {
	err = b.withStream(ctx, lane.Stream, func(ctx context.Context, stream jetstream.Stream) error {
		consumer, err := stream.Consumer(ctx, consumerName(lane))
		if errors.Is(err, jetstream.ErrConsumerNotFound) {
			return nil
		}
		idle = err == nil && consumer.CachedInfo().NumWaiting > 0
		return err
	})
	return idle, err
}

// ResetQueue makes a lane's queue forget what it has delivered. Its workers make
// the consumer again, and get every batch that the stream holds.
func (b *Broker) ResetQueue(ctx context.Context, lane Lane) error {
	return b.withStream(ctx, lane.Stream, func(ctx context.Context, stream jetstream.Stream) error {
		return deleteConsumer(ctx, stream, lane)
	})
}

func deleteConsumer(ctx context.Context, stream jetstream.Stream, lane Lane) error {
	if err := stream.DeleteConsumer(ctx, consumerName(lane)); !errors.Is(err, jetstream.ErrConsumerNotFound) {
		return err
	}
	return nil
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
		if err := deleteConsumer(ctx, stream, lane); err != nil {
			return err
		}
	}
	return consumers.Err()
}
