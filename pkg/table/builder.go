package table

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"
)

// A storage is how a typed file holds a column.
type storage int

const (
	untyped storage = iota
	storedText
	storedInteger
	storedFloat
	storedTime
	storedOther // a list, a map or the like
)

// A builder reads one column. Its first value suggests spellings, and each later
// one strikes out those that cannot read it. When none is left, the cells are words.
type builder struct {
	o          *ReadOptions
	name       string
	position   int // in the file
	unnamed    bool
	headerless bool
	stored     storage
	kind       Kind // that the user or another schema asks for, if any
	layout     string

	started   bool // a value has been seen
	spellings []spelling
	stray     cellAt // the cell that no spelling could read
	doubt     cellAt // a cell on which spellings disagree

	attempt
}

// An attempt is what one pass over the file gathers.
type attempt struct {
	stale bool // cells were read in a way since given up
	rows  int
	cells growing
	words *words

	values      int // cells that are not blank
	blank       string
	blanks      int
	least, most int  // decimal places as written
	offset      int  // the zone of every date, or 0
	marked      bool // a cell has shown which decimal mark is in use
}

// A cellAt is a cell kept for a message.
type cellAt struct {
	text string
	line int
}

func (b *builder) wantsNumbers() bool {
	return b.kind == Real || b.kind == Integer || b.kind == anyNumber
}

func (b *builder) restart() {
	b.attempt = attempt{cells: newGrowing(), least: math.MaxInt}
	if b.kind != "" && b.kind != Date && !b.wantsNumbers() {
		b.started = true
	}
	if b.started && len(b.spellings) == 0 {
		b.words = newWords()
	}
	for i := range b.spellings {
		b.spellings[i].differs = false
	}
}

func (b *builder) add(cell string, line int) error {
	b.rows++
	if b.words != nil {
		return b.addWord(cell, line)
	}
	if b.o.blank(cell, isBlankNumber) {
		if b.blanks++; b.blank == "" && cell != "" && cell[0] != '#' {
			b.blank = strings.Clone(cell)
		}
		b.cells.addBlank()
		return nil
	}
	if !b.started {
		b.started, b.spellings = true, b.suggest(cell)
	}
	for len(b.spellings) > 0 {
		if r, ok := b.spellings[0].read(cell); ok {
			b.addReading(r, cell, line)
			return nil
		}
		b.spellings, b.stale = b.spellings[1:], true
	}
	if b.stray.line == 0 {
		b.stray = cellAt{strings.Clone(cell), line}
	}
	if b.stale = true; b.kind != "" || b.o.Points {
		return b.strayError(b.stray, b.kind == Date)
	}
	return nil
}

// suggest returns the spellings that a column's first value allows.
func (b *builder) suggest(cell string) []spelling {
	var all []spelling
	if b.kind == Date || b.kind == "" && b.stored == untyped && !b.o.Points && dateName.MatchString(nameWords(b.name)) {
		all = []spelling{{layout: cmp.Or(b.layout, compactDate)}}
	}
	if b.kind != Date && (b.stored != storedText || b.wantsNumbers()) {
		numbers := numberSpellings(cell)
		if len(numbers) == 0 {
			numbers = []spelling{{mark: '.'}, {mark: ','}}
		}
		for _, s := range numbers {
			s.codes = b.wantsNumbers() || b.o.Points || b.stored == storedFloat
			if b.stored == untyped && (b.o.Decimal == 0 || b.o.Decimal == rune(s.mark)) || b.stored != untyped && s.mark == '.' {
				all = append(all, s)
			}
		}
	}
	if !b.wantsNumbers() && !b.o.Points {
		all = append(all, dateSpellings(cell)...)
	}
	return slices.DeleteFunc(fitting(all, cell), func(s spelling) bool { return breaksOrder(s.layout, b.o.DateOrder) })
}

func (b *builder) addReading(r reading, cell string, line int) {
	if b.values++; b.values == 1 {
		b.offset = r.offset
	} else if r.offset != b.offset {
		b.offset = 0
	}
	b.least, b.most = min(b.least, r.places), max(b.most, r.places)
	b.marked = b.marked || r.places > 0
	b.cells.add(r.value)
	if len(b.spellings) == 1 || r.places == 0 && len(cell) <= 3 { // too short to be read in two ways
		return
	}
	for i := len(b.spellings) - 1; i > 0; i-- {
		rival := &b.spellings[i]
		if other, ok := rival.read(cell); !ok {
			b.spellings = slices.Delete(b.spellings, i, i+1)
		} else if other.value != r.value && !rival.differs {
			rival.differs, b.doubt = true, cellAt{strings.Clone(cell), line}
		}
	}
}

// inDoubt reports whether two spellings of one kind read every cell, and differently.
func (b *builder) inDoubt(dates bool) bool {
	return !b.stale && len(b.spellings) > 1 && (b.spellings[0].layout != "") == dates &&
		slices.ContainsFunc(b.spellings[1:], func(s spelling) bool { return s.differs && (s.layout != "") == dates })
}

// mark returns the decimal mark of the column, or 0 if its cells allow either.
func (b *builder) mark() byte {
	if len(b.spellings) != 1 {
		return 0
	}
	return b.spellings[0].mark
}

// shownMark returns the mark of all columns that have decimals, or 0.
func shownMark(builders []*builder) byte {
	var shown byte
	for _, b := range builders {
		if mark := b.mark(); b.marked && mark != 0 {
			if shown != 0 && shown != mark {
				return 0
			}
			shown = mark
		}
	}
	return shown
}

// settleDecimalMark decides for columns of cells such as 1,234 by the other
// columns, or else by the delimiter.
func settleDecimalMark(builders []*builder, delimiter rune) error {
	shown := shownMark(builders)
	for _, b := range builders {
		switch {
		case !b.inDoubt(false):
		case shown == ',':
			b.spellings, b.stale = b.spellings[1:], true
		case shown == '.' || delimiter == ',' || delimiter != ';' && !strings.Contains(b.doubt.text, ","):
			b.spellings = b.spellings[:1]
		default:
			return fmt.Errorf("line %d, column %q: %q could have decimals or thousands: name the decimal mark with --decimal . or --decimal ,",
				b.doubt.line, b.name, b.doubt.text)
		}
	}
	return nil
}

func (b *builder) strayError(stray cellAt, dates bool) error {
	what := "a number"
	if dates {
		what = "a date like the others"
	} else if len(numberSpellings(stray.text)) > 0 {
		what = "a number with the unit and decimal mark of the others"
	}
	flags := fmt.Sprintf("--blank %q or --type %q", clip(stray.text), b.name+"=category")
	if b.o.Points { // which have neither blanks nor levels
		flags = fmt.Sprintf("--drop %q", b.name)
	}
	return fmt.Errorf("line %d, column %q: %q is not %s: correct it, or say %s", stray.line, b.name, clip(stray.text), what, flags)
}

// withoutPadding leaves out the last columns of a file of some width, if they
// are only delimiters at the end of each row.
func withoutPadding(builders []*builder, width int) []*builder {
	for ; len(builders) > 1; width-- {
		b := builders[len(builders)-1]
		if b.position != width-1 || !b.unnamed || b.kind != "" || b.blanks < b.rows || b.blank != "" {
			break
		}
		builders = builders[:len(builders)-1]
	}
	return builders
}

// finish decides what the column is.
func (b *builder) finish() (Column, vector, error) {
	c := Column{Name: b.name, Blank: b.blank}
	var err error
	switch {
	case b.words != nil:
		err = b.describeWords(&c)
	case b.values == 0 && b.kind == Date:
		describeDates(&c, cmp.Or(b.layout, time.DateOnly), 0, &b.cells.vector, b.rows)
	case b.values == 0 && (b.kind == anyNumber || b.o.Points):
		c.Kind = Real
	case b.values == 0:
		c.Kind = cmp.Or(b.kind, Category)
	case b.inDoubt(true) && b.spellings[0].layout != b.layout:
		err = fmt.Errorf("line %d, column %q: %q could have the day or the month first: say --date-order dmy or --date-order mdy",
			b.doubt.line, b.name, b.doubt.text)
	case b.spellings[0].layout != "":
		if c.Offset = b.offset; b.stored == storedTime { // milliseconds or microseconds
			b.most = (b.most + 2) / 3 * 3
		}
		describeDates(&c, b.spellings[0].layout, b.most, &b.cells.vector, b.rows)
	default:
		err = b.describeNumbers(&c)
	}
	if c.Kind == Identifier {
		b.numberRows()
	}
	return c, b.cells.vector, err
}

func (b *builder) describeNumbers(c *Column) error {
	c.Kind, c.Decimals = Real, b.cells.decimals
	c.Prefix, c.Suffix = b.spellings[0].prefix, b.spellings[0].suffix
	whole := c.Decimals == 0 && !slices.ContainsFunc(b.cells.floats, func(v float64) bool { return math.Abs(v) > maxExact })
	if b.least == b.most && b.most > 0 && b.most <= maxDecimals && b.stored == untyped {
		c.Decimals, c.Padded = b.most, true
	}
	switch {
	case b.kind == Integer && !whole:
		return fmt.Errorf("column %q has numbers that are not whole, or are beyond 2^53: say --type %q", b.name, b.name+"=real")
	case b.kind == Real && c.Decimals == 0:
		c.Decimals = AllDecimals
	case b.kind == Real || !whole:
	case b.kind == "" && !b.o.Points && c.Prefix+c.Suffix == "" && b.holdsKeys():
		*c = Column{Name: c.Name, Blank: c.Blank, Kind: Identifier, Numeric: true}
	case b.stored != storedFloat:
		c.Kind = Integer
	}
	return nil
}

// numberRows replaces the cells of an identifier with their row numbers.
func (b *builder) numberRows() {
	numbers := make([]int32, b.rows)
	for i := range numbers {
		if numbers[i] = int32(i); isBlank(b.cells.at(i)) {
			numbers[i] = blankInt
		}
	}
	b.cells.vector = vector{ints: numbers, divisor: 1}
}
