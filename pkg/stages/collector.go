package stages

import (
	"context"
	"errors"
	"fmt"

	"github.com/nats-io/nats.go"

	"github.com/ebb-sampler/ebb/internal/cluster/broker"
	"github.com/ebb-sampler/ebb/internal/lru"
	"github.com/ebb-sampler/ebb/pkg/codec"
	"github.com/ebb-sampler/ebb/pkg/messages"
)

// A Collector turns finished batches into the user's columns and stores them as
// samples. The stream takes one message for each batch, so duplicates end here.
type Collector struct {
	worker
	codecs *lru.Cache[messages.Blob, *codec.Codec]
}

// NewCollector returns a collector that works over conn.
func NewCollector(conn *nats.Conn, o Options) *Collector {
	c := &Collector{codecs: lru.New[messages.Blob, *codec.Codec](smallCache)}
	c.init(messages.Collector, conn, o)
	return c
}

// Run implements [Stage].
func (c *Collector) Run(ctx context.Context) error {
	return c.run(ctx, func(ctx, work context.Context, ready func()) error {
		ready()
		// Half of the batches in hand are waiting for the store.
		room := func() int { return 2 * c.options.Slots }
		return (&consumer{worker: &c.worker, lane: broker.Finished, room: room, handle: c.collect}).consume(ctx, work)
	})
}

func (c *Collector) collect(ctx context.Context, t task) error {
	decoder, err := load(ctx, &c.worker, c.codecs, t.job.Codec, func(ctx context.Context, decoder *codec.Codec) error {
		return c.broker.DecodeJSONBlob(ctx, t.job.Codec, decoder)
	})
	if err != nil {
		return fmt.Errorf("the job's codec: %w", err)
	}
	given := t.rows.GivenDim()
	if t.rows.Dim != decoder.Dim() || given != 0 && given != decoder.GivenDim() || decoder.Schema().RowBytes() != t.job.RowBytes {
		return errors.New("the job's codec does not fit its rows")
	}

	sample := messages.Encode(messages.Sample{FirstRow: t.rows.FirstRow, Rows: t.rows.Rows, Tallies: t.rows.Tally(t.job.Tallies)})
	err = c.meter.busy.time(func() (err error) {
		sample, err = decoder.Decode(t.rows).AppendBinary(sample)
		return err
	})
	if err == nil {
		err = c.store(ctx, broker.SamplesOf(t.job), t, sample)
	}
	if err == nil {
		c.broker.Tell(messages.NewsSubject(t.job.ID), &messages.News{Event: messages.Stored, Batch: t.batch})
	}
	return err
}
