// Package duration reads and writes lengths of time as tables spell them:
// 47:12, 43:31:20, 1 days 02:03:04, PT1H30M or 1h 30m.
package duration

import (
	"regexp"
	"strings"
)

// The layouts that other packages name. In a layout, %d, %h, %m and %s are days,
// hours, minutes and seconds, and a capital asks for two digits. A part in square
// brackets is left out where it is zero, and (s) is a plural.
const (
	Pandas         = "%d days %H:%M:%S"
	MinutesSeconds = "%m:%S"
	python         = "[%d day(s), ]%h:%M:%S"
)

// Layouts has every layout. Of those that read the same cells, the stricter comes first.
var Layouts = parseAll(
	"%M:%S", MinutesSeconds, "%H:%M", "%h:%M", "%H:%M:%S", "%h:%M:%S", "[%h:]%M:%S", "[%h:]%m:%S",
	Pandas, "[%d day(s) ]%H:%M:%S", python, "[%d.]%H:%M:%S", "%d:%H:%M:%S", "%d %H:%M:%S", "%dd %H:%M:%S",
	"P%dDT%hH%mM%sS", "PT[%hH][%mM][%sS]", "P[%dD]T[%hH][%mM][%sS]",
	"%hh%M", "%hh %Mm", "%hh %mm", "%mm %ss", "%hh %mm %ss", "%dd %hh %mm", "%dd %hh %mm %ss", "[%hh][%mm]%ss",
	"[%hh][%mm][%ss]", "[%dd][%hh][%mm][%ss]", "[%hh ][%mm ][%ss]", "[%dd ][%hh ][%mm ][%ss]",
	"[%hh ][%mmin ][%ss]", "[%h h ][%m min ][%s s]", "[%h hr ][%m min ][%s sec]", "[%h hr(s) ][%m min(s) ][%s sec(s)]",
	"[%h hour(s) ][%m min(s) ][%s sec(s)]", "[%h hour(s) ][%m minute(s) ][%s second(s)]",
	"[%d day(s) ][%h hour(s) ][%m min(s)]", "[%d day(s) ][%h hour(s) ][%m minute(s) ][%s second(s)]",
	"[%d day(s), ][%h hour(s), ][%m minute(s), ][%s second(s)]",
)

// A Layout is one way to spell durations.
type Layout struct {
	Text  string
	parts []part
}

// A part is a count of some unit with the text after it, or text alone.
type part struct {
	unit      int64 // seconds; 0 for text alone
	padded    bool
	optional  bool
	one, many string // follow a count of 1, and any other
}

var (
	partPattern = regexp.MustCompile(`(\[)?%(.)([^%\[\]]*)\]?|[PT]+`)
	units       = map[string]int64{"d": 86400, "h": 3600, "m": 60, "s": 1}
	byText      = map[string]*Layout{}
)

func parseAll(texts ...string) []*Layout {
	var all []*Layout
	for _, text := range texts {
		l := &Layout{Text: text}
		for _, match := range partPattern.FindAllStringSubmatch(text, -1) {
			letter, after := strings.ToLower(match[2]), match[3]
			if letter == "" {
				after = match[0]
			}
			l.parts = append(l.parts, part{
				unit: units[letter], padded: letter != match[2], optional: match[1] != "",
				one: strings.Replace(after, "(s)", "", 1), many: strings.Replace(after, "(s)", "s", 1),
			})
		}
		all, byText[text] = append(all, l), l
	}
	return all
}

// Find returns the layout with a text, or nil. The empty text stands for [Pandas].
func Find(text string) *Layout {
	if text == "" {
		text = Pandas
	}
	return byText[text]
}

// Unit returns the seconds in the layout's last part.
func (l *Layout) Unit() int { return int(l.parts[len(l.parts)-1].unit) }

// borrowsDays reports whether only the days of a negative duration are negative,
// so that an hour less than zero is -1 day, 23:00:00.
func (l *Layout) borrowsDays() bool { return l.Text == Pandas || l.Text == python }

// joiners stand between parts, and are left out at the end of a cell.
const joiners = ", T"
