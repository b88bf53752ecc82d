package infer

import (
	"math"

	"github.com/ebb-sampler/ebb/internal/lazy"
	"github.com/ebb-sampler/ebb/internal/wording"
	"github.com/ebb-sampler/ebb/pkg/table"
)

// Declared is what a typed file says of a column, and the text of its cells does not show.
type Declared struct {
	Zone   string // the name of the zone of its times
	Levels bool   // its values are the levels of a category, though they may be numbers
	Holds  string // what a column that is [StoredOther] holds, in the plural
	// Nulls says that the empty cell is a database's NULL, and that no word is a blank.
	// The words are kept to the letter.
	Nulls bool
}

// EmptyText is the cell of a text of no letters, in a column that has [Declared].Nulls.
const EmptyText = "\x00"

// level returns a word as the column keeps it.
func (b *builder) level(text string) string {
	switch {
	case !b.declared.Nulls:
		return cleanText(text)
	case text == EmptyText:
		return ""
	}
	return text
}

// naming makes codes of numbers that would be measures, if the file calls them levels.
func (d Declared) naming(found naming) naming {
	if d.Levels && found == measures {
		return namesThings
	}
	return found
}

// nameZone gives a column the zone that the file declares, or else one that fits its offsets.
func (b *builder) nameZone(c *table.Column) {
	if b.declared.Zone == "" {
		b.offsets.nameZone(c)
		return
	}
	c.Zone, c.Offset = b.declared.Zone, math.MaxInt
	for key := range b.offsets {
		c.Offset = min(c.Offset, key.offset)
	}
}

// pandasIndex is what pandas calls row labels without a name, when it stores them.
var pandasIndex = lazy.Regexp(`^__index_level_\d+__$`)

// leaveOutIndex sets to nil the builders of such labels, unless a kind is asked of them.
func leaveOutIndex(builders []*builder) {
	for j, b := range builders {
		if b != nil && b.stored != Untyped && b.kind == "" && pandasIndex().MatchString(b.name) {
			wording.Note(b.o.Note, "left out column %q, the index of a pandas frame", b.name)
			builders[j] = nil
		}
	}
}

// IsBlank reports whether a cell is a usual spelling of a blank, among numbers or words.
func IsBlank(cell string) bool { return isBlankNumber(cell) }
