package onnx

import (
	"bytes"
	"os"
	"slices"
	"testing"

	"github.com/ebb-sampler/ebb/internal/must"
	"github.com/ebb-sampler/ebb/pkg/diffusion"
	"github.com/ebb-sampler/ebb/pkg/model"
)

func TestOnlyWideConvolutionsArePaddedApart(t *testing.T) {
	if padApart(must.Get(os.ReadFile("testdata/plain.onnx"))) != nil {
		t.Error("a graph with no convolution has changed")
	}
	padded := padApart(must.Get(os.ReadFile("testdata/wide.onnx")))
	var got []string
	for _, operator := range all(padded, modelGraph, graphNode, nodeOperator) {
		got = append(got, string(operator.content))
	}
	if want := []string{"Constant", "Pad", "Conv", "Constant", "Pad", "Conv", "Conv"}; !slices.Equal(got, want) {
		t.Errorf("the nodes are %v, want %v", got, want)
	}
}

func TestFullPaddingApartChangesNoValue(t *testing.T) {
	if err := available(); err != nil {
		t.Skip(err)
	}
	x := diffusion.NewBatch(3, 4*9)
	for i := range x.Data {
		x.Data[i] = float32(i%43)/8 - 2
	}
	denoise := func(graph []byte) []float32 {
		n := must.Get(open("file: wide.onnx")).(*network)
		n.graph = graph
		dst := diffusion.NewBatch(x.Rows, x.Dim)
		if err := must.Get(n.Open(model.Options{})).Denoise(t.Context(), dst, x, 1); err != nil {
			t.Fatal(err)
		}
		return dst.Data
	}
	graph := must.Get(os.ReadFile("testdata/wide.onnx"))
	const modelComment = 6 // a model that has the mark anywhere is left alone
	untouched := append(bytes.Clone(graph), textField(modelComment, paddingMark)...)
	if got, want := denoise(graph), denoise(untouched); !slices.Equal(got, want) || want[0] == 0 {
		t.Errorf("got %v, want %v", got, want)
	}
}
