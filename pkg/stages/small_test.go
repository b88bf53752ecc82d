package stages_test

import (
	"bytes"
	"errors"
	"slices"
	"testing"

	"github.com/ebb-sampler/ebb/internal/cluster/broker"
	"github.com/ebb-sampler/ebb/internal/must"
	"github.com/ebb-sampler/ebb/pkg/client"
	"github.com/ebb-sampler/ebb/pkg/diffusion"
	"github.com/ebb-sampler/ebb/pkg/messages"
	"github.com/ebb-sampler/ebb/pkg/solver"
	"github.com/ebb-sampler/ebb/pkg/stages"
)

// count returns a function that says how many messages a subject has carried since.
func (c *cluster) count(subject string) func() int {
	conn := c.connect()
	subscription := must.Get(conn.SubscribeSync(subject))
	must.Get(0, conn.Flush())
	return func() int {
		must.Get(0, conn.Flush())
		n, _, err := subscription.Pending()
		return must.Get(n, err)
	}
}

// noisy returns a job that starts from input rows, which differ from those of any other k.
func noisy(m *client.Prepared, k int) client.Request {
	x := diffusion.NewBatch(50, 2)
	x.Data[0] = float32(k)
	return client.Request{Model: m, Rows: 50, Input: x, Solver: solver.Request{Task: solver.Denoise, Sigma: 1}}
}

func TestASmallJobsBatchTakesOneRequestAndGivesTheSameBytes(t *testing.T) {
	c := newCluster(t, 1<<30)
	c.apart(1)
	for _, name := range []string{"", "ddpm", "heun"} {
		r := ring(300, 100)
		r.Solver.Solver, r.FirstRow = name, 77
		requests := c.count(messages.ScoreSubject("*"))
		whole, small := c.rows(r), requests()
		r.Detached = true
		stepwise, large := c.rows(r), requests()-small
		if !bytes.Equal(whole, stepwise) || small >= 8 || large < 3*8 {
			t.Errorf("solver %q: the same bytes: %v, in %d requests and in %d", name, bytes.Equal(whole, stepwise), small, large)
		}
	}
}

func TestAScorerThatTakesNoPlanIsAskedStepByStep(t *testing.T) {
	c := newCluster(t, 1<<30)
	c.apart(0)
	conn := c.connect()
	scorer := &messages.Worker{ID: messages.NewID(), Stage: messages.Scorer, Slots: 1, Numerics: solver.Numerics, Serves: []string{"mixture"}}
	requests := must.Get(conn.SubscribeSync(messages.ScoreSubject(scorer.ID)))
	job, ended := c.submit(ring(10, 0)), make(chan error)
	go func() {
		_, err := c.read(job)
		ended <- err
	}()
	c.eventually("it is asked", func() bool {
		must.Get(0, conn.Publish(messages.Workers, messages.Encode(scorer)))
		n, _, _ := requests.Pending()
		return n > 0
	})
	var request messages.ScoreRequest
	must.Get(messages.Decode(must.Get(requests.NextMsgWithContext(c.ctx)).Data, &request))
	must.Get(c.Cancel(c.ctx, job.ID()))
	if err := <-ended; request.Plan != (messages.Blob{}) || !errors.Is(err, client.ErrCancelled) {
		t.Errorf("it was sent the plan %v, and the job ended with %v", request.Plan, err)
	}
}

func TestASmallJobOutlivesTheNoiserThatStartedIt(t *testing.T) {
	c := newCluster(t, 1<<30)
	c.start(stages.NewIntegrator(c.connect(), nil, twoSlots), stages.NewScorer(c.connect(), models(), twoSlots), stages.NewCollector(c.connect(), twoSlots))
	first := stages.NewNoiser(c.connect(), twoSlots)
	stop := c.start(first)
	want := c.rows(ring(400, 0))
	var got []byte
	for chunk, err := range c.submit(ring(400, 10)).Rows(c.ctx) {
		got = must.Get(must.Get(chunk, err).AppendBinary(got))
		if chunk.FirstRow == 0 {
			stop()
			c.start(stages.NewNoiser(c.connect(), twoSlots))
		}
	}
	if !bytes.Equal(got, want) {
		t.Error("the rows differ")
	}
}

func TestAChainOfJobsLeavesOnlyWhatTheyShare(t *testing.T) {
	c := newCluster(t, 1<<30)
	c.together()
	m := client.Prepare(ring(1, 0).Model)
	link := func(k int) []byte {
		job := c.submit(noisy(m, k))
		rows := must.Get(c.read(job))
		must.Get(0, job.Discard(c.ctx))
		return rows
	}
	first, shared := link(0), c.stored(broker.BlobStream)
	for k := 1; k < 30; k++ {
		if rows := link(k); bytes.Equal(rows[:8], first[:8]) || !bytes.Equal(rows[8:], first[8:]) {
			t.Fatalf("job %d did not get its own input", k)
		}
	}
	blobs := c.stream(broker.BlobStream).CachedInfo().State
	if blobs.Msgs != shared || blobs.LastSeq != shared+30 {
		t.Errorf("%d blobs are left of %d stored, where the jobs share %d", blobs.Msgs, blobs.LastSeq, shared)
	}
	if records, samples := c.stored("KV_EBB_JOBS"), c.stored(broker.Samples.Stream); records+samples > 0 {
		t.Errorf("%d records and %d samples are left", records, samples)
	}
}

func TestAModelThatAnotherClientRemovedIsStoredAgain(t *testing.T) {
	c := newCluster(t, 1<<30)
	c.together()
	other := must.Get(client.New(c.ctx, c.connect()))
	for range 3 {
		job := c.submit(ring(10, 0))
		must.Get(c.Job(c.ctx, job.ID())) // which reads a blob
		must.Get(c.read(job))
		must.Get(0, other.Remove(c.ctx, job.ID()))
		if left := c.stored(broker.BlobStream); left != 0 {
			t.Fatalf("%d blobs are left", left)
		}
	}
}

func TestOnlyTheNewestDeliveredJobsStay(t *testing.T) {
	c := newCluster(t, 1<<30)
	noiser, scorer := stages.NewNoiser(c.connect(), twoSlots), stages.NewScorer(c.connect(), models(), twoSlots)
	noiser.KeepDelivered(2)
	c.start(noiser, scorer, stages.NewIntegrator(c.connect(), scorer, twoSlots), stages.NewCollector(c.connect(), twoSlots))
	m := client.Prepare(ring(1, 0).Model)
	var ids []string
	for k := range 6 {
		r := noisy(m, k)
		r.Detached = k == 0
		job := c.submit(r)
		must.Get(c.read(job))
		ids = append(ids, job.ID())
	}
	c.eventually("the older ones are gone", func() bool { return c.stored(broker.Samples.Stream) <= 2 && c.stored("KV_EBB_JOBS") <= 3 })
	var left []string
	for _, job := range must.Get(c.Jobs(c.ctx)) {
		left = append(left, job.ID)
	}
	if want := []string{ids[0], ids[4], ids[5]}; !slices.Equal(left, want) {
		t.Errorf("%v are left, and not %v", left, want)
	}
}

func TestManySmallJobsCanBeSubmittedBeforeAnyIsRead(t *testing.T) {
	c := newCluster(t, 1<<30)
	c.apart(1)
	r := ring(10, 0)
	r.Model = client.Prepare(r.Model)
	jobs := make([]*client.Job, 200) // more than a client admits at once
	for k := range jobs {
		jobs[k] = c.submit(r)
	}
	if first, last := must.Get(c.read(jobs[0])), must.Get(c.read(jobs[len(jobs)-1])); len(first) == 0 || !bytes.Equal(first, last) {
		t.Error("the rows differ")
	}
}
