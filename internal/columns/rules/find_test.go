package rules

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/ebb-sampler/ebb/internal/columns/privacy"
	"github.com/ebb-sampler/ebb/pkg/table"
)

func TestPlantedRulesAreFoundAndNoOthers(t *testing.T) {
	for name, e := range examples {
		got := find(t, e.frame(1500, 1), Options{}).Sentences()
		if !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(e.rules))) {
			t.Errorf("%s: found\n%s", name, strings.Join(got, "\n"))
		}
	}
}

// independent returns a table of columns of every kind, each drawn on its own.
func independent(width int, seed uint64) example {
	var e example
	var draws []func(r *rand.Rand) float64
	shapes := rand.New(rand.NewPCG(seed, 3))
	for j := range width {
		name, scale, share := fmt.Sprint("c", j), math.Exp(2*shapes.NormFloat64()), shapes.Float64()
		kinds := []struct {
			column table.Column
			draw   func(r *rand.Rand) float64
		}{
			{decimal(name, 2), func(r *rand.Rand) float64 { return scale * (3 + r.NormFloat64()) }},
			{whole(name), func(r *rand.Rand) float64 { return math.Floor(scale * r.ExpFloat64()) }},
			{whole(name), func(r *rand.Rand) float64 { return math.Floor(r.Float64() + share) }},
			{levels(name, "a b c d"), func(r *rand.Rand) float64 { return min(pick(r, 4), pick(r, 4)) }},
			{dates(name, day), func(r *rand.Rand) float64 { return monday + day*(math.Floor(900*share)+pick(r, 900)) }},
			{dates(name, 1), func(r *rand.Rand) float64 { return monday + pick(r, year) }},
			{decimal(name, 1), func(r *rand.Rand) float64 { return math.Sqrt(r.Float64() - share) }}, // with blanks
		}
		e.columns, draws = append(e.columns, kinds[j%len(kinds)].column), append(draws, kinds[j%len(kinds)].draw)
	}
	e.row = func(r *rand.Rand) (row []float64) {
		for _, draw := range draws {
			row = append(row, draw(r))
		}
		return row
	}
	return e
}

func checkNoRules(t *testing.T, rows, width int, seeds uint64) {
	for seed := range seeds {
		p := protect(t, independent(width, seed).frame(rows, seed), privacy.Options{MinSubjects: 1 + 4*int(seed%2)})
		s, err := Find(t.Context(), p, Options{})
		if err != nil || len(s.Rules) > 0 {
			t.Errorf("%d rows of %d columns, seed %d: %v, %q, %d hidden", rows, width, seed, err, s.Sentences(), len(s.Hidden()))
		}
	}
}

func TestIndependentColumnsHaveNoRules(t *testing.T) {
	checkNoRules(t, 20, 14, 20)
	checkNoRules(t, 100, 14, 10)
	checkNoRules(t, 2000, 14, 2)
	checkNoRules(t, 30, 100, 1)
}

func TestRowsThatWereEnteredTwiceMakeNoRules(t *testing.T) {
	for seed := range uint64(4) {
		rows := make([]int, 300)
		for i := range rows {
			rows[i] = i % 120
		}
		f := independent(14, seed).frame(120, seed).Pick(rows)
		s, err := Find(t.Context(), protect(t, f, privacy.Options{MinSubjects: 1}), Options{})
		if err != nil || len(s.Rules) > 0 {
			t.Errorf("seed %d: %v, %q", seed, err, s.Sentences())
		}
	}
}

func TestKeysThatOccurOnceVouchForNoLookup(t *testing.T) {
	payments := example{
		columns: []table.Column{levels("kind", "fee cash food"), decimal("amount", 2)},
		row: func(r *rand.Rand) []float64 {
			kind := pick(r, 3)
			return []float64{kind, []float64{4.9, 50 * (3 + pick(r, 4)), 5 + pick(r, 9000)/100}[int(kind)]}
		},
	}
	s, err := Find(t.Context(), protect(t, payments.frame(900, 1), privacy.Options{MinSubjects: 1}), Options{})
	if err != nil || slices.Contains(s.Sentences(), "amount decides kind") {
		t.Error(err, s.Sentences())
	}
}

func TestWhatOneSubjectHasIsNoRule(t *testing.T) {
	people := example{
		columns: []table.Column{whole("patient"), dates("born", day), whole("postcode")},
		row: func(r *rand.Rand) []float64 {
			who := pick(r, 60)
			own := rand.New(rand.NewPCG(uint64(who), 1))
			return []float64{who, day * pick(own, 15000), 10000 + pick(own, 80000)}
		},
	}
	s, err := Find(t.Context(), protect(t, people.frame(1500, 1), privacy.Options{Subjects: []string{"patient"}}), Options{})
	if err != nil || len(s.Rules) > 0 {
		t.Fatal(err, s.Sentences())
	}
}

// discounted has a total that is off in some share of rows.
func discounted(share float64) example {
	return example{
		columns: []table.Column{whole("a"), whole("b"), whole("total")},
		row: func(r *rand.Rand) []float64 {
			a, b := pick(r, 500), pick(r, 500)
			return []float64{a, b, a + b + math.Floor(r.Float64()+share)*(1+pick(r, 50))}
		},
	}
}

func TestANearRuleHasAHiddenColumnUnlessTooFewBreakIt(t *testing.T) {
	f := discounted(0.03).frame(2000, 1)
	s := find(t, f, Options{})
	tally := s.Tally(f)[0]
	if tally.Sentence != "total = a + b" || len(s.Hidden()) != 1 || math.Abs(tally.Rate-float64(tally.Broken)/2000) > 0.001 {
		t.Fatal(s.Sentences(), tally)
	}
	for flag, holds := range []bool{false, true} {
		for seed := range uint64(50) {
			x := mustDraw(t, s, f, map[int]float64{3: float64(flag)}, seed)
			if (x[2] == x[0]+x[1]) != holds || s.HiddenCell(0, x) != float64(flag) {
				t.Fatal(holds, x)
			}
		}
	}
	if s := find(t, discounted(0.001).frame(2000, 1), Options{}); !slices.Equal(s.Sentences(), []string{"total = a + b"}) {
		t.Error(s.Sentences())
	}
}

func TestAnUnevenDateGetsHiddenColumns(t *testing.T) {
	busy := example{
		columns: []table.Column{dates("at", 1)},
		row: func(r *rand.Rand) []float64 {
			return []float64{monday + 7*day*pick(r, 50) + day*min(pick(r, 7), pick(r, 7)) + max(pick(r, day), pick(r, day))}
		},
	}
	f := busy.frame(3000, 1)
	s := find(t, f, Options{})
	if hidden := s.Hidden(); len(hidden) != 2 || hidden[0].Name != "weekday of at" || hidden[1].Name != "hour of at" {
		t.Fatal(hidden)
	}
	for seed := range uint64(20) {
		x := mustDraw(t, s, f, map[int]float64{1: 2, 2: 14}, seed)
		if at := civil(x[0]); at.Weekday().String() != s.Hidden()[0].Levels[2] || at.Format("15:00") != s.Hidden()[1].Levels[14] {
			t.Fatal(at)
		}
	}
}

func TestAGivenEndOverrulesTheHiddenHourOfItsStart(t *testing.T) {
	trips := example{
		columns: []table.Column{dates("start", 1), dates("end", 1)},
		row: func(r *rand.Rand) []float64 {
			start := monday + day*pick(r, 70) + max(pick(r, day), pick(r, day))
			return []float64{start, start + pick(r, hour)}
		},
	}
	f := trips.frame(2000, 1)
	s := find(t, f, Options{})
	r, end := s.NewRow(), float64(monday+30*day+12*hour)
	if err := r.Start(ranges(s, f, map[int]float64{1: end}), false); err != nil || len(s.Hidden()) != 1 {
		t.Fatal(err, s.Hidden())
	}
	if !r.Fix(2, 20) || r.Align(0, end-600) != end-600 || !r.Fix(0, end-600) {
		t.Error("a trip of ten minutes was moved or refused")
	}
}

func TestTallyMatchesColumnsByNameAndLevelsByText(t *testing.T) {
	s := find(t, examples["orders"].frame(1500, 1), Options{})
	other := table.NewFrame(&table.Schema{Columns: []table.Column{decimal("price", 2), levels("product", "b new a")}},
		[][]float64{{4.99, 4.99, 4.99, 1.99}, {0, 1, 2, 2}})
	for _, tally := range s.Tally(other) {
		want := Tally{Sentence: tally.Sentence, Columns: tally.Columns}
		if tally.Sentence == "product decides price" {
			want.Rows, want.Broken = 3, 1
		}
		if tally.Rows != want.Rows || tally.Broken != want.Broken {
			t.Errorf("%+v", tally)
		}
	}
}
