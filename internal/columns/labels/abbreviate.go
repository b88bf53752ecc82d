// Package labels words the axes of charts: round ticks for numbers and times, and
// short names that can still be told apart.
package labels

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/width"
)

const ellipsis = "…"

// Width returns the room that text takes, in Latin letters. An East Asian one takes two.
func Width(text string) (letters int) {
	for _, r := range text {
		letters++
		if kind := width.LookupRune(r).Kind(); kind == width.EastAsianWide || kind == width.EastAsianFullwidth {
			letters++
		}
	}
	return letters
}

// Clip cuts text to a [Width].
func Clip(text string, room int) string {
	if Width(text) <= room {
		return text
	}
	for at, r := range text {
		if room -= Width(string(r)); room < 1 {
			return text[:at] + ellipsis
		}
	}
	return text
}

// Abbreviate cuts texts to a [Width] of 8 or more, and keeps the parts in which they differ.
func Abbreviate(texts []string, room int) []string {
	long := slices.DeleteFunc(slices.Clone(texts), func(text string) bool { return Width(text) <= room })
	slices.Sort(long)
	if len(long) == 0 {
		return texts
	}
	common := commonStart(long, room)
	short, taken := slices.Clone(texts), map[string]bool{}
	for _, text := range texts {
		taken[text] = true
	}
	for i, text := range texts {
		if k, isLong := slices.BinarySearch(long, text); isLong {
			own := 0
			for _, other := range long[max(k-1, 0):min(k+2, len(long))] {
				if other != text {
					own = max(own, parting(text, other))
				}
			}
			cut := shorten(text, min(common, own), own, room)
			short[i] = cut
			for n := 2; taken[short[i]]; n++ {
				mark := fmt.Sprintf(" #%d", n)
				short[i] = Clip(cut, room-len(mark)) + mark
			}
			taken[short[i]] = true
		}
	}
	return short
}

// commonStart returns the bytes that sorted texts all start with, less the last words that there is room for.
func commonStart(texts []string, room int) (common int) {
	first, last := texts[0], texts[len(texts)-1]
	if first == last {
		return 0
	}
	common = parting(first, last)
	for at := common - 1; at > 0; at-- {
		if strings.ContainsRune(" _-./", rune(first[at-1])) && !slices.ContainsFunc(texts, func(text string) bool { return Width(text[at:]) >= room }) {
			common = at
		}
	}
	return common
}

// parting returns where two texts first differ, or the start of that word if it is near.
func parting(a, b string) (word int) {
	const near = 6
	last, since := 0, 0
	for at, r := range a {
		if last = at; !strings.HasPrefix(b[min(at, len(b)):], string(r)) {
			break
		}
		if since++; !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != unicode.ReplacementChar && at+len(string(r)) < len(a) {
			word, since = at+len(string(r)), 0
		}
	}
	if since > near {
		return last
	}
	return word
}

// shorten drops the common start of a text, and shows what follows own, where it parts from the most alike.
func shorten(text string, common, own, room int) string {
	const telling = 8 // letters from there on
	fits := func(from int) bool { return Width(text[from:own])+min(Width(text[own:])+1, telling) < room }
	switch {
	case own == 0 || common < telling && fits(0):
		return Clip(text, room)
	case common > 0 && fits(common):
		return ellipsis + Clip(text[common:], room-1)
	}
	head := Clip(text[common:], max(room/3, room-Width(text[own:])))
	return head + Clip(text[own:], room-Width(head))
}
