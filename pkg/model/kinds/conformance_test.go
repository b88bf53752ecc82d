package kinds_test

import (
	"bytes"
	"encoding/json"
	"io"
	"math"
	"reflect"
	"slices"
	"sync"
	"testing"

	"github.com/ebb-sampler/ebb/internal/must"
	"github.com/ebb-sampler/ebb/pkg/client"
	"github.com/ebb-sampler/ebb/pkg/codec"
	"github.com/ebb-sampler/ebb/pkg/diffusion"
	"github.com/ebb-sampler/ebb/pkg/local"
	"github.com/ebb-sampler/ebb/pkg/model"
	"github.com/ebb-sampler/ebb/pkg/model/kinds"
	"github.com/ebb-sampler/ebb/pkg/solver"
)

// promises lists what every model must do, whatever its kind.
var promises = []struct {
	name      string
	evaluates bool
	check     func(*testing.T, subject)
}{
	{"describes itself", false, describesItself},
	{"is stored or served", false, isStoredOrServed},
	{"refuses a damaged file", false, refusesADamagedFile},
	{"refuses options that it lacks", false, refusesUnknownOptions},
	{"is finite at every level", true, isFiniteAtEveryLevel},
	{"keeps rows apart", true, keepsRowsApart},
	{"is safe for concurrent use", true, isSafeForConcurrentUse},
	{"gives the same bytes in any batches", true, givesTheSameBytes},
}

func TestEveryKindConforms(t *testing.T) {
	for _, kind := range kinds.All() {
		if len(examples[kind.Name]) == 0 {
			t.Errorf("the kind %s has no entry in examples", kind.Name)
		}
		for _, example := range examples[kind.Name] {
			t.Run(kind.Name, func(t *testing.T) {
				s := newSubject(t, example)
				for _, p := range promises {
					t.Run(p.name, func(t *testing.T) {
						if p.evaluates && kind.Available != nil && kind.Available() != nil {
							t.Skip(kind.Available())
						}
						p.check(t, s)
					})
				}
			})
		}
	}
}

// A subject is a model, with levels to ask it at and rows to ask about.
type subject struct {
	model.Model
	given  diffusion.Batch
	levels []float64 // times, for a model whose noise depends on the state
	x      diffusion.Batch
}

const rows = 101 // no multiple of any tile

func newSubject(t *testing.T, e example) subject {
	s := subject{Model: e.open(t)}
	s.given = must.Get(client.Given(s.Model, e.given...))
	plan := must.Get(solver.NewPlan(solver.Request{Steps: 6}, s.Info()))
	s.levels = plan.Sigmas[:len(plan.Sigmas)-1]
	s.x = diffusion.NewBatch(rows, s.Info().Dim)
	s.x.Given = slices.Repeat(s.given.Given, rows)
	plan.Start(s.x, 1, 0)
	return s
}

func open(t *testing.T, m model.Model) diffusion.Denoiser {
	d := must.Get(m.Open(model.Options{}))
	if closer, ok := d.(io.Closer); ok {
		t.Cleanup(func() { must.Get(0, closer.Close()) })
	}
	return d
}

// denoise returns d's answer, in a batch that held NaN before.
func denoise(t *testing.T, d diffusion.Denoiser, x diffusion.Batch, level float64) []float32 {
	dst := diffusion.Batch{Rows: x.Rows, Dim: x.Dim, Data: slices.Repeat([]float32{float32(math.NaN())}, len(x.Data))}
	if err := d.Denoise(t.Context(), dst, x, level); err != nil {
		t.Error(err)
	}
	return dst.Data
}

func describesItself(t *testing.T, s subject) {
	info, c := s.Info(), s.Codec()
	must.Get(0, info.Validate())
	if c.Dim() != info.Dim || c.GivenDim() != info.GivenDim {
		t.Errorf("the codec has rows of %d and %d given, and the model %d and %d", c.Dim(), c.GivenDim(), info.Dim, info.GivenDim)
	}
	var sent codec.Codec
	must.Get(0, json.Unmarshal(must.Get(json.Marshal(c)), &sent))
	if !bytes.Equal(must.Get(sent.Decode(s.x).AppendBinary(nil)), must.Get(c.Decode(s.x).AppendBinary(nil))) {
		t.Error("the codec decodes differently after it has travelled")
	}
}

func isStoredOrServed(t *testing.T, s subject) {
	if served, ok := s.Model.(model.Served); ok {
		if served.Name() == "" || served.Fingerprint() == "" {
			t.Error("it lacks a name or a fingerprint")
		}
		return
	}
	file := func(m model.Model) []byte { return must.Get(m.(model.Stored).File().MarshalBinary()) }
	loaded := must.Get(kinds.Load(file(s.Model)))
	if !bytes.Equal(file(loaded), file(s.Model)) || !reflect.DeepEqual(loaded.Info(), s.Info()) {
		t.Error("its file holds another model")
	}
}

func refusesADamagedFile(t *testing.T, s subject) {
	stored, ok := s.Model.(model.Stored)
	if !ok {
		t.Skip("it has no file")
	}
	file := must.Get(stored.File().MarshalBinary())
	if _, err := kinds.Load(must.Get(model.NewFile(stored.File().Kind).MarshalBinary())); err == nil {
		t.Error("a file with nothing in it is accepted")
	}
	for at := 0; at < len(file); at += 1 + len(file)/150 {
		if _, err := kinds.Load(file[:at]); err == nil {
			t.Errorf("the first %d of %d bytes are accepted", at, len(file))
		}
		damaged := slices.Clone(file)
		damaged[at] ^= 1
		if m, err := kinds.Load(damaged); err == nil && m.Info().Validate() != nil {
			t.Errorf("with byte %d changed it loads, but %v", at, m.Info().Validate())
		}
	}
}

func refusesUnknownOptions(t *testing.T, s subject) {
	for _, o := range []model.Options{{Precision: "abacus"}, {Guidance: -1}} {
		if _, err := s.Open(o); err == nil {
			t.Errorf("%+v is accepted", o)
		}
	}
}

func isFiniteAtEveryLevel(t *testing.T, s subject) {
	d, data, given := open(t, s), slices.Clone(s.x.Data), slices.Clone(s.x.Given)
	for _, level := range s.levels {
		if slices.ContainsFunc(denoise(t, d, s.x, level), func(v float32) bool { return v-v != 0 }) {
			t.Errorf("at %g a value is not finite, or was not written", level)
		}
	}
	if !slices.Equal(data, s.x.Data) || !slices.Equal(given, s.x.Given) {
		t.Error("it changed its input")
	}
}

func keepsRowsApart(t *testing.T, s subject) {
	d := open(t, s)
	for _, level := range s.levels {
		whole := denoise(t, d, s.x, level)
		for _, cut := range [][2]int{{0, 1}, {3, 10}, {50, rows}} {
			if !slices.Equal(denoise(t, d, s.x.Slice(cut[0], cut[1]), level), whole[cut[0]*s.x.Dim:cut[1]*s.x.Dim]) {
				t.Errorf("at %g, rows %v differ without their neighbours", level, cut)
			}
		}
	}
}

// The answers at once come from the model's file, if it has one.
func isSafeForConcurrentUse(t *testing.T, s subject) {
	alone, other := open(t, s), s.Model
	if stored, ok := other.(model.Stored); ok {
		other = must.Get(kinds.Load(must.Get(stored.File().MarshalBinary())))
	}
	shared := open(t, other)
	var group sync.WaitGroup
	for _, level := range s.levels {
		want := denoise(t, alone, s.x, level)
		group.Go(func() {
			for range 4 {
				if !slices.Equal(denoise(t, shared, s.x, level), want) {
					t.Errorf("at %g the answer differs", level)
				}
			}
		})
	}
	group.Wait()
}

func givesTheSameBytes(t *testing.T, s subject) {
	var served []model.Served
	if m, ok := s.Model.(model.Served); ok {
		served = append(served, m)
	}
	engine := must.Get(local.Start(t.Context(), served...))
	defer engine.Close()
	// sample returns rows 20 to 39 of a job.
	sample := func(seed, firstRow uint64, batch int) (text []byte) {
		job := must.Get(engine.Submit(t.Context(), client.Request{
			Model: s.Model, Input: s.given, Solver: solver.Request{Steps: 6}, Seed: seed, FirstRow: firstRow, Rows: 40 - firstRow, Batch: batch,
		}))
		for chunk, err := range job.Rows(t.Context()) {
			for i := range must.Get(chunk, err).Rows {
				if chunk.FirstRow+uint64(i) >= 20 {
					text = chunk.AppendJSON(text, i)
				}
			}
		}
		return text
	}
	want := sample(1, 0, 0)
	if !bytes.Equal(sample(1, 20, 7), want) {
		t.Error("rows depend on their batch")
	}
	if bytes.Equal(sample(2, 0, 0), want) {
		t.Error("rows do not depend on the seed")
	}
}
