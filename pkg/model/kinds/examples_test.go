package kinds_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/ebb-sampler/ebb"
	"github.com/ebb-sampler/ebb/internal/fakemodel"
	"github.com/ebb-sampler/ebb/internal/must"
	"github.com/ebb-sampler/ebb/pkg/model"
	"github.com/ebb-sampler/ebb/pkg/model/external"
	"github.com/ebb-sampler/ebb/pkg/model/kinds"
	"github.com/ebb-sampler/ebb/pkg/model/network"
	"github.com/ebb-sampler/ebb/pkg/table"
	"github.com/ebb-sampler/ebb/pkg/table/formats"
)

func TestMain(m *testing.M) {
	fakemodel.Main()
	os.Exit(m.Run())
}

// An example is a small model, and what to give it.
type example struct {
	open  func(*testing.T) model.Model
	given []string
}

const root = "../../../"

// examples holds the models that the conformance suite runs on. Every kind needs one.
var examples = map[string][]example{
	"mixture": {{open: named("ring8")}, {open: named(root + "examples/mixture.yaml")}},
	"network": {{open: trainedOnPoints}, {open: named("../network/testdata/table.safetensors"), given: []string{"age=3"}}},
	"table":   {{open: trainedOnOrders}, {open: trainedOnOrders, given: []string{"quantity=1..3"}}},
	"sk":      {{open: spec("{kind: sk, size: 40, seed: 1, beta: 0.4}")}},
	"spiked":  {{open: spec("{kind: spiked, size: 200, seed: 1, beta: 2}")}},
	"gbm":     {{open: named(root + "examples/gbm.yaml")}},
	"cir":     {{open: named(root + "examples/cir.yaml")}},
	"jacobi":  {{open: named(root + "examples/jacobi.yaml")}},
	"onnx": {
		{open: graph("scalar", "")},
		{open: graph("fixed", "classes: 3, names: {time: b}"), given: []string{"class=1"}},
	},
	"external": {{open: child}, {open: child, given: []string{"class=2"}}},
}

func named(name string) func(*testing.T) model.Model {
	return func(*testing.T) model.Model { return must.Get(kinds.Open(name)) }
}

func spec(text string) func(*testing.T) model.Model {
	return func(t *testing.T) model.Model {
		path := filepath.Join(t.TempDir(), "spec.yaml")
		must.Get(0, os.WriteFile(path, []byte(text), 0o600))
		return must.Get(kinds.Open(path))
	}
}

func graph(name, keys string) func(*testing.T) model.Model {
	file := must.Get(filepath.Abs("../onnx/testdata/" + name + ".onnx"))
	return spec("{kind: onnx, file: '" + file + "', scheduler: {}, " + keys + "}")
}

func child(t *testing.T) model.Model {
	m := must.Get(external.Start(t.Context(), external.Command{Line: fakemodel.Command("", "")}))
	t.Cleanup(func() { must.Get(0, m.Close()) })
	return m
}

func trainedOnPoints(t *testing.T) model.Model {
	values := make([]float64, 1200)
	for i := range values {
		values[i] = float64(i * i % 97)
	}
	rows := table.NewPoints(table.PointSchema(table.Float64, []int{3}, nil), values)
	return must.Get(network.Train(t.Context(), rows, network.Options{Width: 16, Depth: 2, Updates: 10}))
}

func trainedOnOrders(t *testing.T) model.Model {
	rows := must.Get(formats.Read(t.Context(), root+"examples/orders.csv", table.ReadOptions{})).Slice(0, 400)
	m := must.Get(new(ebb.Engine).Train(t.Context(), ebb.FromFrame(rows), ebb.TrainOptions{Width: 8, Depth: 2, Updates: 10}))
	return must.Get(m.Resolve(t.Context()))
}
