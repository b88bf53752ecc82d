package infer

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/ebb-sampler/ebb/internal/advice"
	"github.com/ebb-sampler/ebb/internal/wording"
	"github.com/ebb-sampler/ebb/pkg/table"
	"github.com/ebb-sampler/ebb/pkg/table/internal/scalar"
)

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
func (b *builder) finish() (table.Column, scalar.Vector, error) {
	c := table.Column{Name: b.name, Blank: b.blank}
	var err error
	switch {
	case b.words != nil:
		err = b.describeWords(&c)
	case b.values == 0 && b.kind == table.Date:
		describeDates(&c, cmp.Or(b.layout, time.DateOnly), 0, &b.cells.Vector, b.rows)
	case b.values == 0 && (b.kind == anyNumber || b.o.Points):
		c.Kind = table.Real
	case b.values == 0 && b.kind == "" && b.stored == StoredDuration:
		c.Kind = table.Duration
	case b.values == 0:
		c.Kind = cmp.Or(b.kind, table.Category)
	case b.spellings[0].duration != nil:
		b.describeDurations(&c)
	case b.inDoubt(true) && b.spellings[0].layout != b.layout:
		err = advice.Mark(table.ErrAmbiguous, advice.Errorf("line %d, column %q: %q could have the day or the month first: say %s or %s",
			b.doubt.line, b.name, b.doubt.text, advice.Set("DateOrder", "dmy"), advice.Set("DateOrder", "mdy")))
	case b.spellings[0].layout != "":
		if c.Offset = b.offset; b.stored == StoredTime { // milliseconds or microseconds
			b.most = (b.most + 2) / 3 * 3
		}
		if scalar.HasShortYear(b.spellings[0].layout) {
			c.FirstYear = b.firstYear
		}
		b.nameZone(&c)
		describeDates(&c, b.spellings[0].layout, b.most, &b.cells.Vector, b.rows)
		if b.spellings[0].others != nil {
			wording.Note(b.o.Note, "column %q has dates in several layouts, and all are read as if written like %s", b.name, c.Format(1706715045))
		}
	default:
		err = b.describeNumbers(&c)
	}
	if c.Kind == table.Identifier {
		b.numberRows()
	}
	return c, b.cells.Vector, err
}

func (b *builder) describeNumbers(c *table.Column) error {
	c.Kind, c.Decimals = table.Real, b.cells.Decimals
	c.Prefix, c.Suffix = b.spellings[0].prefix, b.spellings[0].suffix
	c.Quoted = b.stored == StoredText && b.kind == ""
	whole := c.Decimals == 0 && !slices.ContainsFunc(b.cells.Floats, func(v float64) bool { return math.Abs(v) > scalar.MaxExact })
	if b.least == b.most && b.most > 0 && b.most <= scalar.MaxDecimals && b.keepsSpelling() {
		c.Decimals, c.Padded = b.most, true
	}
	naming := measures
	if whole && b.kind == "" && !b.o.Points && c.Prefix+c.Suffix == "" {
		naming = b.declared.naming(b.naming())
	}
	switch {
	case b.kind == table.Integer && !whole:
		return advice.Errorf("column %q has numbers that are not whole, or are beyond 2^53: say %s", b.name, advice.Entry("Types", b.name, table.Real))
	case b.kind == table.Real && c.Decimals == 0:
		c.Decimals = table.AllDecimals
	case b.kind == table.Real || !whole:
	case naming == namesThings:
		b.makeLevels(c)
	case naming == namesSubjects:
		*c = b.identifierOfNumbers(c)
		b.cells.Classes = b.numberClasses()
	case b.stored != StoredFloat:
		c.Kind = table.Integer
	}
	return nil
}

// numberRows replaces the cells of an identifier with their row numbers.
func (b *builder) numberRows() {
	numbers := make([]int32, b.rows)
	for i := range numbers {
		if numbers[i] = int32(i); scalar.IsBlank(b.cells.At(i)) {
			numbers[i] = scalar.BlankInt
		}
	}
	b.cells.Vector = scalar.Vector{Ints: numbers, Divisor: 1, Classes: b.cells.Classes}
}
