package infer

import (
	"slices"
	"strings"
	"time"

	"github.com/ebb-sampler/ebb/internal/lazy"
	"github.com/ebb-sampler/ebb/pkg/table"
	"github.com/ebb-sampler/ebb/pkg/table/internal/scalar"
)

// Of layouts that read the same cells, the stricter comes first, and is kept for
// output if every cell fits it.
var (
	dayLayouts = []string{
		"2006-01-02", "2006-1-2", "2006/01/02", "2006/1/2", "2006.01.02", "2006-01", "2006年01月02日", "2006年1月2日",
		"02/01/2006", "2/1/2006", "02/01/06", "2/1/06", "02-01-2006", "2-1-2006", "02.01.2006", "2.1.2006", "02.01.06",
		"01/02/2006", "1/2/2006", "01/02/06", "1/2/06", "01-02-2006", "1-2-2006",
		"02 Jan 2006", "2 Jan 2006", "02 January 2006", "2 January 2006", "02-Jan-2006", "2-Jan-2006", "02-Jan-06", "2-Jan-06",
		"Jan 02, 2006", "Jan 2, 2006", "January 2, 2006", "Jan 2 2006", "Mon, 02 Jan 2006", "02Jan2006",
		"2006.1.2", "2006/01", "01/2006", "Jan 2006", "January 2006", "Jan-2006", "2006年1月", "2006년 1월 2일", "2006. 1. 2.",
		"2.1.06", "02-01-06", "01-02-06", "2. 1. 2006", "02 Jan 06", "2 Jan 06", "02Jan06", "02/Jan/2006", "2006-Jan-02", "January 2 2006",
		"Mon, 2 Jan 2006", "Mon, Jan 2, 2006", "Mon Jan 02 2006", "Monday, January 2, 2006", "Monday, 2 January 2006",
	}
	clockLayouts = []string{"15:04:05", "15:04", "03:04:05 PM", "3:04:05 PM", "03:04 PM", "3:04 PM", "3:04PM", "3:04 pm", "3:04pm"}
	zoneLayouts  = []string{"", "-07:00", "Z07:00", "Z0700", "Z07", " -0700", " -07:00", " UTC", " GMT"}

	// wholeLayouts are not a day and then a clock with colons.
	wholeLayouts = []string{
		time.ANSIC, time.RubyDate, "Mon Jan _2 15:04:05 UTC 2006", "02/Jan/2006:15:04:05 -0700", "02Jan2006:15:04:05", "2006:01:02 15:04:05",
		"20060102T150405", "20060102T150405Z0700", "20060102_150405", "20060102 150405", "20060102 15:04:05", "20060102 15:04",
		"2006-01-02_15-04-05", "2006-01-02 15.04.05", "2006-01-02-15.04.05",
	}

	// dayAndClock cuts a cell into its day, a separator and its time.
	dayAndClock = lazy.Regexp(`^(.*?)(T|,? |^)(\d\d?:\d\d.*)$`)
)

// dateSpellings returns the ways in which a cell is a date, a time or both.
func dateSpellings(cell string) []spelling {
	cell, _ = plainDigits(cell)
	if len(cell) < 4 || len(cell) > 50 || !strings.ContainsAny(cell, "0123456789") {
		return nil
	}
	if whole := fitting(joinLayouts([]spelling{{}}, "", wholeLayouts), cell); whole != nil {
		return whole
	}
	match := dayAndClock().FindStringSubmatch(cell)
	if match == nil {
		return fitting(joinLayouts([]spelling{{}}, "", dayLayouts), cell)
	}
	days := []spelling{{}}
	if match[1] != "" {
		days = fitting(joinLayouts(days, "", dayLayouts), match[1])
	}
	return fitting(joinLayouts(joinLayouts(days, match[2], clockLayouts), "", zoneLayouts), cell)
}

func joinLayouts(starts []spelling, separator string, ends []string) []spelling {
	var all []spelling
	for _, start := range starts {
		for _, end := range ends {
			all = append(all, spelling{layout: start.layout + separator + end})
		}
	}
	return all
}

var dayFirst, monthFirst = lazy.Regexp(`^0?2[-/. ]*0?1`), lazy.Regexp(`^0?1[-/. ]*0?2`)

// breaksOrder reports whether a layout goes against "dmy" or "mdy".
func breaksOrder(layout, order string) bool {
	return order == "dmy" && monthFirst().MatchString(layout) || order == "mdy" && dayFirst().MatchString(layout)
}

func (s *spelling) readDate(cell string) (reading, bool) {
	if len(cell) == 7 && s.layout[0] == '0' && isDigits(s.layout) { // a number has lost its first zero
		cell = "0" + cell
	}
	t, err := time.Parse(s.layout, cell)
	ok := err == nil
	if ok {
		t = scalar.InCentury(t, s.layout, s.firstYear)
	} else {
		t, ok = s.inMainLayout(cell)
	}
	if !ok || s.recent && (!isRecent(t.Year()) || !isDigits(cell)) {
		return reading{}, false
	}
	r := reading{value: scalar.Seconds(t)}
	_, r.offset = t.Zone()
	if t.Nanosecond() != 0 { // time.Parse takes a fraction that the layout lacks
		fraction := cell[strings.LastIndexAny(cell, ".,")+1:]
		r.places = len(fraction) - len(strings.TrimLeft(fraction, "0123456789"))
	}
	return r, r.value >= scalar.FirstSecond && r.value <= scalar.LastSecond && max(r.offset, -r.offset) < scalar.SecondsInDay
}

// describeDates completes a column of dates from its cells.
func describeDates(c *table.Column, layout string, places int, cells *scalar.Vector, rows int) {
	const mostPlaces = 6 // that a float64 of seconds can hold
	c.Kind, c.Layout = table.Date, layout
	if places > 0 {
		c.Decimals = min(places, mostPlaces)
		c.Layout = strings.Replace(layout, "05", "05."+strings.Repeat("0", c.Decimals), 1)
		return
	}
	c.Tick = commonTick(c, cells, rows)
}

// commonTick returns the greatest of a day, an hour, a minute and a second that divides every cell.
func commonTick(c *table.Column, cells *scalar.Vector, rows int) int {
	ticks := []int64{scalar.SecondsInDay, 3600, 60, 1}
	for i := range rows {
		for v := cells.At(i); !scalar.IsBlank(v) && int64(c.Wall(v))%ticks[0] != 0; {
			ticks = ticks[1:]
		}
	}
	return int(ticks[0])
}

// HasZone reports whether the layout of a column of dates ends in a zone.
func HasZone(layout string) bool {
	return slices.ContainsFunc(zoneLayouts[1:], func(zone string) bool { return strings.HasSuffix(layout, zone) })
}
