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

	"github.com/ebb-sampler/ebb/pkg/table"
	"github.com/ebb-sampler/ebb/pkg/table/formats"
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

func compare(t *testing.T, a, b *table.Frame) *Figures {
	t.Helper()
	r, err := Compare(context.Background(), a, b, 0)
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
		f, err := formats.Read(t.Context(), "-", table.ReadOptions{Stdin: strings.NewReader("x,y\n" + text), Like: like})
		if err != nil {
			t.Fatal(err)
		}
		return f
	}
	const full, blank = "1.5,1\n2.5,2\n", ",1\n,2\n"
	for _, texts := range [][2]string{{full, blank}, {blank, full}} {
		a := read(texts[0], nil)
		if _, err := Compare(t.Context(), a, read(texts[1], a.Schema), 0); err != nil {
			t.Error(err)
		}
	}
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
		if _, err := Compare(t.Context(), a, b, 0); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v, want %q", err, want)
		}
	}
}
