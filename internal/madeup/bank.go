package madeup

import (
	"cmp"
	"strconv"
	"strings"
)

// A card has a layout as its shape. Its number starts as a well-known test card's
// does, and ends in a Luhn check digit.
type card struct{}

func (card) describe(c *column) Look {
	shape := c.commonest(func(v string) string {
		if n := len(digitsOf(v)); !cardValue().MatchString(v) || n < 14 || n > 16 {
			return ""
		}
		return layoutOf(v)
	})
	return Look{Shape: cmp.Or(shape, strings.Repeat("#", 16))}
}

// issuer returns the first six digits of a look's cards, and how many numbers follow them.
func (card) issuer(l Look) (prefix, size uint64) {
	switch strings.Count(l.Shape, "#") {
	case 14:
		return 305693, 1e7 // Diners Club
	case 15:
		return 378282, 1e8 // American Express
	}
	return 411111, 1e9 // Visa
}

func (c card) size(l Look) uint64 {
	_, size := c.issuer(l)
	return size
}

func (c card) spell(b []byte, l Look, i uint64) []byte {
	var room [24]byte
	prefix, size := c.issuer(l)
	number := append(strconv.AppendUint(room[:0], prefix*size+i, 10), '0')
	number[len(number)-1] += byte((10 - luhn(number)) % 10)
	return appendLaidOut(b, l.Shape, number)
}

// luhn returns the Luhn sum of digits, modulo 10.
func luhn(number []byte) int {
	sum := 0
	for k, digit := range number {
		d := int(digit-'0') << ((len(number) - 1 - k) % 2)
		sum += d/10 + d%10
	}
	return sum % 10
}

func passesLuhn(v string) bool { return luhn([]byte(digitsOf(v))) == 0 }

// An iban has a country as its locale, and the shape " " if it is in groups of four.
type iban struct{}

// An accountForm is a country's account number.
type accountForm struct {
	pattern string
	check   func(account []byte) // fills in the country's own check digits, if it has any
}

var accountForms = map[string]accountForm{
	"AT": {pattern: "99999###########"},
	"BE": {"00########00", func(a []byte) { appendPadded(a[:10], cmp.Or(mod97(0, a[:10]), 97), 2) }},
	"CH": {pattern: "99999############"},
	"DE": {pattern: "99999999##########"},
	"DK": {pattern: "9999##########"},
	"ES": {"9999000000##########", func(a []byte) { a[8], a[9] = spanishDigit(a[:8]), spanishDigit(a[10:20]) }},
	"FR": {"9999900000###########00", func(a []byte) { appendPadded(a[:21], 97-mod97(0, a[:23]), 2) }},
	"GB": {pattern: "TEST000000########"},
	"IE": {pattern: "TEST000000########"},
	"IT": {"A9999900000############", func(a []byte) { a[0] = italianLetter(a[1:]) }},
	"LU": {pattern: "999#############"},
	"NL": {pattern: "TEST##########"},
	"PL": {pattern: "99900004################"},
	"PT": {"99990000###########00", func(a []byte) { appendPadded(a[:19], 98-mod97(0, a[:21]), 2) }},
	"SE": {pattern: "999#################"},
}

func (iban) describe(c *column) Look {
	l := Look{Locale: c.commonest(func(v string) string {
		if country := v[:min(2, len(v))]; accountForms[country].pattern != "" {
			return country
		}
		return ""
	})}
	if c.shares(func(v string) bool { return strings.Contains(v, " ") }) {
		l.Shape = " "
	}
	return l
}

func (iban) form(l Look) (country string, form accountForm) {
	if form, known := accountForms[l.Locale]; known {
		return l.Locale, form
	}
	return "DE", accountForms["DE"]
}

func (n iban) size(l Look) uint64 {
	_, form := n.form(l)
	size, _ := measure(form.pattern)
	return size
}

func (n iban) spell(b []byte, l Look, i uint64) []byte {
	country, form := n.form(l)
	start := len(b)
	b = appendPattern(append(append(b, country...), "00"...), form.pattern, i)
	number := b[start:]
	if size, _ := measure(form.pattern); form.check != nil && i < size {
		form.check(number[4:])
	}
	appendPadded(number[:2], 98-mod97(mod97(0, number[4:]), number[:4]), 2)
	if l.Shape == "" {
		return b
	}
	var room [48]byte
	return appendLaidOut(b[:start], "#### #### #### #### #### #### #### ####", append(room[:0], number...))
}

// mod97 continues a remainder with more characters, of which A counts as 10 (ISO 7064).
func mod97(remainder uint64, text []byte) uint64 {
	for _, c := range text {
		if c >= 'A' {
			remainder = (100*remainder + uint64(c-'A'+10)) % 97
		} else {
			remainder = (10*remainder + uint64(c-'0')) % 97
		}
	}
	return remainder
}

func isIBAN(v string) bool {
	number := []byte(strings.ReplaceAll(v, " ", ""))
	return len(number) > 4 && mod97(mod97(0, number[4:]), number[:4]) == 1
}

func spanishDigit(number []byte) byte {
	sum := 0
	for k, digit := range number {
		sum += int(digit-'0') << (k + 10 - len(number))
	}
	return "01987654321"[sum%11]
}

func italianLetter(number []byte) byte {
	odd := [10]int{1, 0, 5, 7, 9, 13, 15, 17, 19, 21}
	sum := 0
	for k, digit := range number {
		if k%2 == 0 {
			sum += odd[digit-'0']
		} else {
			sum += int(digit - '0')
		}
	}
	return upper[sum%26]
}
