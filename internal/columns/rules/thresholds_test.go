package rules

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/ebb-sampler/ebb/pkg/table"
)

func TestAThresholdIsTheRoundestValueInItsGap(t *testing.T) {
	price, born, at := decimal("price", 2), dates("born", day), dates("at", 1)
	for _, c := range []struct {
		column            *table.Column
		under, over, want float64
	}{
		{&price, 247.13, 251.08, 250},
		{&price, 19.99, 20, 20},
		{&price, 20, 20.37, 20.01},
		{&price, -0.62, 0.18, 0},
		{&price, -18.61, -18.44, -18.5},
		{&born, monday - 5*day, monday + 3*day, monday - 2*day}, // 1 January
		{&at, monday + 9*hour - 700, monday + 9*hour + 55, monday + 9*hour},
	} {
		if got := cutBetween(c.column, c.under, c.over); got != c.want {
			t.Errorf("between %v and %v: got %v, want %v", c.under, c.over, got, c.want)
		}
	}
}

func TestABandOfTooFewSubjectsIsNotStored(t *testing.T) {
	row := 0
	fees := example{
		columns: []table.Column{decimal("amount", 2), whole("fee")},
		row: func(r *rand.Rand) []float64 {
			if row++; row <= 3 {
				return []float64{9000 + pick(r, 100), 77}
			}
			amount := pick(r, 100000) / 100
			return []float64{amount, min(1, math.Floor(amount/400))}
		},
	}
	for _, e := range find(t, fees.frame(1000, 1), Options{}).Rules {
		if e.Thresholds != nil && slices.Contains(e.Thresholds.Cells, 77) {
			t.Error(e.rule.sentence())
		}
	}
}

func TestBandsSkipAColumnWithBlanks(t *testing.T) {
	members := example{
		columns: []table.Column{decimal("spend", 2), whole("points"), levels("tier", "basic gold")},
		row: func(r *rand.Rand) []float64 {
			spend := pick(r, 100000) / 100
			x := []float64{spend, math.Floor(spend / 25), min(1, math.Floor(spend/500))}
			if r.IntN(5) == 0 {
				x[1] = math.NaN()
			}
			return x
		},
	}
	f := members.frame(1500, 1)
	s := find(t, f, Options{})
	for seed := range uint64(50) {
		if x := mustDraw(t, s, f, map[int]float64{1: math.NaN()}, seed); (x[0] >= 500) != (x[2] == 1) {
			t.Fatal(x, s.Sentences())
		}
	}
}
