//go:build full && unix

package test

import (
	"bytes"
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

const rowStream, rowSubject = "ROWS", "shop.rows"

// storedRows returns 0 if the server does not say.
func storedRows(js jetstream.JetStream) uint64 {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	stream, err := js.Stream(ctx, rowStream)
	if err != nil {
		return 0
	}
	return stream.CachedInfo().State.Msgs
}

// takeRows empties the stream, and returns its messages as lines with the times at
// which they were stored. Unless they must be in order, it sorts them by their row numbers.
func (c *cluster) takeRows(js jetstream.JetStream, inOrder bool) *arrivals {
	var stream jetstream.Stream
	c.insist("the stream has a leader", func(ctx context.Context) (err error) {
		stream, err = js.Stream(ctx, rowStream)
		if err == nil && len(c.nodes) > 1 && stream.CachedInfo().Cluster.Leader == "" {
			return jetstream.ErrNoStreamResponse
		}
		return err
	})
	var all []jetstream.Msg
	state := stream.CachedInfo().State
	for next := state.FirstSeq; next <= state.LastSeq; {
		c.insist("the stream is read", func(ctx context.Context) error {
			consumer, err := stream.CreateConsumer(ctx, jetstream.ConsumerConfig{
				DeliverPolicy: jetstream.DeliverByStartSequencePolicy, OptStartSeq: next, AckPolicy: jetstream.AckNonePolicy, MemoryStorage: true,
			})
			if err != nil {
				return err
			}
			batch, err := consumer.Fetch(int(state.LastSeq+1-next), jetstream.FetchMaxWait(5*time.Second))
			if err != nil {
				return err
			}
			for m := range batch.Messages() {
				if must(m.Metadata()).Sequence.Stream == next {
					all, next = append(all, m), next+1
				}
			}
			if next <= state.LastSeq {
				return jetstream.ErrNoMessages
			}
			return nil
		})
	}
	c.insist("the stream is emptied", func(ctx context.Context) error { return stream.Purge(ctx) })
	if !inOrder {
		row := func(m jetstream.Msg) int {
			_, number, _ := strings.Cut(m.Headers().Get(jetstream.MsgIDHeader), ".")
			return must(strconv.Atoi(number))
		}
		slices.SortFunc(all, func(a, b jetstream.Msg) int { return cmp.Compare(row(a), row(b)) })
	}
	rows := &arrivals{}
	for _, m := range all {
		rows.data, rows.times = append(append(rows.data, m.Data()...), '\n'), append(rows.times, must(m.Metadata()).Timestamp)
	}
	return rows
}

func (c *cluster) rowStream(config jetstream.StreamConfig) jetstream.JetStream {
	js := c.jetStream()
	config.Name, config.Subjects = rowStream, []string{"shop.>"}
	must(js.CreateStream(context.Background(), config))
	return js
}

func TestAStreamGetsEveryRowAtFullSpeed(t *testing.T) {
	// A stream drops what exceeds its ingest queue, which is made short here. Those rows come again, later.
	c := newCluster(t, 1, "max_buffered_msgs: 1000", "")
	c.add(stageNames...)
	js, job := c.rowStream(jetstream.StreamConfig{}), "sample ring8 -n 30000 --steps 2 --seed 1"
	c.client(job+" --stream "+rowSubject).gave(t, nil)
	if got, want := c.takeRows(js, false).data, alone(t, job+" --format jsonl"); !bytes.Equal(got, want) {
		t.Errorf("the stream has %d bytes of %d, or other ones", len(got), len(want))
	}
}

func TestAStreamGetsEveryRowOnceThroughAnOutage(t *testing.T) {
	t.Parallel()
	c := newCluster(t, 1, "", "")
	c.add(stageNames...)
	// The stream forgets a row's id sooner than the client sends it again.
	js, job := c.rowStream(jetstream.StreamConfig{Duplicates: 100 * time.Millisecond}), "sample ring8 -n 2000 --steps 2 --seed 1"
	relay := c.throughRelay()
	client := c.client(job + " --rate 500 --stream " + rowSubject)

	eventually(t, "rows are stored", func() bool { return storedRows(js) > 100 })
	thaw := freeze(c.nodes[0].process)
	client.await(t, "waiting: the link to NATS is slow, or the server has stopped")
	closeAll := relay.cut()
	thaw() // it stores rows whose acknowledgements are lost
	eventually(t, "the server answers", func() bool { return storedRows(js) > 0 })
	c.nodes[0].kill()
	closeAll()
	c.startNode(c.nodes[0])

	client.gave(t, nil)
	if got, want := c.takeRows(js, true).data, alone(t, job+" --format jsonl"); !bytes.Equal(got, want) {
		t.Errorf("the stream has %d bytes of %d, or other ones", len(got), len(want))
	}
}

func TestARefusedRowFailsTheCommand(t *testing.T) {
	c := newCluster(t, 1, "", `authorization { users: [{user: me, password: pw, permissions: {publish: {deny: ["secret.>", "shop.secret"]}}}] }
		no_auth_user: me`)
	c.add(stageNames...)
	c.rowStream(jetstream.StreamConfig{MaxMsgs: 10, Discard: jetstream.DiscardNew})
	for subject, reason := range map[string]string{
		"secret.rows": `Permissions Violation for Publish to "secret.rows"`, // a broadcast
		"shop.secret": `Permissions Violation for Publish to "shop.secret"`,
		rowSubject:    "maximum messages exceeded",
	} {
		if said := failure(t, c.ebb("sample", "ring8", "--rows=11", "--stream", subject)...); !strings.Contains(said, reason) {
			t.Errorf("%s: %s", subject, said)
		}
	}
}

func TestRateHoldsStandardOutputBack(t *testing.T) {
	job, rows := "sample ring8 --steps 2 --seed 1 -n 100", &arrivals{}
	began := time.Now()
	start(t, rows, strings.Fields("ebb "+job+" --rate 200")...).gave(t, alone(t, job))
	if took := time.Since(began); took < 480*time.Millisecond || len(rows.times) < 2 {
		t.Errorf("the rows came in %d writes, within %v", len(rows.times), took)
	}
}
