package madeup

import (
	"bytes"
	"strings"
)

// A person's cell is a language's index times personLimit, plus the person's number.
const personLimit = 1 << 48

// An identity is the person that a cell stands for.
type identity struct {
	*language
	given, family name
	woman         bool // where the language tells
	choices
	extra int // further given names, or digits, that tell this person from others
}

// identify returns the person of a cell. A cell that names no language has that of the look.
func identify(l Look, cell uint64) identity {
	all := languages()
	at := int(cell/personLimit) % len(all)
	if at == 0 {
		at = languageOf(l.Locale)
	}
	p := identity{language: &all[at]}
	p.choices, p.extra = choose(cell%personLimit, p.size())
	given, family := p.next(len(p.givens)), p.next(len(p.families))
	p.given, p.family, p.woman = p.givens[given], p.families[family], p.feminine != nil && given%2 == 1
	if p.woman {
		p.family = p.feminine[family]
	}
	return p
}

// further returns another given name, which suits the family name as the first does.
func (p *identity) further() name {
	switch {
	case p.feminine == nil:
		return p.givens[p.next(len(p.givens))]
	case p.woman:
		return p.givens[2*p.next(len(p.givens)/2)+1]
	}
	return p.givens[2*p.next(len(p.givens)/2)]
}

// named is the part of a maker of what names a person.
type named struct{}

func (named) size(l Look) uint64 { return languages()[languageOf(l.Locale)].size() }

// A fullName has a shape such as "g f" or "f, g", for the given and the family
// name. G and F stand for them in capitals.
type fullName struct{ named }

func (fullName) describe(c *column) Look {
	l := Look{Shape: "g f", Locale: c.language()}
	switch {
	case c.shares(func(v string) bool { return strings.Contains(v, ", ") }):
		l.Shape = "f, g"
	case !languages()[languageOf(l.Locale)].familyFirst:
	case c.shares(func(v string) bool { return strings.Contains(v, " ") }):
		l.Shape = "f g"
	default:
		l.Shape = "fg"
	}
	if c.isUpper() {
		l.Shape = strings.ToUpper(l.Shape)
	}
	return l
}

func (fullName) spell(b []byte, l Look, i uint64) []byte {
	p := identify(l, i)
	for _, part := range []byte(l.Shape) {
		switch part {
		case 'g', 'G':
			b = p.given.append(b, l, part == 'G')
			for range p.extra {
				if l.Locale == "" || !p.familyFirst {
					b = append(b, ' ')
				}
				b = p.further().append(b, l, part == 'G')
			}
		case 'f', 'F':
			b = p.family.append(b, l, part == 'F')
		default:
			b = append(b, part)
		}
	}
	return b
}

// append appends a name in its own script, or in Latin letters if the look has no locale.
func (n name) append(b []byte, l Look, capitals bool) []byte {
	text := n.native
	if l.Locale == "" {
		text = n.latin
	}
	if capitals {
		return append(b, bytes.ToUpper([]byte(text))...)
	}
	return append(b, text...)
}

// A namePart is a given or a family name. It has the shape "A" if it is in capitals.
type namePart struct {
	named
	family bool
}

func (namePart) describe(c *column) Look {
	if c.isUpper() {
		return Look{Shape: "A", Locale: c.language()}
	}
	return Look{Locale: c.language()}
}

func (n namePart) spell(b []byte, l Look, i uint64) []byte {
	p := identify(l, i)
	if n.family {
		return p.family.append(b, l, l.Shape == "A")
	}
	return p.given.append(b, l, l.Shape == "A")
}

// A login is a user name, or an e-mail address at a domain that RFC 2606 reserves.
type login struct {
	named
	mail bool
}

var domains = []string{"example.com", "example.org", "example.net"}

func (login) describe(*column) Look { return Look{} }

func (n login) spell(b []byte, l Look, i uint64) []byte {
	p := identify(l, i)
	separator := byte('_')
	if n.mail {
		separator = '.'
	}
	b = append(append(append(b, p.given.login...), separator), p.family.login...)
	if b = p.appendDigits(b, p.extra); !n.mail {
		return b
	}
	return append(append(b, '@'), p.among(domains)...)
}
