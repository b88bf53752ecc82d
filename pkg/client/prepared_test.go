package client_test

import (
	"testing"

	"github.com/ebb-sampler/ebb/pkg/client"
	"github.com/ebb-sampler/ebb/pkg/diffusion"
	"github.com/ebb-sampler/ebb/pkg/local"
	"github.com/ebb-sampler/ebb/pkg/model"
	"github.com/ebb-sampler/ebb/pkg/model/mixture"
	"github.com/ebb-sampler/ebb/pkg/solver"
)

// A counted model counts how often it is serialised, and opened for a fit.
type counted struct {
	model.Stored
	files, opens int
}

func (c *counted) File() *model.File {
	c.files++
	return c.Stored.File()
}

func (c *counted) Open(o model.Options) (diffusion.Denoiser, error) {
	c.opens++
	return c.Stored.Open(o)
}

func TestAPreparedModelIsStoredOnceAndGivesTheSameRows(t *testing.T) {
	engine, err := local.Start(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer engine.Close()
	rows := func(m model.Model, r client.Request) (text []byte) {
		r.Model = m
		job, err := engine.Submit(t.Context(), r)
		if err != nil {
			t.Fatal(err)
		}
		for chunk, err := range job.Rows(t.Context()) {
			if err != nil {
				t.Fatal(err)
			}
			for i := range chunk.Rows {
				text = chunk.AppendJSON(text, i)
			}
		}
		return text
	}
	m := &counted{Stored: mixture.Ring8()}
	prepared := client.Prepare(m)
	ddim, stopped := solver.Request{Solver: "ddim", Steps: 40}, solver.Request{Solver: "ddim", Steps: 40, Time: 0.5}
	for _, r := range []client.Request{
		{Solver: ddim, Rows: 5}, {Solver: ddim, Rows: 5, Seed: 1}, {Solver: stopped, Rows: 5}, {Solver: ddim, Rows: 3, FirstRow: 70},
	} {
		if got, want := rows(prepared, r), rows(m.Stored, r); string(got) != string(want) {
			t.Errorf("%+v gave %s, want %s", r, got, want)
		}
	}
	if m.files != 1 || m.opens != 2 {
		t.Errorf("serialised %d times and fitted %d, want 1 and 2", m.files, m.opens)
	}
}
