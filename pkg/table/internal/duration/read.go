package duration

import (
	"math"
	"strconv"
	"strings"

	"github.com/ebb-sampler/ebb/pkg/table/internal/scalar"
)

// Read returns the seconds in a cell, and their decimal places up to [MaxDecimals].
func (l *Layout) Read(cell string) (seconds float64, places int, ok bool) {
	cell, negative := strings.CutPrefix(cell, "-")
	if negative && l.Text == Pandas {
		cell = strings.Replace(cell, " +", " ", 1)
	}
	var days, micro int64
	counts := 0
	for i, p := range l.parts {
		if p.unit == 0 {
			if cell, ok = strings.CutPrefix(cell, p.many); !ok && cell != "" {
				return 0, 0, false
			}
			continue
		}
		count, decimals, rest, found := p.read(cell, counts > 0 && l.parts[i-1].many == ":")
		if p.optional && p.many == ":" && strings.Count(cell, ":") < 2 {
			found = false // the count is of the next part
		}
		switch {
		case !found && p.optional:
			continue
		case !found, counts > 0 && p.padded && count >= 1e6*min(60, scalar.SecondsInDay/p.unit):
			return 0, 0, false
		case p.unit == scalar.SecondsInDay && negative && l.borrowsDays():
			days, negative = count*p.unit, false
		default:
			micro += count * p.unit
		}
		cell, places, counts = rest, decimals, counts+1
	}
	if micro -= days; negative {
		micro = -micro
	}
	seconds = float64(micro) / 1e6
	return seconds, places, cell == "" && counts > 0 && math.Abs(seconds) <= Longest
}

// read takes the part from the start of a cell. The count is in millionths.
func (p part) read(cell string, afterColon bool) (count int64, places int, rest string, ok bool) {
	whole, rest := cutDigits(cell)
	n, err := strconv.ParseInt(whole, 10, 64)
	if err != nil || n > Longest/p.unit || p.padded && len(whole) < 2 || afterColon && (len(whole) != 2 || n >= 60) {
		return 0, 0, "", false
	}
	count = 1e6 * n
	if p.unit == 1 && len(rest) > 1 && (rest[0] == '.' || rest[0] == ',') {
		var fraction string
		if fraction, rest = cutDigits(rest[1:]); fraction == "" {
			return 0, 0, "", false
		}
		places = min(len(fraction), MaxDecimals)
		n, _ = strconv.ParseInt(fraction[:places], 10, 64)
		count += n * int64(scalar.PowersOfTen[MaxDecimals-places])
	}
	for _, after := range [...]string{p.many, p.one} {
		if more, found := strings.CutPrefix(rest, after); found {
			return count, places, more, true
		}
		if rest == strings.TrimRight(after, joiners) {
			return count, places, "", true
		}
	}
	return 0, 0, "", false
}

func cutDigits(text string) (digits, rest string) {
	i := 0
	for i < len(text) && text[i]-'0' <= 9 {
		i++
	}
	return text[:i], text[i:]
}
