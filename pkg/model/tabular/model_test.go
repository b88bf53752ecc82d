package tabular

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/ebb-sampler/ebb/internal/columns/cells"
	"github.com/ebb-sampler/ebb/internal/columns/privacy"
	"github.com/ebb-sampler/ebb/internal/columns/rules"
	"github.com/ebb-sampler/ebb/internal/kernel"
	"github.com/ebb-sampler/ebb/internal/mlp"
	"github.com/ebb-sampler/ebb/internal/must"
	"github.com/ebb-sampler/ebb/pkg/diffusion"
	"github.com/ebb-sampler/ebb/pkg/model"
	"github.com/ebb-sampler/ebb/pkg/table"
)

// exactTable is made with arithmetic that no processor rounds differently. It has a blank, a
// spike, a close pair, a copy in some rows and a formula.
func exactTable(rows int) *table.Frame {
	columns := []table.Column{
		{Name: "kind", Kind: table.Category, Levels: []string{"a", "b", "c"}},
		{Name: "bill", Kind: table.Integer}, {Name: "paid", Kind: table.Integer}, {Name: "due", Kind: table.Integer}, realColumn("near"),
	}
	return makeTable(rows, columns, func(r *rand.Rand) []float64 {
		kind := r.IntN(3)
		bill := 100 + r.IntN(3000*(kind+1))
		paid, near := []int{0, bill, r.IntN(bill)}[r.IntN(3)], float64(bill*64+r.IntN(640))/1024
		if r.IntN(5) == 0 {
			near = math.NaN()
		}
		return []float64{float64(kind), float64(bill), float64(paid), float64(bill - paid), near}
	})
}

var small = Options{Width: 16, Depth: 2, Updates: 40, Seed: 7}

func fileOf(m *Model) []byte { return must.Get(m.File().MarshalBinary()) }

func bytesOf(f *table.Frame) []byte {
	var text []byte
	for i := range f.Rows {
		text = f.AppendJSON(text, i)
	}
	return text
}

// The hash holds for every kernel path, processor and number of cores.
func TestGoldenTrainingAndSampling(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	for _, cores := range []int{1, 5} {
		runtime.GOMAXPROCS(cores)
		m := train(exactTable(600), small)
		all := slices.Concat(fileOf(m), bytesOf(sample(m, 200)), bytesOf(sample(m, 200, "due=100..900", "kind=a,c")))
		if got, want := fmt.Sprintf("%.8x", sha256.Sum256(all)), "7e9a336aa1a2e808"; got != want {
			t.Errorf("on %d cores the hash is %s, not %s: if that is meant, raise solver.Numerics", cores, got, want)
		}
	}
}

func TestAFileGivesTheSameRows(t *testing.T) {
	m := train(exactTable(600), small)
	loaded := must.Get(load(must.Get(model.ParseFile(fileOf(m))))).(*Model)
	if !bytes.Equal(fileOf(loaded), fileOf(m)) || !bytes.Equal(bytesOf(sample(loaded, 300, "paid=0")), bytesOf(sample(m, 300, "paid=0"))) {
		t.Error("the model changed on loading")
	}
}

func TestGradientsMatchFiniteDifferences(t *testing.T) {
	p := must.Get(privacy.Protect(exactTable(600), privacy.Options{}))
	d := newDataset(must.Get(cells.Fit(t.Context(), p, rules.Options{})), p, rand.New(rand.NewPCG(1, 1)))
	l := newLayout(d.table, 1, make([][]anchor, d.columns))
	d.encode(l)
	for _, column := range []int{0, 2, 4} {
		others := d.related()[column]
		n := newNetwork(l, column, spec{Reads: others, Anchors: d.findAnchors(column, others, true), Width: 6, Depth: 2})
		if column > 0 && len(n.anchors) == 0 {
			t.Fatalf("column %d has no anchor", column)
		}
		o, w := newObjective(d, column, n), n.shape().Random(1, 20, 0.1)
		o.drawMasks(300, hider(others[:2], others[2:]), rand.New(rand.NewPCG(2, 2)))
		n.prior(w.Bias(w.Depth))
		rows, key := d.training[:100], kernel.Key{Seed: 2}
		_, gradient := mlp.LossAndGradient(o, w, rows, key)
		for layer, weights := range w.Layers {
			for k := 0; k < len(weights.Data); k += 11 {
				const h = 0.01
				at := weights.Data[k]
				weights.Data[k] = at + h
				above, _ := mlp.LossAndGradient(o, w, rows, key)
				weights.Data[k] = at - h
				below, _ := mlp.LossAndGradient(o, w, rows, key)
				weights.Data[k] = at
				want := (above - below) / (2 * h)
				near(t, fmt.Sprintf("column %d, layer %d, gradient %d", column, layer, k), float64(gradient.Layers[layer].Data[k]), want, 0.03+0.01*math.Abs(want))
			}
		}
	}
}

func TestBadOptionsAreRefusedAndTrainingCanBeCancelled(t *testing.T) {
	for want, o := range map[string]Options{
		"width": {Width: -1}, "depth": {Depth: 1000}, "weights": {Width: 3000, Depth: 3}, "updates": {Updates: -1}, "minibatch": {Minibatch: 1 << 30},
	} {
		if _, err := tryTrain(t.Context(), exactTable(50), o, 5); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: got %v", o, err)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	if _, err := tryTrain(ctx, exactTable(200), Options{Progress: func(int, int) { cancel() }}, 5); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

// Whatever loads must draw and decode without a panic, whatever is given. The checksum is made anew, so that it hides nothing.
func FuzzLoad(f *testing.F) {
	file := train(exactTable(120), Options{Width: 2, Depth: 1, Updates: 12}).File()
	var entry, codec json.RawMessage
	must.Get(0, cmp.Or(file.Entry(kindName, &entry), file.Entry("codec", &codec)))
	f.Add([]byte(entry), []byte(codec), "due=100..900", uint64(0))
	f.Fuzz(func(t *testing.T, entry, codec []byte, condition string, seed uint64) {
		if !json.Valid(entry) || !json.Valid(codec) {
			return
		}
		file.SetEntry(kindName, json.RawMessage(entry))
		file.SetEntry("codec", json.RawMessage(codec))
		m, err := load(file)
		if err != nil {
			return
		}
		x := diffusion.NewBatch(1, m.Info().Dim)
		x.Given, _ = m.Codec().Given([]string{condition})
		if len(x.Given) > 0 && seed > 0 {
			x.Given[seed%uint64(len(x.Given))] = float32(seed % 9)
		}
		if newDenoiser(m.(*Model)).Denoise(t.Context(), x, x, 1) == nil {
			bytesOf(m.Codec().Decode(x))
		}
	})
}

func TestAnUnconditionalModelDrawsTheSameRowsAndGrowsIntoTheWholeOne(t *testing.T) {
	whole, o := train(exactTable(600), small), small
	o.Unconditional = true
	part := train(exactTable(600), o)
	if !bytes.Equal(bytesOf(sample(part, 200)), bytesOf(sample(whole, 200))) || len(fileOf(part)) > len(fileOf(whole))*2/3 {
		t.Error("the unconditional model draws other rows, or is no smaller")
	}
	o.Unconditional, o.From = false, part
	if !bytes.Equal(fileOf(train(exactTable(600), o)), fileOf(whole)) {
		t.Error("training in two parts gave another model")
	}
}
