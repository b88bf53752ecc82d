package stages_test

import (
	"context"
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"go.uber.org/goleak"

	"github.com/ebb-sampler/ebb/internal/must"
	"github.com/ebb-sampler/ebb/pkg/client"
	"github.com/ebb-sampler/ebb/pkg/diffusion"
	"github.com/ebb-sampler/ebb/pkg/model"
	"github.com/ebb-sampler/ebb/pkg/model/kinds"
	"github.com/ebb-sampler/ebb/pkg/model/mixture"
	"github.com/ebb-sampler/ebb/pkg/solver"
	"github.com/ebb-sampler/ebb/pkg/stages"
)

func TestMain(m *testing.M) {
	goleak.VerifyTestMain(m, goleak.IgnoreAnyFunction("github.com/nats-io/nats-server/v2/server/ats.Register.func1"))
}

// A cluster is a real NATS server with its stock payload limit, and the stages that a test starts.
type cluster struct {
	*testing.T
	*client.Client
	ctx    context.Context
	server *server.Server
	js     jetstream.JetStream
}

func newCluster(t *testing.T, maxStore int64) *cluster {
	t.Parallel()
	s, err := server.NewServer(&server.Options{
		DontListen: true, NoSigs: true, JetStream: true, StoreDir: t.TempDir(), JetStreamMaxStore: maxStore, JetStreamMaxMemory: 1 << 24,
	})
	if err != nil {
		t.Fatal(err)
	}
	s.Start()
	t.Cleanup(s.WaitForShutdown)
	t.Cleanup(s.Shutdown)
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	t.Cleanup(cancel)
	c := &cluster{T: t, ctx: ctx, server: s}
	c.Client = must.Get(client.New(ctx, c.connect()))
	t.Cleanup(c.Close)
	c.js = must.Get(jetstream.New(c.connect()))
	return c
}

func (c *cluster) connect() *nats.Conn {
	conn := must.Get(nats.Connect("", nats.InProcessServer(c.server)))
	c.Cleanup(conn.Close)
	return conn
}

// start runs stages until the test ends or stop is called.
func (c *cluster) start(all ...stages.Stage) (stop func()) {
	ctx, cancel := context.WithCancel(c.ctx)
	var group sync.WaitGroup
	for _, stage := range all {
		group.Go(func() {
			if err := stage.Run(ctx); err != nil {
				c.Error(err)
			}
		})
	}
	stop = func() {
		cancel()
		group.Wait()
	}
	c.Cleanup(stop)
	return stop
}

var twoSlots = stages.Options{Slots: 2}

func models(served ...model.Served) stages.Models {
	return stages.Models{Kinds: kinds.All(), Served: served}
}

// together starts the stages as one process has them.
func (c *cluster) together(served ...model.Served) (stop func()) {
	return c.start(stages.All(c.connect(), models(served...), twoSlots)...)
}

// apart starts the stages on a connection each, with remote scorers.
func (c *cluster) apart(scorers int, served ...model.Served) (stop func()) {
	all := []stages.Stage{
		stages.NewNoiser(c.connect(), twoSlots), stages.NewIntegrator(c.connect(), nil, twoSlots), stages.NewCollector(c.connect(), twoSlots),
	}
	for range scorers {
		all = append(all, stages.NewScorer(c.connect(), models(served...), twoSlots))
	}
	return c.start(all...)
}

func ring(rows uint64, batch int) client.Request {
	return client.Request{Model: mixture.Ring8(), Seed: 1, Rows: rows, Batch: batch, Solver: solver.Request{Steps: 8}}
}

// custom returns a served model of one dimension.
func custom(name string, denoise diffusion.DenoiserFunc) model.Served {
	return model.FromDenoiser(name, "1", diffusion.Info{Dim: 1, SigmaMin: 0.01, SigmaMax: 10}, denoise)
}

func (c *cluster) submit(r client.Request) *client.Job { return must.Get(c.Submit(c.ctx, r)) }

// read returns all of a job's rows, as bytes.
func (c *cluster) read(job *client.Job) (data []byte, err error) {
	next := job.Record().FirstRow
	for chunk, err := range job.Rows(c.ctx) {
		if err != nil {
			return nil, err
		}
		if chunk.FirstRow != next {
			return nil, fmt.Errorf("got row %d in place of %d", chunk.FirstRow, next)
		}
		next += uint64(chunk.Rows)
		data = must.Get(chunk.AppendBinary(data))
	}
	return data, nil
}

func (c *cluster) rows(r client.Request) []byte { return must.Get(c.read(c.submit(r))) }

func (c *cluster) stream(name string) jetstream.Stream { return must.Get(c.js.Stream(c.ctx, name)) }

func (c *cluster) stored(name string) uint64 { return c.stream(name).CachedInfo().State.Msgs }

func (c *cluster) eventually(what string, holds func() bool) {
	c.Helper()
	for !holds() {
		time.Sleep(10 * time.Millisecond)
		if c.ctx.Err() != nil {
			c.Fatalf("never came true: %s", what)
		}
	}
}
