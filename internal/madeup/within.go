package madeup

import (
	"bytes"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A tagging is how a style of words spells a value that would be too long: as much of it as fits,
// and then its number. No value that fits by itself looks like that, so none repeats.
type tagging struct {
	before, mark, after string
	short               string // the pattern of a look with no room for a number
}

var taggings = map[Style]tagging{
	Name: {mark: " ", short: "@?"}, Text: {mark: " ", short: "@?"}, Street: {mark: " #", short: "%?"}, Username: {short: "??"},
	Email: {after: "@example.com", short: "??"}, Host: {after: ".example.com", short: "??"}, URL: {before: "https://example.com/", short: "??"},
}

// digits returns how many of a number fit in a length.
func (t tagging) digits(length int) int { return length - len(t.before+t.mark+t.after) - 1 }

// Within returns a look whose values have at most so many characters, or any number if that is 0.
// If it is unique, different cells below its [Look.Distinct] have different values.
func (l Look) Within(length int, unique, numeric bool) Look {
	if l.Length > 0 && (length == 0 || l.Length < length) {
		length = l.Length
	}
	switch unique = unique || l.Unique; {
	case length == 0 && (!unique || l.Style == ""):
		return l
	case l.Style == "" && numeric:
		l = Look{Style: Key, Shape: "%#######"}
	case l.Style == "":
		l = Look{Style: Key, Shape: "fake-######"}
	case unique && l.Style == Postcode:
		l.Style = Key
	case unique && (l.Style == FirstName || l.Style == LastName):
		shape := map[Style]string{FirstName: "g-f", LastName: "f-g"}[l.Style]
		if l.Shape == "A" {
			shape = strings.ToUpper(shape)
		}
		l.Style, l.Shape = Name, shape
	}
	if length == 0 {
		return l
	}
	l.Length, l.Unique = length, unique
	if _, isWords := taggings[l.Style]; isWords || l.Style == FirstName || l.Style == LastName {
		return l.wordsWithin()
	}
	return l.codeWithin()
}

func (l Look) wordsWithin() Look {
	const wordLength, leastDigits = 8, 9 // which count all the people of a language a hundred times
	if most := max(1, l.Length/wordLength); l.Style == Text && (text{}).words(l) > most {
		l.Shape = strconv.Itoa(most) + strings.TrimLeft(l.Shape, digits)
	}
	t := taggings[l.Style]
	if !l.isTagged() || t.digits(l.Length) >= leastDigits {
		return l
	}
	room := l.Length - len(t.before+t.after)
	if room < 3 {
		t, room = tagging{short: t.short}, l.Length
	}
	shape := literal(t.before) + t.short[:1] + strings.Repeat(t.short[1:], room-1) + literal(t.after)
	return Look{Style: Key, Shape: shape, Length: l.Length, Unique: l.Unique}
}

// isTagged reports whether a value that is too long gets its number, or is just cut.
func (l Look) isTagged() bool {
	_, isWords := taggings[l.Style]
	return isWords && l.Length > 0 && (l.Unique || l.Style != Name && l.Style != Text && l.Style != Street)
}

// codeWithin takes punctuation and then characters from a code until it fits.
func (l Look) codeWithin() Look {
	if l.Distinct() == 0 && (l.Style == Phone || l.Style == Card || l.Style == IBAN) {
		l.Shape = strings.Map(func(r rune) rune {
			if strings.ContainsRune(" ()-./", r) {
				return -1
			}
			return r
		}, l.Shape)
	}
	if l.Distinct() > 0 {
		return l
	}
	if l.Style == IP || l.Style == Phone || l.Style == Card || l.Style == IBAN {
		l.Style, l.Locale, l.Shape = Key, "", "%"+strings.Repeat("#", min(l.Length, 18)-1)
	}
	for l.Distinct() == 0 {
		_, end := measure(l.Shape)
		shorter := l.Shape[:max(0, end-1)] + l.Shape[end:]
		if size, _ := measure(shorter); size == 1 {
			shorter = strings.Repeat("&", min(l.Length, 18))
		}
		l.Shape = shorter
	}
	return l
}

// firstSize returns the number of values in the first tier. Numbers that are shown must be short.
func (l Look) firstSize() uint64 {
	const spare = 3 // digits, for later tiers
	size := makers[l.Style].size(l)
	if l.isTagged() {
		return min(size, powerOfTen(max(1, min(taggings[l.Style].digits(l.Length)-spare, 16))))
	}
	return size
}

// Distinct returns how many rows get different values. For a style that repeats, it is how many values there are at most.
func (l Look) Distinct() uint64 {
	tongue := &languages()[languageOf(l.Locale)]
	switch _, isWords := taggings[l.Style]; {
	case l.Style == FirstName:
		return uint64(len(tongue.givens))
	case l.Style == LastName:
		return uint64(len(tongue.families) + len(tongue.feminine))
	case l.Style == Postcode && l.Length == 0:
		return l.firstSize()
	case l.isTagged(): // the tier that a row is in ends before 11 times its number
		return min(powerOfTen(max(0, min(taggings[l.Style].digits(l.Length), 16))), personLimit) / 11
	case isWords:
		return personLimit
	case l.Length == 0 || l.Style == "":
		return cellLimit
	}
	var sizes []uint64
	if r, ok := makers[l.Style].(ranged); ok {
		sizes = r.blocks(l)
	}
	if l.Style == IP && len(sizes) > 0 && l.Length < len(l.Shape)+len("255.255.255.255")-1 {
		return 0
	}
	end := uint64(0)
	for tier := l.firstSize(); end < cellLimit && (l.Style != Postcode || end == 0); {
		size := tier
		if len(sizes) > 0 {
			size, sizes = sizes[0], sizes[1:]
		} else {
			tier = times(tier, 10)
		}
		last := min(end+size, cellLimit) - 1
		if utf8.RuneCount(makers[l.Style].spell(nil, l, last)) > l.Length {
			break
		}
		end = last + 1
	}
	return end
}

// shorten respells value number i, which starts at a place in b and is too long.
func (l Look) shorten(b []byte, start int, i uint64) []byte {
	t, isWords := taggings[l.Style]
	switch {
	case l.isTagged():
		var room [20]byte
		number := strconv.AppendUint(room[:0], i%personLimit, 10)
		head := b[start:]
		if l.Style == URL {
			head = nil
		} else if t.mark == "" { // only its first word, as the rest has the punctuation of other values
			head = head[:len(head)-len(bytes.TrimLeftFunc(head, unicode.IsLetter))]
		}
		head = cut(head, t.digits(l.Length)+1-len(number))
		b = append(append(append(append(b[:start+len(head)], t.before...), t.mark...), number...), t.after...)
	case !isWords && l.Style != FirstName && l.Style != LastName:
		b = makers[l.Style].spell(b[:start], l, i%max(1, l.Distinct()))
	}
	return b[:start+len(cut(b[start:], l.Length))]
}

// cut returns at most n characters of a text: whole words, if that keeps over half of them.
func cut(text []byte, n int) []byte {
	end := 0
	for ; n > 0 && end < len(text); n-- {
		_, size := utf8.DecodeRune(text[end:])
		end += size
	}
	if end == len(text) {
		return text
	}
	if space := bytes.LastIndexByte(text[:end+1], ' '); 2*space > end {
		end = space
	}
	return bytes.TrimRight(text[:end], " ,-")
}
