package spin

import (
	"bytes"
	"context"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"codeberg.org/sbinet/npyio"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/ebb-sampler/ebb/internal/must"
	"github.com/ebb-sampler/ebb/internal/portable"
	"github.com/ebb-sampler/ebb/pkg/diffusion"
	"github.com/ebb-sampler/ebb/pkg/model"
	"github.com/ebb-sampler/ebb/pkg/table"
	"github.com/ebb-sampler/ebb/pkg/table/formats"
)

// build returns the symmetric matrix with the given entries on and below its diagonal.
func build(n int, entry func(i, j int) float64) []float64 {
	a := make([]float64, n*n)
	for i := range n {
		for j := range i + 1 {
			a[i*n+j] = entry(i, j)
			a[j*n+i] = a[i*n+j]
		}
	}
	return a
}

func TestHonestMatricesPass(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	sign := func() float64 { return float64(1 - 2*r.IntN(2)) }
	for name, draw := range map[string]func() float64{
		"normal": r.NormFloat64, "signs": sign, "laplace": func() float64 { return sign() * r.ExpFloat64() / math.Sqrt2 },
	} {
		for _, n := range []int{2, 3, 4, 6, 12, 30, 200} {
			if name == "laplace" && n < 200 {
				continue // a few such entries are heavy-tailed in earnest
			}
			for range min(20, 400/n) {
				noise := build(n, func(int, int) float64 { return draw() / math.Sqrt(float64(n)) })
				if _, err := SK(noise, 0.95); err != nil {
					t.Errorf("%s, n = %d: %v", name, n, err)
				}
				beta := []float64{1.05, 1.5, 3, 40}[r.IntN(4)]
				if _, err := Spiked(build(n, func(i, j int) float64 { return noise[i*n+j] + beta/float64(n) }), beta); err != nil {
					t.Errorf("%s, n = %d, β = %g: %v", name, n, beta, err)
				}
			}
		}
	}
}

func TestRefusals(t *testing.T) {
	const n = 400
	r, w := rand.New(rand.NewPCG(3, 4)), Couplings(n, 1)
	changed := func(f func(i, j int, w float64) float64) []float64 {
		return build(n, func(i, j int) float64 { return f(i, j, w[i*n+j]) })
	}
	when := func(condition bool, v float64) float64 {
		if condition {
			return v
		}
		return 0
	}
	with := func(k int, v float64) []float64 { return slices.Replace(slices.Clone(w), k, k+1, v) }
	spiked, _ := Plant(n, 2, 1)
	for _, c := range []struct {
		open   func([]float64, float64) (*Model, error)
		matrix []float64
		beta   float64
		want   string
	}{
		{SK, w, 1, "must be below 1"},
		{SK, w, -0.1, "from 0"},
		{SK, w, math.NaN(), "not NaN"},
		{Spiked, spiked, 1, "must be above 1"},
		{Spiked, spiked, math.Inf(1), "at most"},
		{SK, nil, 0.4, "from 2 to"},
		{SK, w[:5], 0.4, "square"},
		{SK, with(1, 0.5), 0.4, "not symmetric: row 1 has 0.5 in column 2"},
		{SK, with(n+2, math.NaN()), 0.4, "NaN in row 2, column 3"},
		{SK, make([]float64, n*n), 0.4, "sparse"},
		{SK, changed(func(_, _ int, w float64) float64 { return when(r.IntN(100) == 0, 10*w) }), 0.4, "sparse"},
		{SK, changed(func(_, _ int, w float64) float64 { return w/100 + when(r.IntN(100) == 0, 10*w) }), 0.4, "heavy-tailed"},
		{SK, changed(func(_, _ int, w float64) float64 { return 20 * w }), 0.4, "not scaled"},
		{SK, changed(func(_, _ int, w float64) float64 { return w / math.Sqrt2 }), 0.4, "not scaled"},
		{SK, build(12, func(int, int) float64 { return r.NormFloat64() }), 0.4, "not scaled"},
		{SK, changed(func(_, j int, w float64) float64 { return w + when(j == 6, w) }), 0.4, "row 7"},
		{SK, changed(func(_, _ int, w float64) float64 { return w + 2.0/n }), 0.4, "outlying eigenvalue of 2."},
		{SK, changed(func(_, _ int, w float64) float64 { return w - 2.0/n }), 0.4, "outlying eigenvalue of -2."},
		{SK, changed(func(i, j int, _ float64) float64 {
			return math.Sin(math.Pi*float64((i+1)*(j+1))/(n+1)) * math.Sqrt(2.0/n)
		}), 0.4, "independent"},
		{SK, changed(func(_, _ int, w float64) float64 { return 1.02 * w }), 0.99, "in effect"},
		{Spiked, w, 2, "shows no spike"},
		{Spiked, spiked, 4, "suggests beta = "},
		{Spiked, changed(func(_, _ int, w float64) float64 { return 20*w + 2.0/n }), 2, "not scaled"},
		{Spiked, changed(func(i, j int, w float64) float64 { return w + when((i+j)%2 == 0, 4.0/n) }), 2, "outlying eigenvalue"},
		{Spiked, changed(func(i, _ int, w float64) float64 { return w + when(i < n/10, 20.0/n) }), 2, "not a vector of ±1"},
	} {
		if _, err := c.open(c.matrix, c.beta); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}

func TestSpectrumMatchesGonum(t *testing.T) {
	for _, n := range []int{2, 5, 40, 300} {
		m, _ := planted(n, 1.5, 1)
		var want mat.EigenSym
		var vectors mat.Dense
		if !want.Factorize(mat.NewSymDense(n, portable.Widen(m.matrix.Data)), true) {
			t.Fatal("gonum failed")
		}
		want.VectorsTo(&vectors)
		got, values := findSpectrum(m.packed, n), want.Values(nil)
		alignment := math.Abs(mat.Dot(mat.NewVecDense(n, got.vector), vectors.ColView(n-1)))
		if math.Abs(got.top-values[n-1]) > 1e-4 || math.Abs(got.bottom-values[0]) > 5e-3 || alignment < 0.9999 {
			t.Errorf("n = %d: %g to %g, want %g to %g; the eigenvectors' cosine is %g", n, got.bottom, got.top, values[0], values[n-1], alignment)
		}
	}
}

func TestSummary(t *testing.T) {
	const n = 20
	matrix := Couplings(n, 1)
	m := must.Get(SK(matrix, 0.5))
	x, s := sample(m, 300, 1), m.Summary()
	s.Add(m.Codec().Rescaled(nil, 1).Decode(x))
	if s.String() != "" {
		t.Errorf("rows that are not spins gave %q", s)
	}
	s.Add(m.Codec().Decode(x.Slice(0, 1)))
	s.Add(m.Codec().Decode(x.Slice(1, x.Rows)))
	var energies []float64
	for r := range x.Rows {
		v := mat.NewVecDense(n, portable.Widen(x.Row(r)))
		energies = append(energies, mat.Inner(v, mat.NewDense(n, n, matrix), v)/(2*n))
	}
	mean, variance := stat.MeanVariance(energies, nil)
	if e := s.(*energy); math.Abs(e.mean-mean) > 1e-6 || math.Abs(e.squares/299-variance) > 1e-6 {
		t.Errorf("%q, want a mean of %g and a variance of %g", s, mean, variance)
	}
}

func stored(m model.Model) []byte { return must.Get(m.(model.Stored).File().MarshalBinary()) }

func load(data []byte) (model.Model, error) {
	f, err := model.ParseFile(data)
	if err != nil {
		return nil, err
	}
	return fromFile(f)
}

func TestSpecsAndFilesGiveTheSameModel(t *testing.T) {
	const n = 30
	observed, _ := Plant(n, 2, 5)
	for _, c := range []struct {
		kind      model.Kind
		head, key string
		matrix    []float64
	}{
		{SKKind, "kind: sk\nbeta: 0.5\n", "couplings", Couplings(n, 5)},
		{SpikedKind, "kind: spiked\nbeta: 2\n", "observed", observed},
	} {
		dir := t.TempDir()
		var file bytes.Buffer
		must.Get(0, npyio.Write(&file, mat.NewDense(n, n, c.matrix)))
		must.Get(0, os.WriteFile(filepath.Join(dir, "A.npy"), file.Bytes(), 0o600))
		read := must.Get(c.kind.FromSpec(model.Spec{Text: []byte(c.head + c.key + ": A.npy"), Dir: dir, ReadPoints: readPoints}))
		drawn := must.Get(c.kind.FromSpec(model.Spec{Text: []byte(c.head + "size: 30\nseed: 5")}))
		loaded := must.Get(load(stored(read)))
		if !bytes.Equal(stored(read), stored(drawn)) || !bytes.Equal(stored(read), stored(loaded)) {
			t.Errorf("%s: the stored forms differ", c.kind.Name)
		}
		if !slices.Equal(sample(read, 5, 1).Data, sample(loaded, 5, 1).Data) {
			t.Errorf("%s: the loaded model draws other rows", c.kind.Name)
		}
	}
}

func TestSpecRefusals(t *testing.T) {
	for text, want := range map[string]string{
		"size: 10":                             `no "beta"`,
		"beta: 0.4":                            `needs "couplings"`,
		"beta: 0.4\nsize: -3":                  "from 2 to",
		"beta: 0.4\nsize: 100000000":           "from 2 to",
		"beta: 0.4\nseed: 1\ncouplings: A.npy": "cannot go with",
		"beta: 0.4\nobserved: A.npy":           `unknown key "observed"`,
		"beta: 0.4\ncouplings: absent.npy":     "absent.npy",
	} {
		_, err := SKKind.FromSpec(model.Spec{Text: []byte("kind: sk\n" + text), Dir: t.TempDir(), ReadPoints: readPoints})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func FuzzFile(f *testing.F) {
	spiked, _ := planted(4, 2, 1)
	f.Add(stored(spiked))
	f.Add(stored(must.Get(SK(Couplings(3, 1), 0.5))))
	f.Fuzz(func(t *testing.T, data []byte) {
		m, err := load(data)
		if err != nil {
			return
		}
		if err := m.Info().Validate(); err != nil {
			t.Fatal(err)
		}
		denoise(m, diffusion.NewBatch(2, m.Info().Dim), 1)
	})
}

func readPoints(path string) (*table.Frame, error) {
	return formats.Read(context.Background(), path, table.ReadOptions{Points: true})
}
