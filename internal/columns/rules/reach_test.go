package rules

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/ebb-sampler/ebb/internal/lists"
	"github.com/ebb-sampler/ebb/internal/property"
	"github.com/ebb-sampler/ebb/pkg/table"
)

func TestAWideTableKeepsTheRulesOfColumnsWithinReach(t *testing.T) {
	const width = 700
	e, far := independent(width, 1), 650-reachOf(width)
	planted := map[int]table.Column{
		far: levels("town", "a b c d e f"), 650: levels("county", "x y z"),
		630: dates("first", 1), 640: dates("second", 1), 690: dates("third", 1),
	}
	for j, c := range planted {
		e.columns[j] = c
	}
	others := e.row
	e.row = func(r *rand.Rand) []float64 {
		x := others(r)
		x[far], x[630] = pick(r, 6), monday+pick(r, year)
		x[650], x[640] = math.Floor(x[far]/2), x[630]+1+pick(r, 9*day)
		x[690] = x[640] + 1 + pick(r, 9*day)
		return x
	}
	got := find(t, e.frame(150, 1), Options{}).Sentences()
	if !slices.Equal(got, []string{"town decides county", "first < second", "second < third"}) {
		t.Errorf("%q", got)
	}
}

func TestSelectionAgreesWithSorting(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		cells := rapid.SliceOf(rapid.SampledFrom([]float64{math.NaN(), math.Inf(-1), -1, 0, 0.5, 2, 3, 7})).Draw(t, "cells")
		p := rapid.Float64Range(0, 1).Draw(t, "p")
		if got, want := selectQuantile(cells, p), quantile(lists.SortedFilled(cells), p); got != want && !(isBlank(got) && isBlank(want)) {
			t.Fatal(got, want)
		}
	})
}

func TestRulesAreWordedAsTheyWereMade(t *testing.T) {
	parcels := example{
		columns: []table.Column{dates("posted", 1), dates("arrived", day), whole("days"), decimal("fee", 2), decimal("cover", 2), decimal("total", 2)},
		row: func(r *rand.Rand) []float64 {
			posted, days, fee, cover := monday+day*pick(r, 700), 1+pick(r, 9), cents(1+4*r.Float64()), cents(5+4*r.Float64())*math.Floor(r.Float64()+0.3)
			return []float64{posted + 8*hour + pick(r, 10*hour), posted + day*days, days, fee, cover, cents(fee + cover)}
		},
	}
	got := find(t, parcels.frame(1500, 1), Options{}).Sentences()
	inDays := slices.Contains(got, "days = (arrived - posted) / 86400, rounded up, with dates in seconds") ||
		slices.Contains(got, "arrived = posted + 86400 * days, rounded down, with dates in seconds")
	if !inDays || !slices.Contains(got, "total = fee + cover") {
		t.Errorf("%q", got)
	}
}

func TestAFlagThatIsMostlyBelowACountHasNoOrder(t *testing.T) {
	e := example{columns: []table.Column{whole("flag"), whole("count")}, row: func(r *rand.Rand) []float64 {
		flag := pick(r, 2)
		return []float64{flag, max(pick(r, 4), flag*min(1, pick(r, 40)))}
	}}
	if got := find(t, e.frame(3000, 1), Options{}).Sentences(); len(got) > 0 {
		t.Errorf("%q", got)
	}
}
