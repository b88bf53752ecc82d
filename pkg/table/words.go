package table

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// words are the distinct texts of a column, in the order in which they came.
type words struct {
	index map[string]int32
	all   []word
	bytes int
	full  bool // there are too many for a category, and later ones were not kept
}

type word struct {
	cellAt
	count int
}

func newWords() *words { return &words{index: map[string]int32{}} }

func (b *builder) addWord(cell string, line int) error {
	const maxBytes = 16 << 20 // of all levels
	w := b.words
	i, known := w.index[cell]
	switch {
	case known:
		w.all[i].count++
	case !utf8.ValidString(cell):
		return encodingError(line)
	case !b.o.blank(cell, isBlankText) && (len(w.all) >= MaxLevels || w.bytes > maxBytes || len(cell) > maxCellBytes):
		w.full, i = true, -1
	default:
		i, cell = int32(len(w.all)), strings.Clone(cell)
		w.index[cell], w.all, w.bytes = i, append(w.all, word{cellAt{cell, line}, 1}), w.bytes+len(cell)
	}
	b.cells.ints = append(b.cells.ints, i)
	return nil
}

// describeWords makes a column of words a category, a boolean or an identifier.
func (b *builder) describeWords(c *Column) error {
	seen := b.words.all
	isBlankWord := b.blankWords()
	values := slices.DeleteFunc(slices.Clone(seen), isBlankWord)
	if i := slices.IndexFunc(seen, isBlankWord); i >= 0 {
		c.Blank = seen[i].text
	}
	for _, w := range values {
		c.Levels = append(c.Levels, cleanText(w.text))
	}
	slices.Sort(c.Levels)
	c.Levels = slices.Compact(c.Levels)
	c.Kind, c.Numeric = Category, b.stored != storedText && len(values) > 0 && allWhole(c.Levels)

	if b.kind == "" && b.stored != storedText && !keyName.MatchString(nameWords(b.name)) {
		if stray, dates, ok := b.findStray(values); ok {
			return b.strayError(stray, dates)
		}
	}
	twoWay := len(c.Levels) == 2 && booleans[strings.ToLower(c.Levels[0]+"/"+c.Levels[1])]
	switch {
	case b.kind == Identifier || b.kind == "" && !twoWay && (b.words.full || identifies(b.name, values)):
		c.Kind, c.Levels = Identifier, nil
	case b.words.full:
		return fmt.Errorf("column %q has more than the limit of %d levels, or 16 MiB of them: say --type %q or --drop it",
			b.name, MaxLevels, b.name+"=identifier")
	case b.kind == Boolean && len(c.Levels) != 2:
		return fmt.Errorf("column %q cannot be boolean: it has %s (%s)", b.name, count(len(c.Levels), "value"), listSome(c.Levels, 5))
	case b.kind == Boolean || b.kind != Category && twoWay:
		c.Kind, c.Numeric = Boolean, false
	}

	b.noteLookalikes(c.Levels)

	levels := make([]int32, len(seen))
	for i, w := range seen {
		level, _ := slices.BinarySearch(c.Levels, cleanText(w.text))
		if levels[i] = int32(level); isBlankWord(w) {
			levels[i] = blankInt
		}
	}
	for row, i := range b.cells.ints {
		if i >= 0 {
			b.cells.ints[row] = levels[i]
		}
	}
	b.words = nil
	return nil
}

// noteLookalikes points out two levels that may be one, typed in two ways. They
// stay apart, since "mb" and "MB" need not be the same.
func (b *builder) noteLookalikes(levels []string) {
	seen := map[string]string{}
	for _, level := range levels {
		folded := strings.TrimSuffix(strings.ToLower(norm.NFKC.String(level)), ".")
		if other, ok := seen[folded]; ok {
			b.o.note("column %q has both %q and %q, which count as different levels", b.name, clip(other), clip(level))
			return
		}
		seen[folded] = level
	}
}

var booleans = map[string]bool{"false/true": true, "no/yes": true, "n/y": true, "f/t": true, "off/on": true}

// blankWords returns the test for a blank among this column's words. Among other
// pairs of capitals, NA is Namibia or North America.
func (b *builder) blankWords() func(word) bool {
	pairs := countFunc(b.words.all, func(w word) bool {
		return len(w.text) == 2 && w.text[0]-'A' < 26 && w.text[1]-'A' < 26
	})
	regions := pairs > 3 && 2*pairs > len(b.words.all) && !slices.Contains(b.o.Blanks, "NA")
	return func(w word) bool { return b.o.blank(w.text, isBlankText) && (w.text != "NA" || !regions) }
}

// findStray finds the odd cell in a column that is nearly all numbers or dates.
// To call such a column a category or an identifier would be a silent misreading.
func (b *builder) findStray(values []word) (stray cellAt, dates, found bool) {
	const leastDistinct, leastShare = 10, 0.85
	if len(values) <= leastDistinct {
		return cellAt{}, false, false
	}
	middle := values[len(values)/2].text
	for _, s := range append(numberSpellings(middle), dateSpellings(middle)...) {
		var strays []word
		fit, all := 0, 0
		for _, w := range values {
			if _, ok := s.read(w.text); ok || isBlankNumber(w.text) {
				fit += w.count
			} else {
				strays = append(strays, w)
			}
			all += w.count
		}
		if len(strays) == 0 {
			strays = []word{{cellAt: b.stray}}
		}
		isCode := s.layout+s.prefix+s.suffix == "" && slices.ContainsFunc(strays, func(w word) bool { return isDigits(strings.TrimPrefix(w.text, "+")) })
		if !isCode && len(values)-len(strays) >= leastDistinct && float64(fit) >= leastShare*float64(all) {
			return strays[0].cellAt, s.layout != "", true
		}
	}
	return cellAt{}, false, false
}
