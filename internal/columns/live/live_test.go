package live

import (
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/ebb-sampler/ebb/pkg/table"
)

func date(name string) table.Column {
	return table.Column{Name: name, Kind: table.Date, Layout: time.DateTime, Tick: 1}
}

func TestEventsComeWhenTheyAreDue(t *testing.T) {
	schema := &table.Schema{Columns: []table.Column{date("at"), date("shipped"), date("joined")}}
	periods := func(yield func(Period, error) bool) {
		for yield(Period{table.NewFrame(schema, [][]float64{{100, 190, 130}, {105, 195, 135}, {0, 0, 90}}), []int32{0, 0, 1}}, nil) {
		}
	}
	for _, c := range []struct {
		rate       float64
		at, joined []float64 // in seconds from now
	}{
		{0, []float64{0, 30, 90, 120}, []float64{-100, -10, -100, 20}},
		{0.5, []float64{0, 2, 4, 6}, []float64{-100, -38, -100, -94}},
	} {
		synctest.Test(t, func(t *testing.T) {
			began := time.Now()
			now := float64(began.Unix())
			var at, joined []float64
			for f, err := range (Clock{Unit: 1, Constant: []int{2}, Rate: c.rate}).Events(t.Context(), periods) {
				if err != nil || f.Rows != 1 || f.At(0, 0)-now != time.Since(began).Seconds() || f.At(0, 1) != f.At(0, 0)+5 {
					t.Fatalf("after %v: %v, %v", time.Since(began), f.AppendRows(nil), err)
				}
				if at, joined = append(at, f.At(0, 0)-now), append(joined, f.At(0, 2)-now); len(at) == len(c.at) {
					break
				}
			}
			if !slices.Equal(at, c.at) || !slices.Equal(joined, c.joined) {
				t.Errorf("at rate %g: times %v and %v, want %v and %v", c.rate, at, joined, c.at, c.joined)
			}
		})
	}
}

func TestTheClockFindsItsColumn(t *testing.T) {
	day, number := date("day"), table.Column{Name: "ms", Kind: table.Integer}
	day.Tick = 86400
	span := func(int) (float64, float64) { return 1.6e12, 1.7e12 }
	for _, c := range []struct {
		columns []table.Column
		name    string
		column  int
		unit    float64
	}{
		{[]table.Column{date("born"), day, date("at")}, "", 2, 1},
		{[]table.Column{day, date("at")}, "day", 0, 1},
		{[]table.Column{date("born"), number}, "", 1, 1000},
		{[]table.Column{{Name: "word", Kind: table.Category}}, "", -1, 0},
	} {
		clock := Clock{Column: -1}
		err := clock.Set(&table.Schema{Columns: c.columns}, span, c.name)
		if clock.Column != c.column || clock.Unit != c.unit || (err != nil) != (c.column < 0) {
			t.Errorf("%v: got %+v and %v", c, clock, err)
		}
	}
}
