package stages_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/ebb-sampler/ebb/internal/cluster/broker"
	"github.com/ebb-sampler/ebb/internal/must"
	"github.com/ebb-sampler/ebb/internal/wait"
	"github.com/ebb-sampler/ebb/pkg/client"
	"github.com/ebb-sampler/ebb/pkg/messages"
	"github.com/ebb-sampler/ebb/pkg/solver"
	"github.com/ebb-sampler/ebb/pkg/stages"
)

func TestAJobOfOtherNumericsFailsOnceItsWorkersHaveGone(t *testing.T) {
	c := newCluster(t, 1<<30)
	b := must.Get(broker.Open(c.ctx, c.connect(), broker.Options{}))
	const gone, alive = solver.Numerics - 1, solver.Numerics + 1
	leftBy := func(numerics int, state messages.State, detached bool) *client.Job {
		r := ring(100, 10)
		r.Detached = detached
		job := c.submit(r)
		must.Get(b.UpdateJob(c.ctx, job.ID(), func(record *messages.Job) bool {
			record.Numerics, record.State = numerics, state
			return true
		}))
		return job
	}
	unfinished, delivered, served := leftBy(gone, messages.Running, true), leftBy(gone, messages.Done, false), leftBy(alive, messages.Running, true)
	for _, numerics := range []int{gone, alive} {
		lane := broker.Noised.OfNumerics(numerics)
		must.Get(b.PutBatch(c.ctx, lane, served.ID(), 0, []byte("a batch")))
		must.Get(c.stream(lane.Stream).CreateConsumer(c.ctx, jetstream.ConsumerConfig{Durable: fmt.Sprint("ebb-noised-", numerics), FilterSubject: lane.Prefix + ".>"}))
	}
	defer wait.Every(c.ctx, 50*time.Millisecond, func(context.Context) {
		b.Tell(messages.Workers, &messages.Worker{ID: "abcdefgh2345", Stage: messages.Noiser, Slots: 1, Numerics: alive})
	})()

	noiser := stages.NewNoiser(c.connect(), twoSlots)
	noiser.RetireAfter(2)
	c.start(noiser)
	for _, job := range []*client.Job{delivered, unfinished} {
		if _, err := c.read(job); !errors.Is(err, client.ErrFailed) || !strings.Contains(err.Error(), fmt.Sprint("needs workers of numerics ", gone)) {
			t.Errorf("error %v", err)
		}
	}
	c.eventually("only the live workers' queue is left", func() bool {
		state := c.stream(broker.Noised.Stream).CachedInfo().State
		return state.Consumers == 1 && state.Msgs == 1
	})
	must.Get(c.js.Consumer(c.ctx, broker.Noised.Stream, fmt.Sprint("ebb-noised-", alive)))
	if state := must.Get(b.Job(c.ctx, served.ID())).State; state != messages.Running {
		t.Errorf("the job whose workers are alive is %s", state)
	}
}
