package infer

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/ebb-sampler/ebb/internal/advice"
	"github.com/ebb-sampler/ebb/internal/lazy"
	"github.com/ebb-sampler/ebb/internal/lexicon"
	"github.com/ebb-sampler/ebb/internal/wording"
	"github.com/ebb-sampler/ebb/pkg/table"
	"github.com/ebb-sampler/ebb/pkg/table/internal/scalar"
)

// words are the distinct texts of a column, in the order in which they came.
type words struct {
	index  map[string]int32
	all    []word
	bytes  int
	unkept []int64 // the classes of the cells whose words there was no room for
}

// full reports whether there are too many words for a category.
func (w *words) full() bool { return len(w.unkept) > 0 }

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
		return EncodingError(line)
	case !b.isBlankWord(cell) && (len(w.all) >= table.MaxLevels || w.bytes > maxBytes || len(cell) > scalar.MaxCellBytes):
		w.unkept, i = append(w.unkept, classOf(cell)), unkept
	default:
		i, cell = int32(len(w.all)), strings.Clone(cell)
		w.index[cell], w.all, w.bytes = i, append(w.all, word{cellAt{cell, line}, 1}), w.bytes+len(cell)
	}
	b.cells.Ints = append(b.cells.Ints, i)
	return nil
}

// measured matches a few numbers with signs or units, such as 5'11" or 12 ft 3 in.
var measured = lazy.Regexp(`^[-+<>~]?(\d+[^\d\pL-]+\pL{0,4} ?){1,3}\d*$`)

// describeWords makes a column of words a category, a boolean or an identifier.
func (b *builder) describeWords(c *table.Column) error {
	seen := b.words.all
	isBlankWord := b.blankWords()
	values := slices.DeleteFunc(slices.Clone(seen), isBlankWord)
	if i := slices.IndexFunc(seen, isBlankWord); i >= 0 {
		c.Blank = b.level(seen[i].text)
	}
	for _, w := range values {
		c.Levels = append(c.Levels, b.level(w.text))
	}
	slices.Sort(c.Levels)
	c.Levels = slices.Compact(c.Levels)
	c.Kind, c.Numeric = table.Category, b.stored != StoredText && len(values) > 0 && scalar.AllWhole(c.Levels)

	if b.wantsDates() {
		return b.strayError(b.firstNonDate(values), table.Date)
	}
	if b.kind == "" && b.stored != StoredText && !lexicon.Read(b.name).NamesKeys() {
		if stray, among, ok := b.findStray(values); ok {
			return b.strayError(stray, among.kind())
		}
	}
	twoWay := c.IsYesOrNo()
	free := b.kind == "" && !twoWay && !b.public
	keys := b.kind == table.Identifier || free && (identifies(b.name, values) || b.issuesLettered(values))
	switch {
	case keys, free && (b.words.full() || seldomRecur(values)):
		if !keys && most(values, measured().MatchString) {
			b.o.Tell(advice.Sprintf("column %q may hold quantities in a spelling that Ebb does not know, and gets made-up values: "+
				"write them as numbers, or say %s", b.name, advice.Entry("Types", b.name, table.Category)))
		}
		if i, ok := b.words.index[EmptyText]; ok && seen[i].count > 1 { // no text is made up where there was none
			isNull := isBlankWord
			c.Levels, isBlankWord = c.Levels[1:], func(w word) bool { return w.text == EmptyText || isNull(w) }
		}
		*c = b.identifierOfWords(c)
		b.cells.Classes = b.words.classes(b.cells.Ints, isBlankWord, keys)
	case b.words.full():
		return advice.Mark(table.ErrLimit, advice.Errorf("column %q has more than the limit of %d levels, or 16 MiB of them: say %s or %s it",
			b.name, table.MaxLevels, advice.Entry("Types", b.name, table.Identifier), advice.Field("Drop")))
	case b.kind == table.Boolean && len(c.Levels) != 2:
		return fmt.Errorf("column %q cannot be boolean: it has %s (%s)", b.name, wording.Count(len(c.Levels), "value"), wording.ListSome(c.Levels, 5))
	case b.kind == table.Boolean || b.kind != table.Category && twoWay:
		c.Kind, c.Numeric = table.Boolean, false
	}

	b.noteLookalikes(c.Levels)

	levels := make([]int32, len(seen))
	for i, w := range seen {
		level, _ := slices.BinarySearch(c.Levels, b.level(w.text))
		if levels[i] = int32(level); isBlankWord(w) {
			levels[i] = scalar.BlankInt
		}
	}
	for row, i := range b.cells.Ints {
		if i >= 0 {
			b.cells.Ints[row] = levels[i]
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
			wording.Note(b.o.Note, "column %q has both %q and %q, which count as different levels", b.name, wording.Clip(other), wording.Clip(level))
			return
		}
		seen[folded] = level
	}
}

// blankWords returns the test for a blank among this column's words. Among other
// pairs of capitals, NA is Namibia or North America.
func (b *builder) blankWords() func(word) bool {
	pairs := countFunc(b.words.all, func(w word) bool {
		return len(w.text) == 2 && w.text[0]-'A' < 26 && w.text[1]-'A' < 26
	})
	regions := pairs > 3 && 2*pairs > len(b.words.all) && !slices.Contains(b.o.Blanks, "NA")
	return func(w word) bool { return b.isBlankWord(w.text) && (w.text != "NA" || !regions) }
}

// A column is nearly all numbers or dates if it has leastDistinct of them, in leastShare of its cells.
const leastDistinct, leastShare = 10, 0.85

// findStray finds the odd cell in a column that is nearly all numbers or dates.
// To call such a column a category or an identifier would be a silent misreading.
func (b *builder) findStray(values []word) (stray cellAt, among spelling, found bool) {
	if len(values) <= leastDistinct {
		return cellAt{}, spelling{}, false
	}
	middle := values[len(values)/2].text
	for _, s := range slices.Concat(numberSpellings(middle), dateSpellings(middle), durationSpellings(middle)) {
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
		isNumeral := func(w word) bool {
			text, _ := plainDigits(w.text)
			return isDigits(strings.TrimPrefix(text, "+"))
		}
		isCode := s.mark != 0 && s.prefix+s.suffix == "" && (slices.ContainsFunc(strays, isNumeral) || areLettered(values, strays)) ||
			s.duration != nil && !isCompound(middle)
		if !isCode && len(values)-len(strays) >= leastDistinct && float64(fit) >= leastShare*float64(all) {
			if s.layout != "" {
				return b.firstNonDate(strays), s, true
			}
			return strays[0].cellAt, s, true
		}
	}
	return cellAt{}, spelling{}, false
}

// EncodingError says that a line is not UTF-8.
func EncodingError(line int) error {
	return advice.Errorf("line %d is not UTF-8 text: name the encoding, as in %s", line, advice.Set("Encoding", "windows-1252"))
}
