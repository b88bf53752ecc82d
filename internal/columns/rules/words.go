package rules

import (
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/ebb-sampler/ebb/internal/wording"
	"github.com/ebb-sampler/ebb/pkg/table"
)

// plainName matches a name that a rule can have without quotes.
var plainName = regexp.MustCompile(`^[\pL_][\pL\pN_.]*$`)

// spellName quotes a name if it could be misread.
func spellName(name string) string {
	if plainName.MatchString(name) {
		return name
	}
	return strconv.Quote(name)
}

func spellNames(columns []table.Column, named []int) []string {
	names := make([]string, len(named))
	for k, j := range named {
		names[k] = spellName(columns[j].Name)
	}
	return names
}

func spellCell(c *table.Column, v float64) string {
	text := c.Format(v)
	if c.HasLevels() && (text == "blank" || strings.ContainsAny(text, " ,\"") || !strconv.CanBackquote(text)) {
		return strconv.Quote(text)
	}
	return text
}

func spellNumber(v float64) string { return strconv.FormatFloat(v, 'f', -1, 64) }

// spellDuration spells seconds in the largest unit that divides them.
func spellDuration(seconds float64) string {
	count, unit := seconds, "second"
	for _, u := range []struct {
		name    string
		seconds float64
	}{{"minute", minute}, {"hour", hour}, {"day", day}} {
		if math.Mod(seconds, u.seconds) == 0 {
			count, unit = seconds/u.seconds, u.name
		}
	}
	if years := math.Round(seconds / julianYear); years > 0 && (seconds == years*year || seconds == math.Floor(years*julianYear/day)*day) {
		count, unit = years, "year"
	}
	if count != 1 {
		unit += "s"
	}
	return spellNumber(count) + " " + unit
}

// spellRange joins two amounts, and names their unit once if it is the same.
func spellRange(from, to string) string {
	number, unit, _ := strings.Cut(from, " ")
	if number == "0" || strings.HasPrefix(to[strings.Index(to, " ")+1:], unit) {
		from = number
	}
	return from + " to " + to
}

// spellList joins words, as in "a, b or c". It cuts a long list short.
func spellList(words []string, conjunction string) string { return wording.Join(words, conjunction, 6) }
