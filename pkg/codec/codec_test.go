package codec_test

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/ebb-sampler/ebb/internal/must"
	"github.com/ebb-sampler/ebb/pkg/codec"
	"github.com/ebb-sampler/ebb/pkg/diffusion"
	"github.com/ebb-sampler/ebb/pkg/table"
)

func reloaded(t *testing.T, c *codec.Codec) *codec.Codec {
	t.Helper()
	again := new(codec.Codec)
	if err := json.Unmarshal(must.Get(json.Marshal(c)), again); err != nil {
		t.Fatal(err)
	}
	return again
}

func TestPointsComeBackAtAnyScale(t *testing.T) {
	for _, c := range []struct {
		mean, scale float64
		element     table.Element
	}{{0, 1, table.Float32}, {0, 1e-6, table.Float32}, {1e6, 1, table.Float64}, {0, 1e40, table.Float64}} {
		random, block := rand.New(rand.NewPCG(1, 1)), make([]float64, 600)
		for k := range block {
			block[k] = c.mean + c.scale*random.NormFloat64()
		}
		f := table.NewPoints(table.PointSchema(table.Float64, []int{2, 3}, nil), block)
		fitted := reloaded(t, must.Get(codec.FitPoints(f)))
		back := fitted.Decode(must.Get(fitted.Encode(f, 0)))
		if back.Schema.Element != c.element || !slices.Equal(back.Schema.Shape, []int{2, 3}) {
			t.Errorf("%+v: decoded to %s%v", c, back.Schema.Element, back.Schema.Shape)
		}
		for k, want := range block {
			if got := back.At(k/6, k%6); math.Abs(got-want) > 1e-6*c.scale {
				t.Fatalf("%+v: %v came back as %v", c, want, got)
			}
		}
	}
}

func TestPointsAreMatchedByName(t *testing.T) {
	c := codec.Points([]int{2}, []string{"x", "y"}, []float64{10, 20}, 2)
	f := table.NewPoints(table.PointSchema(table.Float64, []int{2}, []string{"Y", "x"}), []float64{22, 14})
	if x := must.Get(c.Encode(f, 0)); !slices.Equal(x.Data, []float32{2, 1}) {
		t.Errorf("encoded as %v", x.Data)
	}
	f.Schema.Columns[0].Name = "z"
	if _, err := c.Encode(f, 0); err == nil {
		t.Error("columns z and x were taken for x and y")
	}
}

func TestSpinsAreSigns(t *testing.T) {
	x := diffusion.Batch{Rows: 1, Dim: 3, Data: []float32{0.2, -3, 0}}
	if got := reloaded(t, codec.Spins(3)).Decode(x).Int8; !slices.Equal(got, []int8{1, -1, 1}) {
		t.Errorf("decoded as %v", got)
	}
}

func TestAnotherVersionIsRefused(t *testing.T) {
	text := strings.Replace(string(must.Get(json.Marshal(codec.Spins(3)))), `"version":1`, `"version":9`, 1)
	if err := json.Unmarshal([]byte(text), new(codec.Codec)); err == nil || !strings.Contains(err.Error(), "version 9") {
		t.Errorf("got %v", err)
	}
}

func TestPointsTakeOnlyALabel(t *testing.T) {
	plain := codec.Points([]int{2}, nil, nil, 0)
	if _, err := plain.Given([]string{"class=7"}); err == nil || !strings.Contains(err.Error(), "takes no given cells") {
		t.Errorf("with no label: %v", err)
	}
	c := reloaded(t, plain.WithLabel("class", []string{"cat", "dog"}))
	if given := must.Get(c.Given([]string{"class=dog"})); c.GivenDim() != 1 || !slices.Equal(given, []float32{2}) {
		t.Errorf("given is %v", given)
	}
	if _, err := c.Given([]string{"class=dot"}); err == nil || !strings.Contains(err.Error(), `nearest is "dog"`) {
		t.Errorf("with an unseen class: %v", err)
	}
}
