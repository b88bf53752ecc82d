package network

import (
	"context"
	"crypto/sha256"
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/ebb-sampler/ebb/internal/must"
	"github.com/ebb-sampler/ebb/internal/raw"
	"github.com/ebb-sampler/ebb/internal/vector"
	"github.com/ebb-sampler/ebb/pkg/diffusion"
	"github.com/ebb-sampler/ebb/pkg/model"
)

func denoiseInt16(m *Model, x diffusion.Batch, sigma float64) []float32 {
	dst := diffusion.NewBatch(x.Rows, x.Dim)
	must.Get(0, must.Get(m.Open(model.Options{Precision: "int16"})).Denoise(context.Background(), dst, x, sigma))
	return dst.Data
}

// noiseError compares the noise that two estimates find in x. It overwrites x and got.
func noiseError(x, got, want []float32) float64 {
	vector.AddScaled(got, got, -1, want)
	vector.AddScaled(x, x, -1, want)
	return math.Sqrt(vector.Dot(got, got) / vector.Dot(x, x))
}

func TestGoldenInt16(t *testing.T) {
	m := must.Get(Untrained(3, 71, 3, 1))
	x := noisyRows(m, 110)
	all := denoiseInt16(m, x, 0.7)
	if got, want := fmt.Sprintf("%.8x", sha256.Sum256(raw.Bytes(all))), "44ec09e696739f45"; got != want {
		t.Errorf("hash %s, want %s", got, want)
	}
	if !slices.Equal(denoiseInt16(m, x.Slice(93, 100), 0.7), all[93*x.Dim:100*x.Dim]) {
		t.Error("rows differ in another batch")
	}
	if e := noiseError(slices.Clone(x.Data), all, denoise(m, x, 0.7)); !(e > 0 && e < 1e-3) {
		t.Errorf("the relative error of the noise is %g", e)
	}
}

func TestDefaultPrecision(t *testing.T) {
	// One unit that is huge and that nothing reads leaves few bits for the others.
	lopsided := must.Get(Untrained(3, 128, 2, 1))
	lopsided.weights.Bias(0)[0] = 1e4
	clear(lopsided.weights.Layers[1].Row(0))
	for name, c := range map[string]struct {
		m    *Model
		want string
	}{
		"wide":      {must.Get(Untrained(3, 128, 2, 1)), "int16"},
		"narrow":    {must.Get(Untrained(3, 16, 2, 1)), "float32"},
		"one layer": {must.Get(Untrained(3, 128, 1, 1)), "float32"},
		"lopsided":  {lopsided, "float32"},
	} {
		if got := (model.Options{}).ForSampling(c.m).Precision; got != c.want {
			t.Errorf("%s: the default is %s, want %s", name, got, c.want)
		}
	}
}
