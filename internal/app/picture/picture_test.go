package picture

import (
	"bytes"
	"image"
	"image/color"
	"image/png"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/ebb-sampler/ebb/internal/must"
	"github.com/ebb-sampler/ebb/pkg/table"
)

func schema(shape ...int) *table.Schema { return table.PointSchema(table.Float32, shape, nil) }

func at(m image.Image, x, y int) color.RGBA { return color.RGBAModel.Convert(m.At(x, y)).(color.RGBA) }

func TestEveryLayoutPutsPixelsInTheirPlace(t *testing.T) {
	for _, c := range []struct {
		shape []int
		want  color.RGBA // at x = 3, y = 1 of the fifth image, whose values count from 0
	}{
		{[]int{2, 4}, color.RGBA{7, 7, 7, 255}},
		{[]int{1, 2, 4}, color.RGBA{7, 7, 7, 255}},
		{[]int{2, 4, 1}, color.RGBA{7, 7, 7, 255}},
		{[]int{3, 2, 4}, color.RGBA{7, 15, 23, 255}},
		{[]int{2, 4, 3}, color.RGBA{21, 22, 23, 255}},
	} {
		s := schema(c.shape...)
		values := slices.Repeat([]float32{1000}, 4*s.Width())
		for v := range s.Width() {
			values = append(values, float32(v))
		}
		var sheet bytes.Buffer
		files := map[string]image.Image{}
		folder := must.Get(NewFolder(func(name string, data []byte) (err error) {
			files[name], err = png.Decode(bytes.NewReader(data))
			return err
		}, s, Range{0, 255}))
		folder.Row = 96
		for _, w := range []*Writer{folder, must.Get(NewSheet(&sheet, s, 5, Range{0, 255}))} {
			must.Get(0, w.Write(t.Context(), table.NewPoints(s, values)))
			must.Get(0, w.Close(t.Context()))
		}
		if len(files) != 5 || at(files["00000100.png"], 3, 1) != c.want {
			t.Errorf("%v: the folder has %d files, and the last is %v", c.shape, len(files), files["00000100.png"])
		}
		m := must.Get(png.Decode(&sheet)) // of two columns and three lines
		if m.Bounds().Size() != image.Pt(10, 10) || at(m, 3, 9) != c.want || at(m, 6, 0).G != 255 || at(m, 4, 0).G != gutterLevel {
			t.Errorf("%v: the sheet is %v", c.shape, m)
		}
	}
}

func TestTheFirstImagesChooseTheRangeWhateverTheirBatches(t *testing.T) {
	for values, want := range map[[2]float32]Range{
		{-1.05, 1.1}: {-1, 1}, {-0.55, 0.52}: {-0.5, 0.5}, {-0.02, 0.9}: {0, 1}, {-0.8, 0.3}: {-1, 1}, {0, 16}: {0, 16},
	} {
		s := schema(1, 2)
		rows := table.NewPoints(s, append(slices.Repeat(values[:], judged), -99, 99))
		for _, cut := range []int{1, rows.Rows} {
			w := must.Get(NewSheet(io.Discard, s, -1, Range{}))
			must.Get(0, w.Write(t.Context(), rows.Slice(0, cut)))
			must.Get(0, w.Write(t.Context(), rows.Slice(cut, rows.Rows)))
			if must.Get(0, w.Close(t.Context())); w.Range != want {
				t.Errorf("values %v choose %v, want %v", values, w.Range, want)
			}
		}
	}
}

func TestRefusals(t *testing.T) {
	for text, s := range map[string]*table.Schema{"shape [2]": schema(2), "shape [4 8 8]": schema(4, 8, 8), "at most 1008": schema(3, 256, 256)} {
		if _, err := NewSheet(io.Discard, s, 2000, Range{}); err == nil || !strings.Contains(err.Error(), text) {
			t.Errorf("got %v, want %q", err, text)
		}
	}
	for _, text := range []string{"", "1", "1..1", "0..inf", "nan..1"} {
		if new(Range).UnmarshalText([]byte(text)) == nil {
			t.Errorf("%q is accepted", text)
		}
	}
}
