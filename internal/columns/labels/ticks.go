package labels

import (
	"math"
	"strconv"

	"github.com/ebb-sampler/ebb/internal/portable"
	"github.com/ebb-sampler/ebb/pkg/table"
)

// A Tick is a value on an axis, and its label.
type Tick struct {
	Value float64
	Text  string
}

// Ticks returns round values of a column between two, with at most so many steps between them.
// No two have one label. What the labels all leave out, such as their day, is the context.
func Ticks(c *table.Column, low, high float64, steps int) (ticks []Tick, context string) {
	rough := max((high-low)/float64(steps), c.Step())
	if c.Kind == table.Date && max(-low, high) < lastSecond {
		return dateTicks(c, low, high, rough)
	}
	unit, name := 1.0, ""
	for _, u := range durationUnits {
		if c.Kind == table.Duration && (high-low >= 3*u.seconds || u.seconds == 1 || u.seconds == c.Step()) {
			unit, name = u.seconds, u.name
			break
		}
	}
	step := RoundStep(rough / unit)
	for _, v := range multiples(step, low/unit, high/unit) {
		ticks = append(ticks, Tick{v * unit, spell(v, step) + name})
	}
	return ticks, ""
}

var durationUnits = []struct {
	seconds float64
	name    string
}{{day, " d"}, {3600, " h"}, {60, " min"}, {1, " s"}}

// multiples returns those of a step between two values, as far as floats tell them apart.
func multiples(step, low, high float64) (values []float64) {
	for k := range 32 {
		v := float64((math.Ceil(low/step)+float64(k))*step) + 0
		if v <= high && (len(values) == 0 || v > values[len(values)-1]) {
			values = append(values, v)
		}
	}
	return values
}

// spell writes a multiple of a step. Steps of ten thousand and up are in thousands, millions or billions.
func spell(v, step float64) string {
	if v == 0 {
		return "0"
	}
	digits := min(int(math.Log10(math.Abs(v)/step)+1e-9)+2, 17)
	suffix := ""
	for _, s := range []string{"k", "M", "B"} {
		if math.Abs(v) < 1e12 && step >= 1e3 && (step >= 1e4 || suffix != "") {
			v, step, suffix = v/1e3, step/1e3, s
		}
	}
	if size := math.Abs(v); size >= 1e-4 && size < 1e12 {
		return strconv.FormatFloat(portable.Significant(v, digits), 'f', -1, 64) + suffix
	}
	return strconv.FormatFloat(v, 'g', digits, 64) + suffix
}

// RoundStep returns the least of 1, 2 and 5 times a power of ten that is rough or more.
func RoundStep(rough float64) float64 {
	for exponent := -307; exponent < 308; exponent++ {
		for _, digit := range [...]float64{1, 2, 5} {
			if step := digit * math.Pow10(exponent); step >= rough {
				return step
			}
		}
	}
	return rough
}
