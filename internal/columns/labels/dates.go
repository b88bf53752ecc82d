package labels

import (
	"math"
	"slices"
	"strings"
	"time"

	"github.com/ebb-sampler/ebb/pkg/table"
)

const (
	day        = 86400
	month      = 30.5 * day
	lastSecond = 253402300800 // of the year 9999
)

// clockSteps are the round numbers of seconds under a month.
var clockSteps = []float64{1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 2 * 3600, 3 * 3600, 6 * 3600, 12 * 3600, day, 2 * day, 4 * day, 7 * day, 14 * day}

// dateTicks returns round times on the column's wall clock, a rough number of seconds apart or more.
func dateTicks(c *table.Column, low, high, rough float64) (ticks []Tick, context string) {
	low, high = c.Wall(low), c.Wall(high)
	k, _ := slices.BinarySearch(clockSteps, rough)
	var walls []float64
	layout, step := "", month
	switch {
	case k == len(clockSteps):
		walls, layout = monthStarts(low, high, rough/month)
	case rough <= 0.5:
		step, layout = RoundStep(max(rough, 1e-6)), "15:04:05.999999"
	default:
		step, layout = clockSteps[k], time.TimeOnly
	}
	if k < len(clockSteps) {
		walls = multiples(step, low, high)
	}
	if len(walls) == 0 {
		return nil, ""
	}
	first, last := clock(walls[0]), clock(walls[len(walls)-1])
	if step >= 60 && step < day {
		layout = "15:04"
	}
	switch oneDay := !last.After(first.Truncate(24 * time.Hour).Add(24 * time.Hour)); {
	case step == month:
	case step >= day:
		layout, context = "Jan 2", years(first, last)
	case oneDay || !c.HasDay() && strings.Contains(c.Layout, ":"):
		context = first.Format(time.DateOnly)
	default:
		layout, context = "Jan 2 "+layout, years(first, last)
	}
	for _, wall := range walls {
		text := clock(wall).Format(layout)
		if len(ticks) > 0 && text == ticks[0].Text { // the next midnight
			text = "24:00"
		}
		ticks = append(ticks, Tick{c.FromWall(wall), text})
	}
	if c.Layout != "" && !c.HasDay() {
		context = ""
	}
	return ticks, context
}

func clock(wall float64) time.Time { return time.UnixMicro(int64(math.Round(wall * 1e6))).UTC() }

func years(first, last time.Time) string {
	if first.Year() == last.Year() {
		return first.Format("2006")
	}
	return first.Format("2006") + " to " + last.Format("2006")
}

// monthStarts returns the starts of round months or years, and their layout.
func monthStarts(low, high, rough float64) (walls []float64, layout string) {
	steps, layout := []float64{1, 2, 3, 6}, "Jan 2006"
	k, _ := slices.BinarySearch(steps, rough)
	if k == len(steps) {
		steps, layout = append(steps, 12*RoundStep(max(rough/12, 1))), "2006"
	}
	count := func(t time.Time) float64 { return float64(12*t.Year() + int(t.Month()) - 1) }
	for _, months := range multiples(steps[k], count(clock(low-1))+1, count(clock(high))) {
		walls = append(walls, float64(time.Date(0, time.Month(months+1), 1, 0, 0, 0, 0, time.UTC).Unix()))
	}
	return walls, layout
}

// InCalendarOrder sorts names, if they are all those of months or of weekdays in English.
func InCalendarOrder[T any](items []T, name func(T) string) {
	for _, names := range []string{
		"january february march april may june july august september october november december",
		"monday tuesday wednesday thursday friday saturday sunday",
	} {
		place := func(item T) int {
			return slices.IndexFunc(strings.Fields(names), func(whole string) bool {
				return len(name(item)) >= 3 && strings.HasPrefix(whole, strings.ToLower(name(item)))
			})
		}
		if !slices.ContainsFunc(items, func(item T) bool { return place(item) < 0 }) {
			slices.SortStableFunc(items, func(a, b T) int { return place(a) - place(b) })
			return
		}
	}
}
