package rules

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/ebb-sampler/ebb/pkg/table"
)

func TestACountOfDaysStoresNoRealDate(t *testing.T) {
	visits := example{
		columns: []table.Column{dates("seen", day), whole("days_since")},
		row: func(r *rand.Rand) []float64 {
			days := 30 + pick(r, 5000)
			return []float64{monday - day*days, days}
		},
	}
	if l := find(t, visits.frame(200, 1), Options{}).Rules[0].Ladder; l == nil || l.Cell != 0 || l.Origin != monday {
		t.Errorf("%+v", l)
	}
}

func TestAFiscalYearBeginsOnItsDay(t *testing.T) {
	fiscal := func(v float64) float64 { // from 6 April
		year, month, _ := civil(v - 5*day).Date()
		if month < time.April {
			year--
		}
		return float64(year)
	}
	sales := example{
		columns: []table.Column{dates("sold", day), whole("fiscal")},
		row: func(r *rand.Rand) []float64 {
			sold := monday + day*pick(r, 2500)
			return []float64{sold, fiscal(sold)}
		},
	}
	f := sales.frame(5000, 1)
	s := find(t, f, Options{})
	if !slices.Contains(s.Sentences(), "fiscal goes up by 1 for every year in sold") {
		t.Fatal(s.Sentences())
	}
	for sold := float64(monday); sold < monday+40*year; sold += day {
		if got := s.Rules[0].Ladder.cellAt(sold); got != fiscal(sold) {
			t.Fatal(civil(sold), got)
		}
	}
}
