// Package madeup makes up the values of identifiers: names, addresses, keys and
// free text.
//
// [Describe] picks a [Look] from a column's real values. A look numbers all the
// values that it can spell, the best ones first: reserved ranges before others,
// and the real width before a wider one. A cell is one such number. [Cells] gives
// each row a different one, and [Look.Append] spells it.
package madeup

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A Style is a sort of made-up value.
type Style string

// The styles. All but FirstName, LastName and Postcode never repeat a value.
const (
	Name      Style = "name"
	FirstName Style = "first-name"
	LastName  Style = "last-name"
	Username  Style = "username"
	Email     Style = "email"
	Street    Style = "street"
	Postcode  Style = "postcode"
	Phone     Style = "phone"
	URL       Style = "url"
	Host      Style = "host"
	UUID      Style = "uuid"
	Hash      Style = "hash"
	IP        Style = "ip"
	MAC       Style = "mac"
	Card      Style = "card"
	IBAN      Style = "iban"
	Text      Style = "text"
	Key       Style = "key"
)

// Styles lists every style.
var Styles = []Style{Name, FirstName, LastName, Username, Email, Street, Postcode, Phone, URL, Host, UUID, Hash, IP, MAC, Card, IBAN, Text, Key}

// StyleNames returns the styles as a list for a message.
func StyleNames() string {
	return strings.ReplaceAll(strings.Trim(fmt.Sprint(Styles), "[]"), " ", ", ")
}

// A Look describes an identifier's values. It is stored in model files, so it
// holds nothing that fewer than five different real values share.
type Look struct {
	Style Style `json:"style,omitempty"`
	// Shape is how a value is laid out. For most styles it is a pattern: see [slots].
	Shape string `json:"shape,omitempty"`
	// Locale is the language of a name or street, the calling code of a telephone
	// number, or the country of an IBAN.
	Locale string `json:"locale,omitempty"`

	// Length is the most characters of a value, if it is not 0. Unique says that values
	// still differ when they are cut to that. See [Look.Within].
	Length int  `json:"length,omitempty"`
	Unique bool `json:"unique,omitempty"`
}

// A maker makes the values of one style.
type maker interface {
	// describe returns the shape and locale that suit a column.
	describe(c *column) Look
	// size returns the number of values in the first tier: see [tierOf].
	size(l Look) uint64
	// spell appends value number i. It takes any shape and locale.
	spell(b []byte, l Look, i uint64) []byte
}

// A ranged maker has blocks of values, such as reserved ranges, before its tiers.
// Each block is used up before the next.
type ranged interface {
	blocks(l Look) (sizes []uint64)
}

var makers = map[Style]maker{
	Name: fullName{}, FirstName: namePart{}, LastName: namePart{family: true}, Username: login{}, Email: login{mail: true},
	Street: street{}, Postcode: postcode{}, Phone: phone{}, URL: webAddress{path: true}, Host: webAddress{},
	UUID: uuid{}, Hash: hash{}, IP: ip{}, MAC: mac{}, Card: card{}, IBAN: iban{}, Text: text{}, Key: key{},
}

// Append appends the value that a cell stands for. The look must be valid, and have a style.
func (l Look) Append(b []byte, cell float64) []byte {
	start, i := len(b), uint64(min(cell, cellLimit-1))
	b = makers[l.Style].spell(b, l, i)
	if l.Length > 0 && len(b)-start > l.Length && utf8.RuneCount(b[start:]) > l.Length {
		return l.shorten(b, start, i)
	}
	return b
}

// IsNumber reports whether every value is a whole number that an int64 holds,
// with no leading zero.
func (l Look) IsNumber() bool {
	const mostDigits = 18
	rest, leads := strings.CutPrefix(l.Shape, "%")
	switch {
	case len(l.Shape) > mostDigits || strings.Trim(rest, "#") != "":
		return false
	case leads: // a pattern
		return l.Style == Key || l.Style == Postcode || l.Style == Phone && l.Locale == ""
	}
	return l.Style == Card || l.Style == Phone && l.Locale == northAmerica
}

// maxShape is the length of the longest shape, in bytes.
const maxShape = 256

// Validate checks a look that came from a file or a message.
func (l Look) Validate() error {
	switch both := l.Shape + " " + l.Locale; {
	case l == Look{}:
	case !slices.Contains(Styles, l.Style):
		return fmt.Errorf("%.40q is not a style of made-up value", l.Style)
	case l.Length < 0:
		return errors.New("the length of its made-up values is negative")
	case len(l.Shape) > maxShape || len(l.Locale) > maxShape:
		return fmt.Errorf("the shape of its made-up values is longer than %d bytes", maxShape)
	case !utf8.ValidString(both) || strings.ContainsFunc(both, unicode.IsControl):
		return errors.New("the shape of its made-up values is not plain text")
	}
	return nil
}
