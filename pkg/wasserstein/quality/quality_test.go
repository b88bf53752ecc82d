package quality

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"
	"pgregory.net/rapid"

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

func TestABlankColumnIsComparedOnEitherSide(t *testing.T) {
	read := func(text string, like *table.Schema) *table.Frame {
		f, err := table.Read("-", table.ReadOptions{Stdin: strings.NewReader("x,y\n" + text), Like: like})
		if err != nil {
			t.Fatal(err)
		}
		return f
	}
	const full, blank = "1.5,1\n2.5,2\n", ",1\n,2\n"
	for _, texts := range [][2]string{{full, blank}, {blank, full}} {
		a := read(texts[0], nil)
		if _, err := Compare(t.Context(), a, read(texts[1], a.Schema), wasserstein.Options{}); err != nil {
			t.Error(err)
		}
	}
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
	rapid.Check(t, func(t *rapid.T) {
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

func TestWideTablesAndManyLevelsAreCapped(t *testing.T) {
	var levels []string
	var cells []float64
	for l := range 300 {
		levels, cells = append(levels, fmt.Sprintf("%03d", l)), append(cells, float64(l))
	}
	columns := []table.Column{category("a", levels...), category("b", levels...)}
	shifted := append(slices.Clone(cells[1:]), 0)
	if r := compare(t, frame(columns, cells, cells), frame(columns, cells, shifted)); r.Shape != 0 || r.Trend != 100 {
		t.Errorf("shape %v, trend %v", r.Shape, r.Trend)
	}
	wide := table.NewPoints(table.PointSchema(table.Float64, []int{300}, nil), slices.Concat(cells, shifted))
	if r := compare(t, wide, wide); !r.SomePairs || len(r.Pairs) != maxPairs {
		t.Errorf("%d pairs", len(r.Pairs))
	}
}

func TestLongColumnsAgreeWithGonum(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var x, y [2][]float64
	for side, rows := range []int{3000, 2500} {
		for range rows {
			v := random.NormFloat64()
			x[side], y[side] = append(x[side], v), append(y[side], math.Round(float64(side)*v+random.NormFloat64()))
		}
	}
	columns := []table.Column{numbers("x"), numbers("y")}
	r := compare(t, frame(columns, x[0], y[0]), frame(columns, x[1], y[1]))
	trend := 50 * math.Abs(stat.Correlation(x[0], y[0], nil)-stat.Correlation(x[1], y[1], nil))
	shape := 0.0
	for _, c := range [][2][]float64{x, y} {
		shape += 50 * stat.KolmogorovSmirnov(slices.Sorted(slices.Values(c[0])), nil, slices.Sorted(slices.Values(c[1])), nil)
	}
	if math.Abs(r.Trend-trend) > 1e-9 || math.Abs(r.Shape-shape) > 1e-9 {
		t.Errorf("trend %v and shape %v, want %v and %v", r.Trend, r.Shape, trend, shape)
	}
}

func TestMismatchesAreNamed(t *testing.T) {
	x := []float64{0, 1}
	a := frame([]table.Column{numbers("x"), numbers("y")}, x, []float64{blank, 1})
	for want, b := range map[string]*table.Frame{
		`"y" of the first`:     frame([]table.Column{numbers("x")}, x),
		`"z" of the second`:    frame([]table.Column{numbers("x"), numbers("y"), numbers("z")}, x, x, x),
		`"y" is of kind real`:  frame([]table.Column{numbers("x"), category("y", "a", "b")}, x, x),
		"has no rows":          a.Slice(0, 0),
		"compared with points": table.NewPoints(table.PointSchema(table.Float64, []int{2}, nil), x),
	} {
		if _, err := Compare(t.Context(), a, b, wasserstein.Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v, want %q", err, want)
		}
	}
}
