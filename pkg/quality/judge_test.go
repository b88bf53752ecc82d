package quality

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/ebb-sampler/ebb/internal/property"
	"github.com/ebb-sampler/ebb/internal/splitmix"
	"github.com/ebb-sampler/ebb/pkg/table"
	"github.com/ebb-sampler/ebb/pkg/table/formats"
)

func judge(t rapid.TB, a, b *table.Frame) *Judgement {
	t.Helper()
	f, err := Compare(context.Background(), a, b, 0)
	if err != nil {
		t.Fatal(err)
	}
	j, err := Judge(context.Background(), f, 0)
	if err == nil {
		_, err = json.Marshal([]any{f, j})
	}
	if err != nil {
		t.Fatal(err)
	}
	return j
}

// csv reads the rows that a function writes, like the reference if there is one.
func csv(t *testing.T, like *table.Frame, header string, rows int, row func(i int) string) *table.Frame {
	t.Helper()
	lines := []string{header}
	for i := range rows {
		lines = append(lines, row(i))
	}
	o := table.ReadOptions{Stdin: strings.NewReader(strings.Join(lines, "\n"))}
	if like != nil {
		o.Like = like.Schema
	}
	f, err := formats.Read(t.Context(), "-", o)
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func TestRealPatientsComeBackAndOthersDoNot(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	visits := func(like *table.Frame, first int) *table.Frame {
		return csv(t, like, "email,born,diagnosis,cost", 600, func(int) string {
			who := splitmix.Mix(uint64(first + random.IntN(60)))
			return fmt.Sprintf("%x@clinic.test,%d-03-%02d,%c,%.2f", who>>40, 1930+who%70, 1+who>>8%28, 'a'+who>>16%4, 50*random.ExpFloat64())
		})
	}
	a := visits(nil, 1)
	if j := judge(t, a, visits(a, 100)); j.Verdict.Grade != Good || j.Privacy.Subjects != 60 {
		t.Errorf("other patients: %+v, %+v", j.Verdict, j.Privacy)
	}
	j := judge(t, a, visits(a, 1))
	rare := j.Privacy.Rare[0]
	if j.Verdict.Grade != Bad || !slices.Equal(rare.Columns, []string{"email", "born", "diagnosis"}) || rare.Share.Share != 1 || rare.Range[1] > 0.25 {
		t.Errorf("the same patients: %+v, %+v", j.Verdict, j.Privacy)
	}
}

func TestAFormulaThatLapsesWithABlankIsBadThoughSubjectsAreFew(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	loans := func(like *table.Frame, first int, off func(who uint64, lost bool) bool) *table.Frame {
		return csv(t, like, "email,out,back,days,rate,fee", 2000, func(int) string {
			who, out, days, rate := splitmix.Mix(uint64(first+random.IntN(80))), 100+random.IntN(900), 1+random.IntN(40), 2+random.IntN(9)
			back, fee := fmt.Sprint(out+days), days*rate
			if random.IntN(25) == 0 {
				back = ""
			}
			if off(who, back == "") {
				fee++
			}
			return fmt.Sprintf("%x@books.test,%d,%s,%d,%d,%d", who>>40, out, back, days, rate, fee)
		})
	}
	a := loans(nil, 1, func(uint64, bool) bool { return false })
	j := judge(t, a, loans(a, 100, func(_ uint64, lost bool) bool { return lost }))
	if j.Verdict.Grade != Bad || j.Rules[0].Text != "fee = days * rate" || !j.Rules[0].Excess {
		t.Errorf("lost books: %+v, %+v", j.Verdict, j.Rules)
	}
	// One borrower in eighty could as well have been missing from the reference.
	if j := judge(t, a, loans(a, 100, func(who uint64, _ bool) bool { return who == splitmix.Mix(100) })); j.Verdict.Grade == Bad {
		t.Errorf("one borrower: %+v", j.Verdict)
	}
}

func TestKeysThatComeBackAreALeakUnlessTheyAreARun(t *testing.T) {
	for stride, want := range map[int]Grade{1: Good, 7919: Bad} {
		random := rand.New(rand.NewPCG(2, 2))
		row := func(i int) string { return fmt.Sprintf("E%d,%.4f", 10_000_000+i*stride, 100*random.Float64()) }
		a := csv(t, nil, "employee_id,score", 300, row)
		if j := judge(t, a, csv(t, a, "employee_id,score", 300, row)); j.Verdict.Grade != want {
			t.Errorf("keys %d apart: %+v", stride, j.Verdict)
		}
	}
}

func normals(random *rand.Rand, rows int, shift float64) *table.Frame {
	cells := make([][]float64, 2)
	for range rows {
		cells[0], cells[1] = append(cells[0], random.NormFloat64()+shift), append(cells[1], random.NormFloat64())
	}
	return frame([]table.Column{numbers("x"), numbers("y")}, cells...)
}

// The total variation between N(0, 1) and N(d, 1) is erf(d/√8).
func TestAFaultsSizeIsItsTotalVariation(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	a := normals(random, 5000, 0)
	v := judge(t, a, normals(random, 5000, 0.5)).Verdict
	if f := v.Faults[0]; f.Columns[0] != "x" || math.Abs(f.Size-math.Erf(0.5/math.Sqrt(8))) > 0.025 {
		t.Errorf("%+v", v)
	}
}

func TestASmallDifferenceIsSlight(t *testing.T) {
	columns := []table.Column{category("status", "paid", "void")}
	a, b := make([]float64, 4000), make([]float64, 4000)
	for i := range 60 {
		b[i] = 1
	}
	v := judge(t, frame(columns, a), frame(columns, b)).Verdict
	if v.Grade != Slight || !v.Passes() || !strings.Contains(v.Sentence, `"status" is "void" in 1.5% of rows, against 0%`) {
		t.Errorf("%+v", v)
	}
}

func TestCopiesDoNotDragTheClassifierUnderChance(t *testing.T) {
	a := normals(rand.New(rand.NewPCG(4, 4)), 500, 0)
	if j := judge(t, a, a); math.Abs(j.Detection-0.5) > 1e-9 || !strings.Contains(j.Verdict.Sentence, "100% are copies") {
		t.Errorf("%v, %+v", j.Detection, j.Verdict)
	}
}

func TestTheJudgementIsTheSameOnAnyNumberOfCores(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 5))
	a, b := normals(random, 400, 0), normals(random, 300, 1)
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	one := judge(t, a, b)
	runtime.GOMAXPROCS(3)
	if three := judge(t, a, b); !reflect.DeepEqual(one, three) {
		t.Errorf("%+v\n%+v", one, three)
	}
}

func TestAnyTwoSmallTablesGetAVerdict(t *testing.T) {
	columns := []table.Column{numbers("x"), numbers("y"), category("c", "a", "b")}
	property.Check(t, func(t *rapid.T) {
		random := func() *table.Frame {
			rows := rapid.IntRange(1, 40).Draw(t, "rows")
			draw := func(from ...float64) []float64 {
				from = from[:rapid.IntRange(1, len(from)).Draw(t, "values")]
				return rapid.SliceOfN(rapid.SampledFrom(from), rows, rows).Draw(t, "cells")
			}
			return frame(columns, draw(blank, 0.1, 7, -1e150), draw(1e-150, 0, 7), draw(0, blank, 1))
		}
		if v := judge(t, random(), random()).Verdict; strings.Contains(v.Sentence, "NaN") || v.Sentence == "" {
			t.Fatalf("%+v", v)
		}
	})
}

func TestRowsThatStrayOntoRareCellsAreNoLeak(t *testing.T) {
	random := rand.New(rand.NewPCG(6, 6))
	draw := func(common float64) *table.Frame {
		cells := make([]float64, 1500)
		for i := range cells {
			if random.Float64() > common {
				cells[i] = float64(random.IntN(600))
			}
		}
		return frame([]table.Column{numbers("x")}, cells)
	}
	j := judge(t, draw(0.7), draw(0.2))
	if j.Privacy.Rare[0].Excess || j.Verdict.Grade != Bad {
		t.Errorf("%+v, %+v", j.Privacy, j.Verdict)
	}
}
