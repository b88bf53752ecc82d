package infer

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/ebb-sampler/ebb/internal/advice"
	"github.com/ebb-sampler/ebb/internal/lexicon"
	"github.com/ebb-sampler/ebb/internal/madeup"
	"github.com/ebb-sampler/ebb/internal/wording"
	"github.com/ebb-sampler/ebb/pkg/table"
	"github.com/ebb-sampler/ebb/pkg/table/internal/scalar"
)

// A builder reads one column. Its first value suggests spellings, and each later
// one strikes out those that cannot read it. When none is left, the cells are words.
type builder struct {
	o          *table.ReadOptions
	name       string
	position   int // in the file
	unnamed    bool
	headerless bool
	stored     Storage
	declared   Declared
	kind       table.Kind   // that the user or another schema asks for, if any
	style      madeup.Style // of an identifier, if the user names one
	layout     string
	firstYear  int  // that two digits stand for, once that is settled
	public     bool // it is no identifier, whatever it looks like

	started   bool // a value has been seen
	reviewed  bool // its words have had their second chance
	spellings []spelling
	stray     cellAt // the cell that no spelling could read
	doubt     cellAt // a cell on which spellings disagree

	attempt
}

// An attempt is what one pass over the file gathers.
type attempt struct {
	stale bool // cells were read in a way since given up
	rows  int
	cells scalar.Growing
	words *words

	values      int // cells that are not blank
	blank       string
	blanks      int
	spelled     bool // some blank is not the empty cell
	least, most int  // decimal places as written
	offset      int  // the zone of every date, or 0
	offsets     offsets
	marked      bool // a cell has shown which decimal mark is in use
	compound    bool // a cell is surely a duration, as 5m alone is not
	decimals    decimals
}

// A cellAt is a cell kept for a message.
type cellAt struct {
	text string
	line int
}

func (b *builder) wantsNumbers() bool {
	return b.kind == table.Real || b.kind == table.Integer || b.kind == anyNumber
}

func (b *builder) wantsDates() bool { return b.kind == table.Date }

func (b *builder) restart() {
	b.attempt = attempt{cells: scalar.NewGrowing(), least: math.MaxInt}
	if b.kind != "" && b.kind != table.Date && b.kind != table.Duration && !b.wantsNumbers() {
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
	if b.isBlank(cell, isBlankNumber) || b.declared.Nulls && IsInfinity(cell) || !b.started && isZeroDate(cell) {
		b.addBlank(cell)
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
		if b.spellings[0].isNoDate(cell) {
			b.addBlank(cell)
			return nil
		}
		b.spellings, b.stale = b.spellings[1:], true
	}
	if b.stray.line == 0 {
		b.stray = cellAt{strings.Clone(cell), line}
	}
	if b.stale = true; b.kind != "" && !b.wantsDates() || b.o.Points {
		return b.strayError(b.stray, b.kind)
	}
	return nil
}

func (b *builder) addBlank(cell string) {
	b.spelled = b.spelled || cell != ""
	if b.blanks++; b.blank == "" && cell != "" && cell != EmptyText && cell[0] != '#' {
		b.blank = strings.Clone(cell)
	}
	b.cells.AddBlank()
}

// suggest returns the spellings that a column's first value allows.
func (b *builder) suggest(cell string) []spelling {
	if b.kind == table.Duration || b.stored == StoredDuration && b.kind == "" {
		return b.suggestDurations(cell)
	}
	var all []spelling
	if b.wantsDates() && b.layout != "" {
		all = []spelling{{layout: b.layout}}
	}
	if plain, _ := plainDigits(cell); isDigits(plain) && (b.wantsDates() || b.kind == "" && b.stored == Untyped && !b.o.Points) {
		all = append(all, b.suggestCompact()...)
	}
	if b.kind != table.Date && (b.stored != StoredText || b.wantsNumbers() || b.isMoney(cell)) {
		numbers := numberSpellings(cell)
		if len(numbers) == 0 && b.wantsNumbers() && !b.o.Points {
			numbers = anyUnitSpellings(cell)
		}
		if len(numbers) == 0 {
			numbers = []spelling{{mark: '.'}, {mark: ','}}
		}
		for _, s := range numbers {
			s.codes = b.wantsNumbers() || b.o.Points || b.stored == StoredFloat
			if typed := !b.keepsSpelling(); typed && s.mark == '.' || !typed && (b.o.Decimal == 0 || b.o.Decimal == rune(s.mark)) {
				all = append(all, s)
			}
		}
	}
	if !b.wantsNumbers() && !b.o.Points {
		all = append(all, dateSpellings(cell)...)
	}
	if b.kind == "" && !b.o.Points {
		durations := b.suggestDurations(cell)
		if len(durations) > 0 && b.stored != StoredTime && durationName().MatchString(lexicon.Words(b.name)) { // 4:35 is then no time of day
			all = slices.DeleteFunc(all, func(s spelling) bool { return s.layout != "" })
		}
		all = append(all, durations...)
	}
	for i := range all {
		all[i].firstYear = b.firstYear
	}
	return slices.DeleteFunc(all, func(s spelling) bool {
		_, ok := s.read(cell)
		return !ok && (!isDigits(s.layout) || !s.isNoDate(cell)) || breaksOrder(s.layout, b.o.DateOrder)
	})
}

func (b *builder) addReading(r reading, cell string, line int) {
	if b.values++; b.values == 1 {
		b.offset = r.offset
	} else if r.offset != b.offset {
		b.offset = 0
	}
	if strings.Contains(b.spellings[0].layout, "07") { // it has an offset
		b.offsets.add(r)
	}
	if !r.dash {
		b.least, b.most = min(b.least, r.places), max(b.most, r.places)
	}
	if b.spellings[0].duration != nil {
		b.compound = b.compound || isCompound(cell)
	} else if r.places > 0 {
		b.decimals.add(r, cell)
	}
	b.marked = b.marked || r.places > 0
	b.cells.Add(r.value)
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
	return !b.stale && len(b.spellings) > 1 && b.spellings[0].duration == nil && (b.spellings[0].layout != "") == dates &&
		slices.ContainsFunc(b.spellings[1:], func(s spelling) bool { return s.differs && s.duration == nil && (s.layout != "") == dates })
}

func (b *builder) strayError(stray cellAt, among table.Kind) error {
	what := "a number"
	if among == table.Date {
		what = "a date like the others"
	} else if among == table.Duration {
		what = "a duration like the others"
	} else if len(numberSpellings(stray.text)) > 0 {
		what = "a number with the unit and decimal mark of the others"
	}
	cure := advice.Sprintf("%s or %s", advice.Set("Blanks", strconv.Quote(wording.Clip(stray.text))), advice.Entry("Types", b.name, table.Category))
	if b.o.Points { // which have neither blanks nor levels
		cure = advice.Sprintf("%s", advice.Set("Drop", strconv.Quote(b.name)))
	}
	return advice.Errorf("line %d, column %q: %q is not %s: correct it, or say %s", stray.line, b.name, wording.Clip(stray.text), what, cure)
}
