package local

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/ebb-sampler/ebb/pkg/client"
	"github.com/ebb-sampler/ebb/pkg/model/mixture"
	"github.com/ebb-sampler/ebb/pkg/stages"
)

// A brokenStage does no work, and fails when it is told to.
type brokenStage struct {
	stages.Stage
	failure chan error
}

func (s brokenStage) Run(context.Context) error { return <-s.failure }

func TestAFailedStageFailsItsJobs(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	cause, failure := errors.New("out of order"), make(chan error, 1)
	engine, err := start(ctx, func(conn *nats.Conn) []stages.Stage {
		all := stages.All(conn, stages.Models{}, stages.Options{Memory: true})
		all[0] = brokenStage{all[0], failure}
		return all
	})
	if err != nil {
		t.Fatal(err)
	}
	for _, when := range []string{"before", "after"} {
		job, err := engine.Submit(ctx, client.Request{Model: mixture.Ring8(), Rows: 10})
		if err != nil {
			t.Fatal(err)
		}
		failure <- cause
		for _, err = range job.Rows(ctx) {
		}
		if !errors.Is(err, client.ErrFailed) || !strings.Contains(err.Error(), "the noiser stopped: out of order") {
			t.Errorf("a job submitted %s the failure ended with %v", when, err)
		}
	}
	if err := engine.Close(); !errors.Is(err, cause) {
		t.Errorf("Close returned %v", err)
	}
}
