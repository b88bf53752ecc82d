package infer

import (
	"strings"

	"github.com/ebb-sampler/ebb/internal/advice"
	"github.com/ebb-sampler/ebb/pkg/table"
)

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
			return advice.Mark(table.ErrAmbiguous, advice.Errorf("line %d, column %q: %q could have decimals or thousands: name the decimal mark with %s or %s",
				b.doubt.line, b.name, b.doubt.text, advice.Set("Decimal", "."), advice.Set("Decimal", ",")))
		}
	}
	return nil
}
