package labels

import (
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/ebb-sampler/ebb/internal/property"
	"github.com/ebb-sampler/ebb/pkg/table"
)

func TestAbbreviationsKeepWhatDiffers(t *testing.T) {
	for texts, want := range map[string]string{
		"June|July": "June|July",
		"customer_segment_north|customer_segment_south|none":                  "…segment_north|…segment_south|none",
		"Handlers and cleaners|Machine operators and inspectors":              "Handlers and cl…|Machine operato…",
		"survey_housing_costs_part_1|survey_housing_costs_part_2|survey_wage": "…costs_part_1|…costs_part_2|survey_wage",
		"東京都千代田区丸の内一丁目|東京都千代田区丸の内二丁目|大阪府大阪市北区梅田三丁目":                           "東京都千…一丁目|東京都千…二丁目|大阪府大阪市北…",
	} {
		if got := strings.Join(Abbreviate(strings.Split(texts, "|"), 16), "|"); got != want {
			t.Errorf("%s gives %s", texts, got)
		}
	}
}

func TestAbbreviationsFitAndDiffer(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		texts := rapid.SliceOfDistinct(rapid.StringMatching(`(a_long_start_|長い長い始まり)?(ab|_|語|b){0,14}`), rapid.ID).Draw(t, "texts")
		room := rapid.IntRange(8, 30).Draw(t, "room")
		short := Abbreviate(texts, room)
		for i, text := range short {
			if Width(text) > room || slices.Index(short, text) != i {
				t.Fatalf("%q", short)
			}
		}
	})
}

var stamp = &table.Column{Kind: table.Date, Layout: time.DateTime, Tick: 1}

func TestTicks(t *testing.T) {
	const march = 1709596800 // the 5th, in 2024
	for _, c := range []struct {
		column    *table.Column
		low, high float64
		want      string
	}{
		{stamp, march + 8*3600, march + 17*3600, "09:00|12:00|15:00|2024-03-05"},
		{stamp, march - 600, march + day + 600, "00:00|12:00|24:00|2024-03-05"},
		{stamp, march + 1, march + 1.9*day, "Mar 5 12:00|Mar 6 00:00|Mar 6 12:00|2024"},
		{stamp, march, march + 330*day, "Apr 2024|Jul 2024|Oct 2024|Jan 2025|"},
		{stamp, 0, march, "1980|2000|2020|"},
		{&table.Column{Kind: table.Date, Layout: time.RFC3339, Tick: 1, Offset: 9 * 3600}, march, march + 7200, "09:00|09:30|10:00|10:30|11:00|2024-03-05"},
		{&table.Column{Kind: table.Duration, Tick: 1}, 0, 4 * 3600, "0 h|1 h|2 h|3 h|4 h|"},
		{&table.Column{Kind: table.Integer}, 0, 180000, "0|50k|100k|150k|"},
		{&table.Column{Kind: table.Real, Decimals: 4}, 1234567.1, 1234567.45, "1234567.1|1234567.2|1234567.3|1234567.4|"},
	} {
		ticks, got := Ticks(c.column, c.low, c.high, 4)
		for _, tick := range slices.Backward(ticks) {
			got = tick.Text + "|" + got
		}
		if got != c.want {
			t.Errorf("got %s, want %s", got, c.want)
		}
	}
}

func TestNoTwoTicksHaveOneLabel(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		c := rapid.SampledFrom([]*table.Column{stamp, {Kind: table.Date, Layout: time.DateTime, Decimals: 3}, {Kind: table.Duration, Tick: 1}, {Kind: table.Real, Decimals: table.AllDecimals}}).Draw(t, "column")
		low := float64(rapid.IntRange(-2e9, 4e9).Draw(t, "low"))
		high := low + math.Pow(10, float64(rapid.IntRange(-20, 100).Draw(t, "size"))/10)
		ticks, _ := Ticks(c, low, high, 5)
		for i, tick := range ticks {
			if len(ticks) > 7 || tick.Value < low-1e-3 || tick.Value > high+1e-3 || slices.IndexFunc(ticks, func(o Tick) bool { return o.Text == tick.Text }) != i {
				t.Fatalf("%v", ticks)
			}
		}
	})
}
