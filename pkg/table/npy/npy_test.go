package npy_test

import (
	"io"
	"slices"
	"strings"
	"testing"

	"codeberg.org/sbinet/npyio/npy"

	"github.com/ebb-sampler/ebb/pkg/table"
	"github.com/ebb-sampler/ebb/pkg/table/formats"
	"github.com/ebb-sampler/ebb/pkg/table/internal/tabletest"
)

func TestNpy(t *testing.T) {
	block := []float32{1, 2.5, -3, 4, 5, 6, 7, 1e-9}
	file := tabletest.Written(t, formats.NPY, table.NewPoints(table.PointSchema(table.Float32, []int{2, 2}, nil), block))
	var back []float32
	if err := npy.Read(strings.NewReader(file), &back); err != nil || !slices.Equal(back, block) {
		t.Errorf("npyio reads %v, %v", back, err)
	}
	for text, want := range map[string]string{
		file: "1,2.5,-3,4\n5,6,7,1e-09\n",
		tabletest.NpyFile(">i2", "True", "(2, 3)", "\x00\x01\x00\x02\x00\x03\x00\x04\x00\x05\xff\xff"): "1,3,5\n2,4,-1\n",
		tabletest.NpyFile("|u1", "False", "(2,)", "\x01\xff"):                                          "1\n255\n",
	} {
		if got := tabletest.Written(t, formats.CSV, tabletest.MustRead(t, text, table.ReadOptions{})); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	for text, want := range map[string]string{
		file[:len(file)-1]: "truncated",
		tabletest.NpyFile("<f8", "False", "(900000000, 1)", ""):       "truncated",
		tabletest.NpyFile("<f8", "False", "(900000000, 900000)", ""):  "limit",
		tabletest.NpyFile("|O", "False", "(1,)", ""):                  "dtype",
		tabletest.NpyFile("<f4", "False", "(1,)", "\x00\x00\xc0\x7f"): "row 1 has NaN",
	} {
		if _, err := tabletest.ReadText(text, table.ReadOptions{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("error %v, want one with %q", err, want)
		}
	}
	if _, err := formats.NewSink(io.Discard, formats.NPY, tabletest.MustRead(t, tabletest.Clean, table.ReadOptions{}).Schema, 1); err == nil {
		t.Error("an .npy file took a category")
	}
}
