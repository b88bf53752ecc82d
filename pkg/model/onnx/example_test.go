package onnx_test

import (
	"fmt"
	"log"

	"github.com/ebb-sampler/ebb/pkg/model"
	"github.com/ebb-sampler/ebb/pkg/model/onnx"
)

// Reading a graph needs no runtime.
func Example() {
	m, err := onnx.Kind.FromSpec(model.Spec{Dir: "testdata", Text: []byte(`
kind: onnx
file: scalar.onnx
scheduler: {beta_schedule: scaled_linear, beta_start: 0.00085, beta_end: 0.012}`)})
	if err != nil {
		log.Fatal(err)
	}
	info := m.Info()
	fmt.Printf("rows of %v, σ up to %.2f, whole timesteps: %v\n", m.Codec().Schema().Shape, info.Schedule[999], info.Discrete)
	// Output: rows of [2 3], σ up to 14.61, whole timesteps: true
}
