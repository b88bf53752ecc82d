// Package wording has the phrases that messages share.
package wording

import (
	"errors"
	"fmt"
	"io/fs"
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

// Quoted returns each of names in quotes.
func Quoted(names []string) []string {
	quoted := make([]string, len(names))
	for i, name := range names {
		quoted[i] = strconv.Quote(name)
	}
	return quoted
}

// ListAll quotes all of names.
func ListAll(names []string) string { return strings.Join(Quoted(names), ", ") }

// Join joins words, as in "a, b or c". Of more than most, the last word counts the rest.
func Join(words []string, conjunction string, most int) string {
	if len(words) > most {
		words = append(words[:most-1:most-1], fmt.Sprint(len(words)-most+1, " more"))
	}
	last := len(words) - 1
	if last < 1 {
		return strings.Join(words, "")
	}
	return strings.Join(words[:last], ", ") + " " + conjunction + " " + words[last]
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

// InFile puts a file's name before its error, once. It returns nil for nil.
func InFile(name string, err error) error {
	if failure, ok := errors.AsType[*fs.PathError](err); ok && failure.Path == name {
		err = failure.Err
	}
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", name, err)
}
