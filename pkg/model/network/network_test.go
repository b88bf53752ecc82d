package network

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ebb-sampler/ebb/internal/kernel"
	"github.com/ebb-sampler/ebb/internal/must"
	"github.com/ebb-sampler/ebb/internal/raw"
	"github.com/ebb-sampler/ebb/pkg/diffusion"
	"github.com/ebb-sampler/ebb/pkg/model"
	"github.com/ebb-sampler/ebb/pkg/table"
)

func fileOf(m *Model) []byte { return must.Get(m.File().MarshalBinary()) }

func noisyRows(m *Model, rows int) diffusion.Batch {
	x := diffusion.NewBatch(rows, m.Info().Dim)
	kernel.Normal(x.Data, x.Dim, kernel.Key{Seed: 9}, 0)
	return x
}

func denoise(m model.Model, x diffusion.Batch, sigma float64) []float32 {
	dst := diffusion.NewBatch(x.Rows, x.Dim)
	must.Get(0, must.Get(m.Open(model.Options{})).Denoise(context.Background(), dst, x, sigma))
	return dst.Data
}

// exactPoints are made with arithmetic that no processor rounds differently.
func exactPoints() *table.Frame {
	z := make([]float32, 3*3000)
	kernel.Normal(z, 3, kernel.Key{Seed: 4}, 0)
	for row := range slices.Chunk(z, 3) {
		row[1] += row[0]
		if row[2] > 2 { // a second group
			row[0] += 300
		}
		row[2] = float32(row[1]*row[1]) - row[2]/8 // a curve to learn
	}
	return table.NewPoints(table.PointSchema(table.Float32, []int{3}, nil), z)
}

// releasedTable returns a small model of a table, as the first release trained and wrote it.
func releasedTable() *Model {
	return must.Get(Kind.FromFile(must.Get(model.ParseFile(must.Get(os.ReadFile("testdata/table.safetensors")))))).(*Model)
}

var small = Options{Width: 20, Depth: 2, Updates: 45, Minibatch: 400, Seed: 7}

// The hashes hold for every kernel path, processor and number of cores.
func TestGoldenTraining(t *testing.T) {
	points := exactPoints()
	spectral := small
	spectral.SpectralNorm = true
	rounded := small
	rounded.Width = leastInt16Width
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	for _, c := range []struct {
		name    string
		data    *table.Frame
		options Options
		given   []string
		want    string
	}{
		{"points", points, small, nil, "99e51c46c2d729a3"},
		{"spectral", points, spectral, nil, "f1240bf1c93b7377"},
		{"int16", points, rounded, nil, "ba1f90a52c2b44b0"},
		{"released table", nil, small, []string{"age=3..9"}, "77f40fd24fa7f46b"},
	} {
		for _, cores := range []int{1, 5} {
			runtime.GOMAXPROCS(cores)
			m, hash := releasedTable(), sha256.New()
			if c.data != nil {
				m = train(c.data, c.options)
			}
			if m.History().Updates != small.Updates {
				t.Fatalf("%s: the weights kept are not the last: %+v", c.name, m.History())
			}
			for _, layer := range m.weights.Layers {
				hash.Write(raw.Bytes(layer.Data))
			}
			x := noisyRows(m, 50)
			x.Given = slices.Repeat(must.Get(m.Codec().Given(c.given)), x.Rows)
			hash.Write(raw.Bytes(denoise(m, x, 0.7)))
			if got := fmt.Sprintf("%.8x", hash.Sum(nil)); got != c.want {
				t.Errorf("%s on %d cores: hash %s, want %s", c.name, cores, got, c.want)
			}
		}
	}
}

func TestFileComesBackAndRowsStandAlone(t *testing.T) {
	for _, m := range []*Model{train(exactPoints(), small), releasedTable()} {
		loaded := must.Get(Kind.FromFile(must.Get(model.ParseFile(fileOf(m))))).(*Model)
		if !bytes.Equal(fileOf(loaded), fileOf(m)) {
			t.Error("the file changed on loading")
		}
		x := noisyRows(m, 250)
		if !m.Codec().IsPoints() {
			x.Given = must.Get(m.Codec().GivenRows(m.Codec().Decode(x)))
		}
		for _, sigma := range []float64{0, 1e-9, 0.3, 1e9} {
			all := denoise(m, x, sigma)
			if kernel.FirstNonFinite(all) >= 0 || !slices.Equal(denoise(loaded, x.Slice(101, 108), sigma), all[101*x.Dim:108*x.Dim]) {
				t.Errorf("σ = %g: rows are not finite, or differ in another batch", sigma)
			}
		}
	}
}

func TestUntrainedHasTheBenchmarksShapes(t *testing.T) {
	w := must.Get(Untrained(16, 256, 4, 0)).weights
	var shapes [][2]int
	for l := range w.Layers {
		shapes = append(shapes, [2]int{w.Matrix(l).Rows, w.Matrix(l).Cols})
	}
	if want := [][2]int{{16, 256}, {256, 256}, {256, 256}, {256, 256}, {256, 16}}; !slices.Equal(shapes, want) {
		t.Errorf("the matrices are %v", shapes)
	}
}

func TestScoreAndItsBounds(t *testing.T) {
	const rows, sigma = 200, 0.5
	spectral := Options{Width: 24, Depth: 2, Updates: 200, Minibatch: 128, SpectralNorm: true}
	trained := train(gaussianPoints(2000, 0, 1, 0.5, 2), spectral)
	if bound := trained.lipschitz(); bound > 1.001*1.0999*1.0999 {
		t.Errorf("with spectral normalisation, the network's constant is %g", bound)
	}
	for _, m := range []*Model{must.Get(Untrained(3, 24, 3, 1)), trained} {
		both := noisyRows(m, 2*rows)
		x, v := make([]float64, 3*rows), make([]float64, 3*rows)
		for k := range x {
			x[k], v[k] = float64(both.Data[k]), float64(both.Data[3*rows+k])
		}
		scoreAt := func(step float64) []float64 {
			at, score := make([]float64, len(x)), make([]float64, len(x))
			for k := range at {
				at[k] = x[k] + step*v[k]
			}
			m.Score(score, at, sigma)
			return score
		}
		const h = 0.01
		score, above, below, derivative := scoreAt(0), scoreAt(h), scoreAt(-h), make([]float64, len(x))
		m.ScoreDerivative(derivative, x, v, sigma)
		for k, d := range denoise(m, both.Slice(0, rows), sigma) {
			near(t, "a score", score[k], (float64(d)-x[k])/(sigma*sigma), 1e-4)
			near(t, "a derivative", derivative[k], (above[k]-below[k])/(2*h), 5e-3)
		}
		for k := 0; k < len(x); k += 3 {
			along, length := 0.0, 0.0
			for j := k; j < k+3; j++ {
				along, length = along+derivative[j]*v[j], length+v[j]*v[j]
			}
			if bound := m.ScoreLipschitz(sigma); along/length > bound {
				t.Fatalf("the score stretches by %g, over its bound %g", along/length, bound)
			}
		}
	}
}

func TestCheckpointsChangeNothing(t *testing.T) {
	points := exactPoints()
	var seen []int
	o := small
	o.CheckpointEvery, o.Checkpoint = 20, func(_ int, m *Model) { seen = append(seen, m.History().Updates) }
	if !bytes.Equal(fileOf(train(points, o)), fileOf(train(points, small))) || !slices.Equal(seen, []int{20, 40}) {
		t.Errorf("the model differs, or the checkpoints %v are wrong", seen)
	}
}

func TestTrainingCanBeCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	_, err := Train(ctx, gaussianPoints(100, 0, 1, 1), Options{Progress: func(Progress) { cancel() }})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestBadOptionsAreRefused(t *testing.T) {
	for want, o := range map[string]Options{
		"width": {Width: -1}, "depth": {Depth: 1000}, "weights": {Width: 8000, Depth: 9},
		"updates": {Updates: -1}, "minibatch": {Minibatch: 1 << 30},
	} {
		if _, err := Train(context.Background(), gaussianPoints(50, 0, 1, 1), o); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: got %v", o, err)
		}
	}
	if _, err := Train(context.Background(), gaussianPoints(1, 0, 1, 1), Options{}); err == nil {
		t.Error("one row was trained on")
	}
}

// Whatever loads must describe itself, denoise and decode without a panic.
func FuzzLoad(f *testing.F) {
	f.Add(fileOf(train(exactPoints(), Options{Width: 2, Depth: 1, Updates: 1})))
	f.Add(fileOf(releasedTable()))
	f.Fuzz(func(_ *testing.T, data []byte) {
		file, err := model.ParseFile(data)
		if err != nil {
			return
		}
		if m, err := Kind.FromFile(file); err == nil {
			x := noisyRows(m.(*Model), 3)
			x.Given = make([]float32, 3*m.Info().GivenDim)
			kernel.Normal(x.Given, 1, kernel.Key{}, 0)
			x.Data = denoise(m, x, 1)
			m.Codec().Decode(x)
		}
	})
}

func BenchmarkDenoise(b *testing.B) {
	for _, size := range [][3]int{{2, 64, 3}, {16, 256, 4}, {64, 1024, 3}} {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			m := must.Get(Untrained(size[0], size[1], size[2], 0))
			d, x, dst := newDenoiser(m), noisyRows(m, 960), noisyRows(m, 960)
			for b.Loop() {
				_ = d.Denoise(context.Background(), dst, x, 1)
			}
			flops := 2 * size[1] * (2*size[0] + size[1]*(size[2]-1)) * x.Rows
			b.ReportMetric(float64(flops)*float64(b.N)/b.Elapsed().Seconds()/1e9, "GFLOP/s")
		})
	}
}

// BenchmarkTrain is the workload of bench/peers/train_speed.py. The time includes
// preparing the data and watching the held-out rows.
// BenchmarkTrain times the updates alone, and then all of Train with its preparation
// and the fit of the sampler. Clusters keep the held-out rows from ending it early.
func BenchmarkTrain(b *testing.B) {
	const dim, clusters = 16, 12
	random, values := rand.New(rand.NewPCG(1, 1)), make([]float64, 50000*dim)
	for i := range values {
		values[i] = random.NormFloat64()
		if i >= clusters*dim {
			values[i] = values[i%(clusters*dim)] + 0.3*values[i]
		}
	}
	f := table.NewPoints(table.PointSchema(table.Float64, []int{dim}, nil), values)
	var rows float64
	var updating time.Duration
	var last time.Time
	o := Options{Width: 256, Depth: 4, Minibatch: 512, Updates: 1500}
	o.Progress = func(at Progress) {
		if at.Update > 1 {
			rows, updating = rows+float64(o.Minibatch), updating+time.Since(last)
		}
		last = time.Now()
	}
	for b.Loop() {
		train(f, o)
	}
	b.ReportMetric(rows/updating.Seconds(), "rows/s")
	b.ReportMetric(rows/b.Elapsed().Seconds(), "rows/s-in-all")
}
