package stages_test

import (
	"bytes"
	"context"
	"strings"
	"testing"

	"github.com/ebb-sampler/ebb/internal/must"
	"github.com/ebb-sampler/ebb/pkg/client"
	"github.com/ebb-sampler/ebb/pkg/diffusion"
	"github.com/ebb-sampler/ebb/pkg/model"
	"github.com/ebb-sampler/ebb/pkg/model/adapter"
	"github.com/ebb-sampler/ebb/pkg/solver"
	"github.com/ebb-sampler/ebb/pkg/stages"
)

// halving is a served model of colour images, as a child process would describe it.
type halving struct {
	*adapter.Adapter
	fingerprint string
}

func newHalving(side int, fingerprint string) halving {
	return halving{must.Get(adapter.New(adapter.Description{Shape: []int{3, side, side}})), fingerprint}
}

func (halving) Name() string          { return "halving" }
func (h halving) Fingerprint() string { return h.fingerprint }

func (h halving) Open(o model.Options) (diffusion.Denoiser, error) {
	return h.Denoiser(func(_ context.Context, dst []float32, in adapter.Input) error {
		for i, v := range in.X {
			dst[i] = v / 2
		}
		return nil
	}, o)
}

func TestAClientLearnsAServedModelOfLargeImages(t *testing.T) {
	c, own := newCluster(t, 1<<30), newHalving(256, "1")
	var reasons []string
	learnt := must.Get(c.Served(c.ctx, "halving", "", func(reason string) {
		reasons = append(reasons, reason)
		if len(reasons) == 1 {
			c.apart(1, own)
		}
	}))
	if reasons[0] != "no scorer serves halving" || learnt.Fingerprint() != "1" {
		t.Errorf("it waited for %q, and found version %q", reasons, learnt.Fingerprint())
	}
	rows := func(m model.Model) []byte {
		return c.rows(client.Request{Model: m, Rows: 2, Solver: solver.Request{Steps: 2}})
	}
	if got := rows(learnt); len(got) != 2*3*256*256*4 || !bytes.Equal(got, rows(own)) {
		t.Error("the description gives other rows than the model")
	}
}

func TestTwoVersionsNeedAFingerprint(t *testing.T) {
	c := newCluster(t, 1<<30)
	c.start(stages.NewScorer(c.connect(), models(newHalving(4, "old"), newHalving(8, "new")), twoSlots))
	if _, err := c.Served(c.ctx, "halving", "", nil); err == nil || !strings.Contains(err.Error(), "new and old") {
		t.Errorf("got %v", err)
	}
	if dim := must.Get(c.Served(c.ctx, "halving", "new", nil)).Info().Dim; dim != 3*8*8 {
		t.Errorf("the new version has rows of %d", dim)
	}
}
