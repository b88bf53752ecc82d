package madeup

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/ebb-sampler/ebb/internal/lazy"
	"github.com/ebb-sampler/ebb/internal/lexicon"
)

var (
	nameValue   = lazy.Regexp(`^[\p{Lu}\p{Lo}][\pL\pM'’.-]*,?( [\pL\pM'’.-]+){0,3}$`)
	titled      = lazy.Regexp(`^\S+( \S+)* [\p{Lu}\p{Lo}]\S*$`)
	firstHeader = lazy.Regexp(`(first|given|fore|middle|\bf) ?name|^(first|given|名|名字|이름|имя)$|vorname|prenom|voornaam`)
	lastHeader  = lazy.Regexp(`(last|family|sur|maiden|\bl) ?name|^(last|nom|姓|苗字|성)$|nachname|familienname|apellido|cognome|sobrenome|achternaam|фамилия`)
	nameHeader  = lazy.Regexp(`name$|^(nombre|nome|naam|фио)$|氏名|姓名|名前|성명`)
	proseHeader = lazy.Regexp(`\b(company|firma?|business|organi[sz]ation|title|description|comments?|notes?|remarks?|reason)\b|会社|公司|備考|备注`)
)

// nameStyle returns the style of a column of people's names, or "".
func (c *column) nameStyle() Style {
	header := lexicon.Read(c.header)
	areNames := lexicon.AreNames(c.values, header)
	if !areNames && (!c.most(nameValue().MatchString) || header.Role == lexicon.Thing || proseHeader().MatchString(c.header)) {
		return ""
	}
	tongue := &languages()[languageOf(c.language())]
	known := func(names []name) int {
		return count(c.values, func(v string) bool {
			return slices.ContainsFunc(names, func(n name) bool { return strings.EqualFold(n.native, v) })
		})
	}
	switch {
	case c.most(titled().MatchString):
		return Name
	case !c.most(func(v string) bool { return !strings.Contains(v, " ") }):
		if areNames || nameHeader().MatchString(c.header) {
			return Name
		}
		return ""
	case firstHeader().MatchString(c.header) && (tongue.code != "ko" || c.most(func(v string) bool { return utf8.RuneCountInString(v) < 3 })):
		return FirstName
	case lastHeader().MatchString(c.header):
		return LastName
	case tongue.familyFirst && c.most(func(v string) bool { return utf8.RuneCountInString(v) <= 6 }):
		return Name
	}
	switch givens, families := known(tongue.givens), known(tongue.families); {
	case 4*max(givens, families) < len(c.values) && !areNames:
		return ""
	case givens >= families:
		return FirstName
	}
	return LastName
}
