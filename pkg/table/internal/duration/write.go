package duration

import (
	"bytes"
	"math"
	"strconv"

	"github.com/ebb-sampler/ebb/pkg/table/internal/scalar"
)

// Longest is the greatest size of a duration, in seconds: that of the years 1 to 9999.
const Longest = scalar.LastSecond - scalar.FirstSecond

// MaxDecimals is the most decimal places that seconds have.
const MaxDecimals = 6

// Append appends a number of seconds, to at most [MaxDecimals] places.
func (l *Layout) Append(b []byte, seconds float64, decimals int) []byte {
	scale := int64(scalar.PowersOfTen[decimals])
	step := int64(l.Unit()) * scale
	if l.Unit() == 1 {
		step = 1
	}
	rest := step * int64(math.RoundToEven(max(-Longest, min(seconds, Longest))*float64(scale)/float64(step)))
	parts := l.parts
	if rest < 0 {
		b, rest = append(b, '-'), -rest
		if l.borrowsDays() {
			day := scalar.SecondsInDay * scale
			days := (rest + day - 1) / day
			b, rest, parts = parts[0].append(b, days, 1), days*day-rest, parts[1:]
			if l.Text == Pandas {
				b = append(b, '+')
			}
		}
	}
	written := false
	for i, p := range parts {
		if p.unit == 0 {
			b = append(b, p.many...)
			continue
		}
		count, shown := rest/(p.unit*scale), int64(1)
		if p.unit == 1 {
			count, shown = rest, scale
		}
		rest %= p.unit * scale
		if p.optional && count == 0 && (written || i < len(parts)-1) {
			continue
		}
		p.padded = p.padded || written && b[len(b)-1] == ':'
		b, written = p.append(b, count, shown), true
	}
	return bytes.TrimRight(b, joiners)
}

// append appends count/scale of the part's unit.
func (p part) append(b []byte, count, scale int64) []byte {
	if p.padded && count/scale < 10 {
		b = append(b, '0')
	}
	b = strconv.AppendInt(b, count/scale, 10)
	if point := len(b); scale > 1 {
		b = strconv.AppendInt(b, scale+count%scale, 10) // its leading 1 makes room for the point
		b[point] = '.'
	}
	if count == scale {
		return append(b, p.one...)
	}
	return append(b, p.many...)
}
