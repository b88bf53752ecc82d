package quality

import (
	"context"
	"encoding/json"
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/ebb-sampler/ebb/internal/property"
	"github.com/ebb-sampler/ebb/pkg/table"
	"github.com/ebb-sampler/ebb/pkg/wasserstein"
)

var blank = math.NaN()

func numbers(name string) table.Column {
	return table.Column{Name: name, Kind: table.Real, Decimals: table.AllDecimals}
}

func category(name string, levels ...string) table.Column {
	return table.Column{Name: name, Kind: table.Category, Levels: levels}
}

func frame(columns []table.Column, cells ...[]float64) *table.Frame {
	return table.NewFrame(&table.Schema{Columns: columns}, cells)
}

func compare(t rapid.TB, a, b *table.Frame) *Report {
	t.Helper()
	r, err := Compare(context.Background(), a, b, wasserstein.Options{})
	if err == nil {
		_, err = json.Marshal(r)
	}
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestFiguresOfASmallTable(t *testing.T) {
	id := table.Column{Name: "id", Kind: table.Identifier}
	a := frame([]table.Column{id, numbers("x"), category("c", "a", "b")}, []float64{0, 1, 2, 3}, []float64{-1, -1, 1, 1}, []float64{0, 0, 1, 1})
	// Other places for the columns and the levels. Its rows are (−1, a), (1, b), (1, b) and (3, z).
	b := frame([]table.Column{category("C", "A", "a", "b", "z"), numbers("x"), id}, []float64{1, 2, 2, 3}, []float64{-1, 1, 1, 3}, []float64{4, 5, 6, 7})
	r := compare(t, a, b)
	// The best plan moves (−1, a) to (1, b), and (1, b) to (3, z): 4 + 1 each.
	// In its own range, A has (1, b) in the last bin and B has it in the middle.
	for name, figures := range map[string][2]float64{
		"W₂": {r.W2, math.Sqrt(10.0 / 4)}, "shape": {r.Shape, 25}, "trend": {r.Trend, 75}, "copies": {r.Copies, 0.75},
	} {
		if math.Abs(figures[0]-figures[1]) > 1e-12 {
			t.Errorf("%s = %v, want %v", name, figures[0], figures[1])
		}
	}
}

func TestBlanksAmongNumbersMoveTheDistance(t *testing.T) {
	columns := []table.Column{numbers("x")}
	r := compare(t, frame(columns, []float64{5, 5, 5, 5}), frame(columns, []float64{5, 5, 5, blank}))
	if r.W2 != 0.5 || r.Shape != 0 || r.Columns[0].Blanks != [2]float64{0, 0.25} {
		t.Errorf("%+v", r)
	}
	if r := compare(t, frame(columns, []float64{1, 2}), frame(columns, []float64{blank, blank})); r.Shape != 100 {
		t.Errorf("a column with no numbers has a shape error of %v", r.Shape)
	}
}

func TestAnyTableIsItsOwnCopyInAnyOrder(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		rows := rapid.IntRange(2, 12).Draw(t, "rows")
		draw := func(from ...float64) []float64 {
			return rapid.SliceOfN(rapid.SampledFrom(from), rows, rows).Draw(t, "cells")
		}
		columns := []table.Column{numbers("x"), numbers("y"), {Name: "n", Kind: table.Integer}, category("c", "a", "b")}
		random := func() [][]float64 {
			return [][]float64{draw(blank, 0.1, 7, -1e150), draw(1e-150, 0), draw(blank, 1e15, 3), draw(blank, 0, 1)}
		}
		cells := random()
		var reversed [][]float64
		for _, column := range cells {
			reversed = append(reversed, slices.Clone(column))
			slices.Reverse(reversed[len(reversed)-1])
		}
		a := frame(columns, cells...)
		if r := compare(t, a, frame(columns, reversed...)); r.W2 != 0 || r.Shape != 0 || r.Trend > 1e-6 || r.Copies != 1 {
			t.Fatalf("%+v", r)
		}
		if r := compare(t, a, frame(columns, random()...)); r.Shape > 100+1e-9 || r.Trend > 100+1e-9 {
			t.Fatalf("%+v", r)
		}
	})
}
