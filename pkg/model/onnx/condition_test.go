package onnx

import (
	"io"
	"slices"
	"testing"

	"github.com/ebb-sampler/ebb/internal/must"
	"github.com/ebb-sampler/ebb/pkg/diffusion"
	"github.com/ebb-sampler/ebb/pkg/model"
)

func TestAConditionNeedsAShapeThatFits(t *testing.T) {
	for spec, want := range map[string]string{
		"file: prompted.onnx":                    "give its shape",
		"file: prompted.onnx, condition: [2, 4]": "does not fit",
		"file: plain.onnx, condition: [2]":       "takes none",
	} {
		_, err := open(spec)
		wantError(t, spec, err, want)
	}
}

func TestFullEachRowBringsItsCondition(t *testing.T) {
	if err := available(); err != nil {
		t.Skip(err)
	}
	const rows = 1001 // several pieces, and a rest for the fixed batch
	for _, file := range []string{"prompted.onnx", "prompted4.onnx"} {
		d := must.Get(must.Get(fromFile(must.Get(open("condition: [2, 3], file: " + file)).(model.Stored).File())).Open(model.Options{}))
		defer d.(io.Closer).Close()
		x, dst := diffusion.NewBatch(rows, 3), diffusion.NewBatch(rows, 3)
		var want []float32
		for row := range rows {
			i := float32(row)
			x.Given, want = append(x.Given, 1, i, 0, 2, i, 4, 4), append(want, i, 2, 3)
		}
		if err := d.Denoise(t.Context(), dst, x, 1); err != nil || !slices.Equal(dst.Data, want) {
			t.Errorf("%s: the rows start with %v, with the error %v", file, dst.Data[:9], err)
		}
	}
}
