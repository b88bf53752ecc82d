package typed

import (
	"math"
	"strconv"
	"time"

	"github.com/ebb-sampler/ebb/pkg/table"
	"github.com/ebb-sampler/ebb/pkg/table/internal/scalar"
)

// Layouts of the text that inference gets for a time.
const (
	ClockLayout  = "15:04:05.999999999"
	MomentLayout = time.DateOnly + " " + ClockLayout
)

// A Counter moves times between text, cells and the integers in which a file
// counts them: units since 1970, since midnight, or of a duration.
type Counter struct {
	// Zone is the name of the zone, if it has a name and is not UTC.
	Zone string

	unit                   time.Duration
	perSecond, secondsEach int64
	layout                 string // empty for a duration
	location               *time.Location
}

// NewCounter returns the counter of times without a zone, or of durations if the layout is empty.
func NewCounter(unit time.Duration, layout string) Counter {
	return Counter{
		unit: unit, perSecond: max(1, int64(time.Second/unit)), secondsEach: max(1, int64(unit/time.Second)),
		layout: layout, location: time.UTC,
	}
}

// NewMoments returns the counter of moments in a zone that is named as by [Zone].
// A zone that is not known here is taken for UTC, which moves no moment.
func NewMoments(unit time.Duration, zone string) Counter {
	if zone == "" {
		return NewCounter(unit, MomentLayout)
	}
	c := NewCounter(unit, MomentLayout+"Z07:00")
	if fixed, err := time.ParseInLocation("-07:00", zone, time.UTC); err == nil {
		c.location = fixed.Location()
	} else if named, err := time.LoadLocation(zone); err == nil && named != time.Local && named != time.UTC {
		c.location, c.Zone = named, zone
	}
	return c
}

// AppendText appends the text of a count.
func (c Counter) AppendText(b []byte, n int64) []byte {
	t := time.Unix(n/c.perSecond*c.secondsEach, n%c.perSecond*int64(c.unit)).UTC()
	if c.layout == "" {
		return appendDuration(b, t)
	}
	local := t.In(c.location)
	if _, offset := local.Zone(); offset%60 != 0 { // local mean time, whose seconds the layout would lose
		local = t
	}
	return local.AppendFormat(b, c.layout)
}

// appendDuration spells the time since 1970 as pandas does: -1 days +23:59:00 for a minute before.
func appendDuration(b []byte, end time.Time) []byte {
	days := end.Truncate(24*time.Hour).Unix() / scalar.SecondsInDay
	b = append(strconv.AppendInt(b, days, 10), " days "...)
	if days < 0 {
		b = append(b, '+')
	}
	return end.AppendFormat(b, ClockLayout)
}

// Count returns the count for a cell.
func (c Counter) Count(column *table.Column, v float64) int64 {
	t := column.Time(v)
	return int64(math.Floor(float64(t.Unix())/float64(c.secondsEach)))*c.perSecond + int64(t.Nanosecond())/int64(c.unit)
}
