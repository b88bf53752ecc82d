package plot

import (
	"bytes"
	"encoding/json"
	"fmt"
	"image/color"
	"image/png"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/ebb-sampler/ebb/internal/property"
	"github.com/ebb-sampler/ebb/pkg/table"
)

func TestAnyCellsGetAnAxis(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		column := &table.Column{Kind: table.Real, Decimals: rapid.IntRange(table.AllDecimals, 3).Draw(t, "decimals")}
		cells := rapid.SliceOf(rapid.OneOf(rapid.Float64Range(-largest, largest), rapid.Just(math.NaN()))).Draw(t, "cells")
		for i, v := range cells {
			cells[i] = column.Round(v)
		}
		g := NewGrid(NewAxis(column, cells, 48), nil)
		g.Add(cells, nil)
		if _, err := json.Marshal(g); err != nil || g.X.Bins < 1 || g.X.Bins > 48 {
			t.Fatalf("%+v: %v", g.X, err)
		}
		for _, v := range cells {
			if len(cells) < 100 && !math.IsNaN(v) && g.X.bin(v) < 0 { // among so few, none is an outlier
				t.Fatalf("%g is off the axis %+v", v, g.X)
			}
		}
	})
}

func TestBins(t *testing.T) {
	count := func(c table.Column, cells []float64, bins int) *Grid {
		g := NewGrid(NewAxis(&c, cells, bins), nil)
		g.Add(cells, nil)
		return g
	}
	var even []float64
	for i := range 1000 {
		even = append(even, float64(i%20))
	}
	if g := count(table.Column{Kind: table.Integer}, append(even, 1e9, math.NaN()), 48); g.Missed != 2 || slices.Max(g.Counts) != 50 {
		t.Errorf("whole numbers should get a bin each, and the outlier none: %+v", g)
	}
	levels := table.Column{Kind: table.Category}
	for i := range 20 {
		levels.Levels = append(levels.Levels, fmt.Sprint("level ", i))
	}
	g := count(levels, append(even, 19), 48)
	if got := fmt.Sprint(g.X.Ticks[10].Text, g.Counts[10:], g.X.Ticks[11].Text); got != "level 19[51 450]9 others" {
		t.Error(got)
	}
}

func TestPictureShowsWhereThePointsAre(t *testing.T) {
	// Two squares, at the lower left and the upper right.
	random, schema := rand.New(rand.NewPCG(1, 2)), table.PointSchema(table.Float64, []int{2}, nil)
	var block []float64
	for i := range 3 * firstRows {
		block = append(block, float64(i%2)+random.Float64(), float64(i%2)+random.Float64())
	}
	draw := func(batch int) []byte {
		var file bytes.Buffer
		w, _ := NewWriter(&file, schema)
		for rows := range slices.Chunk(block, 2*batch) {
			if err := w.Write(t.Context(), table.NewPoints(schema, rows)); err != nil || len(w.xs) > firstRows {
				t.Fatalf("%d rows are held: %v", len(w.xs), err)
			}
		}
		if err := w.Close(t.Context()); err != nil {
			t.Fatal(err)
		}
		return file.Bytes()
	}
	file := draw(1000)
	if !bytes.Equal(file, draw(100_000)) {
		t.Error("the size of a batch changes the picture")
	}
	picture, err := png.Decode(bytes.NewReader(file))
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		x, y  int
		inked bool
	}{{1, 3, true}, {3, 1, true}, {1, 1, false}, {3, 3, false}} {
		darkest := uint8(255)
		for dx := range 20 {
			darkest = min(darkest, color.GrayModel.Convert(picture.At(left+c.x*side/4+dx, top+c.y*side/4)).(color.Gray).Y)
		}
		if darkest < 200 != c.inked {
			t.Errorf("at %+v the darkest grey is %d", c, darkest)
		}
	}
}
