package onehot_test

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"
	"pgregory.net/rapid"

	"github.com/ebb-sampler/ebb/internal/columns/onehot"
	"github.com/ebb-sampler/ebb/internal/kernel"
	"github.com/ebb-sampler/ebb/internal/must"
	"github.com/ebb-sampler/ebb/internal/property"
	"github.com/ebb-sampler/ebb/pkg/codec"
	"github.com/ebb-sampler/ebb/pkg/diffusion"
	"github.com/ebb-sampler/ebb/pkg/table"
)

// people has a column of each sort that the codec treats apart.
func people(rows int) *table.Frame {
	towns := make([]string, 5000)
	for k := range towns {
		towns[k] = fmt.Sprintf("town %04d", k)
	}
	schema := &table.Schema{Columns: []table.Column{
		{Name: "income", Kind: table.Category, Levels: []string{"<=50K", ">50K"}},
		{Name: "age", Kind: table.Integer},
		{Name: "gain", Kind: table.Real, Decimals: 2},
		{Name: "rooms", Kind: table.Integer},
		{Name: "town", Kind: table.Category, Levels: towns},
		{Name: "born", Kind: table.Date, Layout: "2006-01-02", Tick: 86400},
		{Name: "one", Kind: table.Real, Decimals: 1},
		{Name: "key", Kind: table.Identifier},
		{Name: "empty", Kind: table.Category},
	}}
	random, cells := rand.New(rand.NewPCG(1, 2)), make([][]float64, schema.Width())
	or := func(v float64, share float64, other float64) float64 {
		if random.Float64() < share {
			return other
		}
		return v
	}
	for i := range rows {
		for j, v := range []float64{
			or(0, 0.25, 1),
			or(float64(17+random.IntN(74)), 0.1, math.NaN()),
			or(1+math.Exp(4+2*random.NormFloat64()), 0.8, 0),
			[]float64{1, 2, 3, 10}[random.IntN(4)],
			or(math.Floor(math.Pow(5000, random.Float64())), 0.05, math.NaN()),
			86400 * float64(random.IntN(20000)),
			2.5,
			or(float64(i), 0.5, math.NaN()),
			math.NaN(),
		} {
			cells[j] = append(cells[j], v)
		}
	}
	return table.NewFrame(schema, cells)
}

func reloaded(t *testing.T, c *onehot.Table) *onehot.Table {
	t.Helper()
	return must.Get(onehot.Parse(must.Get(json.Marshal(c))))
}

func same(a, b float64) bool { return a == b || math.IsNaN(a) && math.IsNaN(b) }

func noise(c codec.Mapping, rows int) diffusion.Batch {
	x := diffusion.NewBatch(rows, c.Dim())
	kernel.Normal(x.Data, x.Dim, kernel.Key{Seed: 5}, 0)
	return x
}

func TestTableComesBack(t *testing.T) {
	f := people(20000)
	c := reloaded(t, must.Get(onehot.Fit(f)))
	if c.Dim() > 150 {
		t.Errorf("a row has %d coordinates: thousands of levels should be digits", c.Dim())
	}
	back := c.Decode(must.Get(c.Encode(f, 1)))
	for j, column := range f.Schema.Columns {
		for i := range f.Rows {
			if want, got := f.At(i, j), back.At(i, j); !same(got, want) && !(math.Abs(got-want) <= 1e-4*want) {
				t.Fatalf("%s, row %d: %v came back as %v", column.Name, i, want, got)
			}
		}
	}
}

func TestNumbersAreStandardNormalAndPriorsAreShares(t *testing.T) {
	f := people(20000)
	c := must.Get(onehot.Fit(f))
	x := must.Get(c.Encode(f, 1))
	coordinate := func(k int) []float64 {
		values := make([]float64, x.Rows)
		for i := range values {
			values[i] = float64(x.Row(i)[k])
		}
		return values
	}
	for _, part := range c.Parts() {
		for k, p := range part.Prior {
			if mean := stat.Mean(coordinate(part.Offset+k), nil); math.Abs(mean-onehot.Height*float64(p)) > 1e-6 {
				t.Errorf("coordinate %d has mean %g and prior %g", part.Offset+k, mean, p)
			}
		}
		if z := coordinate(part.Offset); part.Prior == nil {
			mean, deviation := stat.MeanStdDev(z, nil)
			if kurtosis := stat.ExKurtosis(z, nil); math.Abs(mean) > 0.03 || math.Abs(deviation-1) > 0.02 || math.Abs(kurtosis) > 0.15 {
				t.Errorf("coordinate %d: mean %g, deviation %g, excess kurtosis %g", part.Offset, mean, deviation, kurtosis)
			}
		}
	}
}

func TestHeavyTailKeepsItsMeanInAThousandQuantiles(t *testing.T) {
	random, cells := rand.New(rand.NewPCG(3, 4)), make([]float64, 200000)
	for i := range cells {
		cells[i] = math.Exp(2 * random.NormFloat64())
	}
	schema := &table.Schema{Columns: []table.Column{{Name: "x", Kind: table.Real, Decimals: table.AllDecimals}}}
	c := must.Get(onehot.Fit(table.NewFrame(schema, [][]float64{cells})))
	var stored struct {
		Maps []struct{ Quantiles struct{ Values []float64 } }
	}
	must.Get(0, json.Unmarshal(must.Get(json.Marshal(c)), &stored))
	if n := len(stored.Maps[0].Quantiles.Values); n > 1000 || n < 900 {
		t.Errorf("the codec keeps %d values", n)
	}
	x := diffusion.NewBatch(len(cells), 1)
	for i := range x.Data {
		x.Data[i] = float32(math.Sqrt2 * math.Erfinv(float64(2*i+1)/float64(x.Rows)-1))
	}
	got := c.Decode(x).AppendColumn(nil, 0)
	if ratio := stat.Mean(got, nil) / stat.Mean(cells, nil); math.Abs(ratio-1) > 0.01 || slices.Max(got) > slices.Max(cells) {
		t.Errorf("the mean is %g times the data's, and the largest value %g", ratio, slices.Max(got))
	}
}

func TestAnyColumnDecodesWithinItsRange(t *testing.T) {
	value := rapid.OneOf(rapid.Float64Range(-math.MaxFloat64, math.MaxFloat64), rapid.SampledFrom([]float64{0, 0, 1, 7, math.NaN()}))
	property.Check(t, func(t *rapid.T) {
		cells := rapid.SliceOfN(value, 1, 200).Draw(t, "cells")
		schema := &table.Schema{Columns: []table.Column{{Name: "x", Kind: table.Real, Decimals: table.AllDecimals}}}
		f := table.NewFrame(schema, [][]float64{slices.Clone(cells)})
		c := must.Get(onehot.Fit(f))
		if k := kernel.FirstNonFinite(must.Get(c.Encode(f, 0)).Data); k >= 0 {
			t.Fatalf("coordinate %d is not finite", k)
		}
		blanks, values := slices.ContainsFunc(cells, math.IsNaN), slices.DeleteFunc(cells, math.IsNaN)
		for _, v := range c.Decode(noise(c, 50)).AppendColumn(nil, 0) {
			if math.IsNaN(v) && !blanks || !math.IsNaN(v) && (v < slices.Min(values) || v > slices.Max(values)) {
				t.Fatalf("decoded %v", v)
			}
		}
	})
}

func TestIdentifiersAreRowNumbers(t *testing.T) {
	c := must.Get(onehot.Fit(people(500)))
	filled := 0
	x := noise(c, 100)
	x.FirstRow = 7000
	for i, v := range c.Decode(x).AppendColumn(nil, 7) {
		if !math.IsNaN(v) {
			if filled++; v != float64(7000+i) {
				t.Fatalf("row %d has the identifier %v", 7000+i, v)
			}
		}
	}
	if filled == 0 || filled == 100 {
		t.Errorf("%d of 100 identifiers are filled", filled)
	}
}

// Whatever passes validation must decode, even with nonsense for what is given.
func FuzzCodec(f *testing.F) {
	small := people(40)
	small.Schema.Columns[4] = table.Column{Name: "town", Kind: table.Integer}
	f.Add(must.Get(json.Marshal(must.Get(onehot.Fit(small)))), "age=20..30")
	f.Add(must.Get(json.Marshal(codec.Points([]int{2}, nil, []float64{1, 2}, 3).WithLabel("class", []string{"7"}))), "class=7")
	f.Fuzz(func(t *testing.T, text []byte, condition string) {
		c := new(codec.Codec)
		if json.Unmarshal(text, c) != nil || c.Validate() != nil || c.Dim() > 1e4 {
			return
		}
		x := noise(c, 1)
		x.Given, _ = c.Given([]string{condition})
		if rows := c.Decode(x).Rows; rows != 1 {
			t.Fatalf("decoded %d rows", rows)
		}
		x.Given = make([]float32, c.GivenDim())
		kernel.Normal(x.Given, 1, kernel.Key{}, 0)
		c.Decode(x)
	})
}
