package infer

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/width"

	"github.com/ebb-sampler/ebb/internal/lazy"
	"github.com/ebb-sampler/ebb/pkg/table/internal/scalar"
)

// readDressed reads a number with a unit, groups of thousands, a true minus sign,
// or an accountant's brackets, last minus and dash for zero.
func (s *spelling) readDressed(cell string) (reading, bool) {
	cell, outer := cutMinus(strings.Replace(cell, "−", "-", 1))
	if rest, ok := strings.CutPrefix(cell, "+"); ok && s.prefix != "" {
		cell = rest
	}
	cell, before := strings.CutPrefix(cell, strings.TrimSpace(s.prefix))
	cell, after := strings.CutSuffix(cell, strings.TrimSpace(s.suffix))
	if !before || !after { // 0.05 below 5% need not be 0.05%
		return reading{}, false
	}
	cell, inner := cutMinus(strings.TrimSpace(cell))
	switch {
	case cell == "" && outer != inner || cell == "–" || cell == "—":
		return reading{dash: true}, s.hasCurrency()
	case outer && inner:
		return reading{}, false
	case outer || inner:
		cell = "-" + cell
	}
	whole, _, _ := strings.Cut(cell, string(s.mark))
	if grouped().MatchString(whole) {
		cell = ungroup.Replace(whole) + cell[len(whole):]
	}
	return s.readPlain(cell)
}

func isCurrency(r rune) bool { return unicode.Is(unicode.Sc, r) }

func (s *spelling) hasCurrency() bool { return strings.ContainsFunc(s.prefix+s.suffix, isCurrency) }

// isMoney reports whether a typed file's string is an amount, which no type of number could have
// held with its sign. A database's words are kept to the letter.
func (b *builder) isMoney(cell string) bool {
	spellings := numberSpellings(cell)
	return !b.declared.Nulls && len(spellings) > 0 && spellings[0].hasCurrency()
}

// keepsSpelling reports whether the file shows how its numbers were written: their decimal mark and their last zeros.
func (b *builder) keepsSpelling() bool {
	return b.stored == Untyped || b.stored == StoredText
}

// cutMinus takes off a minus sign at either end, or brackets. A last minus must follow
// decimals, since 65- is a range of ages.
func cutMinus(cell string) (rest string, negative bool) {
	n := len(cell)
	switch {
	case n > 2 && cell[0] == '(' && cell[n-1] == ')':
		return strings.TrimSpace(cell[1 : n-1]), true
	case n > 2 && cell[n-1] == '-' && cell[n-2]-'0' <= 9 && strings.ContainsAny(cell, ".,"):
		return cell[:n-1], true
	}
	return strings.CutPrefix(cell, "-")
}

var (
	grouped = lazy.Regexp(`^[-+]?[1-9]\d{0,2}((,\d\d)+,\d{3}|([,.'’ \x{a0}\x{202f}]\d{3})+)$`)
	ungroup = strings.NewReplacer(",", "", ".", "", "'", "", "’", "", " ", "", "\u00a0", "", "\u202f", "")
	units   = lazy.Regexp(`^[-−(]?(` + scalar.UnitBefore + `)?\p{Zs}*[-+−(]?[-–—\d.,].*?(` + scalar.UnitAfter + `)?\)?$`)
)

// plainDigits returns a cell whose digits are of another script, or of full width, with
// ASCII digits and signs. It reports whether there were any.
func plainDigits(cell string) (plain string, changed bool) {
	isOther := func(r rune) bool { return r > unicode.MaxASCII && unicode.IsDigit(r) }
	if !strings.ContainsFunc(cell, isOther) {
		return cell, false
	}
	return strings.Map(func(r rune) rune {
		switch {
		case r == '٫':
			return '.'
		case r == '٬':
			return ','
		case !isOther(r):
			return r
		}
		zero := r // Unicode has digits in runs of ten that start at zero
		for unicode.IsDigit(zero - 1) {
			zero--
		}
		return '0' + (r-zero)%10
	}, width.Fold.String(cell)), true
}

var anyUnit = lazy.Regexp(`^[-−]?[\d.,]*\d((?:\p{Ll}|\pL{2}|\p{Lo})[\pL/²³]{0,4})$`)

func anyUnitSpellings(cell string) []spelling {
	cell, _ = plainDigits(cell)
	match := anyUnit().FindStringSubmatch(cell)
	if match == nil {
		return nil
	}
	unit := strings.Clone(match[1])
	return []spelling{{mark: '.', suffix: unit}, {mark: ',', suffix: unit}}
}

// asQuantities returns the spellings of words that are varied numbers. They all end in one unit that is
// not well known, as 182m or 45min do. Or they are a typed file's strings, and have a unit or a fraction.
// A few such values, as 720p and 1080p, are levels.
func (b *builder) asQuantities(values []word) []spelling {
	all := anyUnitSpellings(values[0].text)
	if usual := numberSpellings(values[0].text); b.stored == StoredText && len(usual) > 0 {
		all = slices.DeleteFunc(usual, func(s spelling) bool {
			return s.prefix+s.suffix == "" && !most(values, func(text string) bool { return strings.IndexByte(text, s.mark) >= 0 })
		})
	}
	if len(all) == 0 || b.declared.Levels || len(values) <= fewValues || identifies(b.name, values) {
		return nil
	}
	return slices.DeleteFunc(all, func(s spelling) bool {
		return b.o.Decimal != 0 && b.o.Decimal != rune(s.mark) || slices.ContainsFunc(values, func(w word) bool {
			_, ok := s.read(w.text)
			return !ok
		})
	})
}
