package quality

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"pgregory.net/rapid"

	"github.com/ebb-sampler/ebb/internal/property"
	"github.com/ebb-sampler/ebb/pkg/table"
)

func TestNothingDrawnStandsForFewRows(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		column := table.Column{Name: "x", Kind: table.Real, Decimals: rapid.IntRange(table.AllDecimals, 2).Draw(t, "decimals")}
		frame := func(name string) *table.Frame {
			x := rapid.SliceOfN(rapid.Float64Range(-1e4, 1e4), 5, 80).Draw(t, name)
			for i, v := range x {
				x[i] = column.Round(v)
			}
			other := table.Column{Name: "y", Kind: table.Real, Decimals: column.Decimals}
			return table.NewFrame(&table.Schema{Columns: []table.Column{column, other}}, [][]float64{x, slices.Sorted(slices.Values(x))})
		}
		f, err := Compare(t.Context(), frame("a"), frame("b"), 0)
		if err != nil {
			t.Fatal(err)
		}
		h := f.Histogram(0, false)
		if math.Abs(floats.Sum(h.Shares[0])-1)+math.Abs(floats.Sum(h.Shares[1])-1) > 1e-9 || !(h.High > h.Low) {
			t.Fatalf("%+v", h)
		}
		for real := h.Shares[0]; len(real) > 0; {
			run := 1
			for run < len(real) && real[run] == real[0] {
				run++
			}
			if rows := floats.Sum(real[:run]) * float64(f.Sizes[0]); rows > 1e-9 && rows < 4.999 {
				t.Fatalf("a bar has %g rows: %+v", rows, h)
			}
			real = real[run:]
		}
		for _, panel := range f.Scatter(0, 1).Panels {
			for _, dot := range panel.Dots {
				if dot.Share*float64(panel.Rows) < 4.999 {
					t.Fatalf("%+v of %d rows", dot, panel.Rows)
				}
			}
		}
	})
}

// wards returns rows of 60 patients. The first alone has a level, in 200 rows.
func wards(seed uint64, alone int) *table.Frame {
	random, columns := rand.New(rand.NewPCG(seed, 0)), make([][]float64, 3)
	for i := range 600 + alone {
		patient, level := i%60+1, i%2
		if i >= 600 {
			patient, level = 0, 2
		}
		for j, v := range []float64{float64(patient), float64(level), float64(100*level) + random.NormFloat64()} {
			columns[j] = append(columns[j], v)
		}
	}
	return table.NewFrame(&table.Schema{Columns: []table.Column{
		{Name: "patient_id", Kind: table.Integer}, {Name: "ward", Kind: table.Category, Levels: []string{"east", "west", "zenith"}},
		{Name: "dose", Kind: table.Real, Decimals: table.AllDecimals},
	}}, columns)
}

func TestOneSubjectsManyRowsAreNotDrawn(t *testing.T) {
	f, err := Compare(t.Context(), wards(1, 200), wards(2, 200), 0)
	if err != nil {
		t.Fatal(err)
	}
	if h := f.Histogram(1, false); len(h.Levels) != 2 || h.Others != 1 || f.Histogram(2, false).High > 120 {
		t.Errorf("%+v, and doses up to %g", h, f.Histogram(2, false).High)
	}
	for _, panel := range f.Scatter(1, 2).Panels {
		if len(panel.Dots) == 0 || slices.ContainsFunc(panel.Dots, func(d Dot) bool { return d.At[0] > 1.5 }) {
			t.Errorf("%+v", panel)
		}
	}
}

func TestAFaultNamesNoRareLevel(t *testing.T) {
	f, _ := Compare(t.Context(), wards(1, 2).Select([]int{1}), wards(2, 900).Select([]int{1}), 0)
	j, err := Judge(t.Context(), f, 0)
	if err != nil || j.Verdict.Grade != Bad || slices.ContainsFunc(j.Verdict.Faults, func(f Fault) bool { return strings.Contains(f.Text, "zenith") }) {
		t.Errorf("%+v, %v", j.Verdict, err)
	}
}

func TestAFaultNamesNoRealExtreme(t *testing.T) {
	var real, around []float64
	for i := range 400 {
		real, around = append(real, float64(i)/4), append(around, float64((1-i%2*2)*(9000+i)))
	}
	real[0] = 7350
	schema := &table.Schema{Columns: []table.Column{{Name: "dose", Kind: table.Real, Decimals: 2}}}
	f, _ := Compare(t.Context(), table.NewFrame(schema, [][]float64{real}), table.NewFrame(schema, [][]float64{around}), 0)
	j, err := Judge(t.Context(), f, 0)
	if err != nil || !strings.Contains(j.Verdict.Sentence, "between") || strings.Contains(j.Verdict.Sentence, "735") {
		t.Errorf("%+v, %v", j.Verdict, err)
	}
}

func TestCopiesOfWhatWasLearntAreFoundBesideHeldOutRows(t *testing.T) {
	learnt, heldOut := wards(1, 0).Select([]int{1, 2}), wards(2, 0).Select([]int{1, 2})
	source, _ := Compare(t.Context(), learnt, learnt, 0)
	f, _ := Scope{Learnt: source}.Compare(t.Context(), heldOut, learnt, 0)
	if j, err := Judge(t.Context(), f, 0); err != nil || f.Copies != 1 || len(j.Verdict.Faults) == 0 || !j.Verdict.Faults[0].IsLeak() {
		t.Errorf("%+v, %v", j.Verdict, err)
	}
}
