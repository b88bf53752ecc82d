// Package wording has the phrases that messages about tables share.
package wording

import (
	"fmt"
	"strconv"
	"strings"
)

// Clip shortens a user's text for a message.
func Clip(text string) string {
	const most = 60
	if len(text) <= most {
		return text
	}
	return strings.ToValidUTF8(text[:most], "") + "…"
}

// ListSome quotes the first few of names.
func ListSome(names []string, most int) string {
	var quoted []string
	for _, name := range names[:min(most, len(names))] {
		quoted = append(quoted, strconv.Quote(Clip(name)))
	}
	if len(names) > most {
		quoted = append(quoted, fmt.Sprintf("and %d more", len(names)-most))
	}
	return strings.Join(quoted, ", ")
}

// Count returns "1 cell" or "2 cells".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}

// Note formats a note and hands it to tell, which may be nil.
func Note(tell func(string), format string, args ...any) {
	if tell != nil {
		tell(fmt.Sprintf(format, args...))
	}
}

// PositionName is the name of column j, counted from 0, if it came without one.
func PositionName(j int) string { return "c" + strconv.Itoa(j+1) }

// Printable puts text on one line, with nothing in it that a terminal would obey.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		if r < ' ' || 0x7f <= r && r < 0xa0 {
			return ' '
		}
		return r
	}, strings.ReplaceAll(strings.TrimSpace(text), "\n", "; "))
}
