package madeup

import (
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/ebb-sampler/ebb/internal/lazy"
	"github.com/ebb-sampler/ebb/internal/lexicon"
)

// Real is what is known of a real column.
type Real struct {
	Name     string
	Values   []string // its distinct values, or an even sample of them
	Distinct int      // about how many there are in all
	Numeric  bool     // it is stored as whole numbers
}

// Describe returns the look of a column. If style is empty, it picks one.
func Describe(r Real, style Style) Look {
	c := newColumn(r)
	if style == "" {
		style = c.style()
	}
	look := makers[style].describe(c)
	look.Style = style
	return look
}

var (
	emailValue = lazy.Regexp(`[^\s@]@[^\s@]*\pL{2}[^\s@]*$`)
	urlValue   = lazy.Regexp(`(?i)^([a-z]{2,8}://|www\.)\S+$`)
	hostValue  = lazy.Regexp(`(?i)^([\w-]+\.)+(com|org|net|edu|gov|io|co|biz|info|local|lan|internal|corp|example|uk|de|fr|nl|jp|cn|ru|au|ca|eu)\b\S*$|` +
		`^\S+\.[a-z][\w-]+\.[a-z]{2,}\b\S*$|^[\w-]+\.[a-z]{2,}[/:]\S*$`)
	loginValue = lazy.Regexp(`^\p{Ll}+[._]\p{Ll}+\d*$`)
	uuidValue  = lazy.Regexp(`(?i)^\{?[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}\}?$`)
	hashValue  = lazy.Regexp(`^(0x)?([\da-fA-F]{16,128})$`)
	macValue   = lazy.Regexp(`(?i)^([\da-f]{2}([:-][\da-f]{2}){5}|[\da-f]{4}(\.[\da-f]{4}){2})$`)
	ibanValue  = lazy.Regexp(`^[A-Z]{2}\d\d( ?[\dA-Z]{4}){2,7} ?[\dA-Z]{1,4}$`)
	cardValue  = lazy.Regexp(`^[2-6]\d{3}([ -]?\d){9,15}$`)
	cardGroups = lazy.Regexp(`^\d{4}([ -]\d{4}){3}$`)
	phoneValue = lazy.Regexp(`^(\+\d([-. ()]{0,2}\d){7,14}|(1[-. ])?(\(\d{3}\) ?|\d{3}[-. ])\d{3}[-. ]\d{4}|\(?0\d{1,4}\)?([-. /]\d{2,8}){2,4})( ?x\d+)?$`)
	dialable   = lazy.Regexp(`^\+?[-. ()/\dx]{7,24}$`)
	postValue  = lazy.Regexp(`^([A-Z]{1,2}\d[A-Z\d]? \d[A-Z]{2}|[A-Z]\d[A-Z] \d[A-Z]\d|\d{4} [A-Z]{2})$`)
	streetWord = lazy.Regexp(`(?i)^\d+[a-z]?,? .*\b(st|street|ave|avenue|rd|road|lane|ln|drive|dr|blvd|boulevard|way|court|ct|place|square|rue)\b`)
	streetDE   = lazy.Regexp(`(?i)(stra(ß|ss)e|str\.|weg|platz|gasse|allee) \d+`)
	streetFR   = lazy.Regexp(`(?i)^\d+,? (rue|avenue|boulevard|place|chemin|impasse) \pL`)

	ibanHeader   = lazy.Regexp(`iban`)
	cardHeader   = lazy.Regexp(`\b(card|cc|pan)\b|kreditkarte`)
	phoneHeader  = lazy.Regexp(`phone|\b(tel|mobile?|cell|fax|handy|msisdn)\b|telefon|телефон|電話|电话|手机|전화`)
	streetHeader = lazy.Regexp(`street|\baddr|adresse|anschrift|stra(ß|ss)e|direccion|indirizzo|endereco|адрес|住所|地址|주소`)
	loginHeader  = lazy.Regexp(`(user|screen|nick) ?name|\b(login|handle)\b|benutzer|usuario|логин|用户名`)
)

// style picks a style by the values, and by the header where they leave a doubt.
func (c *column) style() Style {
	is := func(value func() *regexp.Regexp) bool { return c.most(value().MatchString) }
	named := func(header func() *regexp.Regexp) bool { return header().MatchString(c.header) }
	hasLetters := c.most(func(v string) bool { return strings.ToUpper(v) != strings.ToLower(v) })
	oneWord := c.most(func(v string) bool { return !strings.Contains(v, " ") })
	hasDigits := c.most(func(v string) bool { return digitsOf(v) != "" })
	switch {
	case is(emailValue):
		return Email
	case is(urlValue):
		return URL
	case is(uuidValue):
		return UUID
	case is(macValue):
		return MAC
	case is(ipv4Value) || c.most(isIPv6):
		return IP
	case is(ibanValue) && (named(ibanHeader) || c.most(isIBAN)):
		return IBAN
	case is(hashValue) && hasLetters:
		return Hash
	case is(cardValue) && (named(cardHeader) || nearlyAll(c.values, passesLuhn)) || is(cardGroups):
		return Card
	case is(phoneValue) || is(dialable) && named(phoneHeader):
		return Phone
	case is(postValue) || lexicon.Read(c.header).Role == lexicon.Postcode && hasDigits:
		return Postcode
	case is(streetWord) || is(streetDE) || named(streetHeader) && !c.numeric && (!oneWord || c.language() != ""):
		return Street
	case named(loginHeader) && oneWord && hasLetters || is(loginValue) && lexicon.AreNames(c.values, lexicon.Read(c.header)):
		return Username
	case is(hostValue):
		return Host
	}
	if style := c.nameStyle(); style != "" {
		return style
	}
	if c.most(isCode) || len(c.values) == 0 {
		return Key
	}
	return Text
}

var (
	word       = lazy.Regexp(`\p{Ll}{3}|\p{Lo}{3}`)
	properNoun = lazy.Regexp(`^[A-Z][a-z]{2,}$`)
)

// isCode reports whether a value is a key rather than words.
func isCode(v string) bool {
	if strings.Contains(v, " ") {
		return digitsOf(v) != "" && strings.Count(v, " ") <= 3 && !word().MatchString(v)
	}
	return utf8.RuneCountInString(v) == len(v) && !properNoun().MatchString(v) || digitsOf(v) != "" && 2*len(digitsOf(v)) >= utf8.RuneCountInString(v)
}
