package infer

import (
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/ebb-sampler/ebb/internal/lexicon"
	"github.com/ebb-sampler/ebb/pkg/table"
	"github.com/ebb-sampler/ebb/pkg/table/internal/scalar"
)

// A naming says what the whole numbers of a column are for.
type naming int

const (
	measures      naming = iota
	namesThings          // such as stores, whose numbers are levels
	namesSubjects        // rows or people, whose numbers are identifiers
)

// numbers sums up a column of whole numbers.
type numbers struct {
	distinct       []float64 // sorted
	cells          int       // with placeholders counted once
	repeats        int       // cells whose value came before
	low, high      float64   // without placeholders
	median, spread float64
}

func (b *builder) numbers() numbers {
	const placeholders = 3 // of the least values, such as −1 and 0, may stand for no key
	values := make([]float64, 0, b.values)
	for i := range b.rows {
		if v := b.cells.At(i); !scalar.IsBlank(v) {
			values = append(values, v)
		}
	}
	slices.Sort(values)
	values = slices.CompactFunc(values, func(v, w float64) bool { return v == w && v <= 0 })
	n := numbers{cells: len(values), median: values[len(values)/2], spread: values[3*len(values)/4] - values[len(values)/4]}
	n.distinct = slices.Compact(values)
	last := len(n.distinct) - 1
	n.low, n.high, n.repeats = n.distinct[min(placeholders, last)], n.distinct[last], n.cells-last-1
	return n
}

// naming decides whether whole numbers measure something, or name it.
func (b *builder) naming() naming {
	n, header := b.numbers(), lexicon.Read(b.name)
	many, fits := len(n.distinct) > fewValues, len(n.distinct) <= table.MaxLevels
	code := header.Role == lexicon.Thing && header.Key || header.Role == lexicon.Postcode
	keys := code && (many || header.Role == lexicon.Postcode && 2*n.repeats >= n.cells) || b.holdsKeys(n, header)
	switch {
	case !keys:
		return measures
	case b.public && fits, fits && (code || header.Role == lexicon.Thing) && 2*n.repeats >= n.cells:
		return namesThings
	case b.public:
		return measures
	}
	return namesSubjects
}

// holdsKeys reports whether the numbers were issued.
func (b *builder) holdsKeys(n numbers, header lexicon.Header) bool {
	const enough = 20_000 // different values are rare however long the file is
	distinct, least := len(n.distinct), n.distinct[0]
	many := distinct > fewValues
	isTime := n.low > 6e8 && n.high < 2.2e9 || n.low > 6e11 && n.high < 2.2e12 // Unix seconds or milliseconds
	switch {
	case distinct == 1:
		return false
	case header.NamesKeys():
		return many || distinct == n.cells
	case n.low < 0:
		return false
	case header.Serial:
		return many && (4*distinct > min(n.cells, enough) || n.low >= 1e4)
	case rowName().MatchString(lexicon.Words(b.name)) || b.headerless && b.position == 0 && many && least >= 0 && least <= 1 && n.high < float64(b.rows+1):
		return distinct == b.values
	case isTime || !many:
		return false
	case n.low >= 1e8: // as long as a telephone or account number
		return !n.areAmounts(b.name, header)
	case header.Role == lexicon.Person && n.low >= 1e4 && n.repeats > 0, n.recurAsKeys():
		return true
	}
	// With no name to go by: long, nearly all different, and issued in a run.
	return b.headerless && n.low >= 1e5 && 10*distinct >= 9*min(n.cells, enough) && n.spread < n.median/20
}

// recurAsKeys reports whether long numbers of one width recur far more than their
// density explains, or fill a run. A measurement that recurs is round, or is
// as likely as its neighbours.
func (n numbers) recurAsKeys() bool {
	values := n.distinct[slices.IndexFunc(n.distinct, func(v float64) bool { return 10*v > n.low }):]
	low, width := values[0], func(v float64) int { return len(strconv.FormatInt(int64(v), 10)) }
	long := low >= 1e6 || low >= 1e5 && n.high > 5*low && n.median > 3*low // salaries of six digits crowd at the low end
	if !long || width(low) != width(n.high) || 4*n.repeats < n.cells || areDates(values) {
		return false
	}
	round := countFunc(values, func(v float64) bool { return math.Mod(v, 5) == 0 || math.Mod(v, 10) == 9 })
	neighbours := 0
	for i := 1; i < len(values); i++ {
		if values[i]-values[i-1] == 1 {
			neighbours++
		}
	}
	scattered, run := 10*neighbours < len(values), 100*neighbours >= 95*len(values)
	return 3*round < 2*len(values) && (scattered || run)
}

// areDates reports whether every number reads as a date in one layout.
func areDates(values []float64) bool {
	return slices.ContainsFunc([]string{compactDate, "01022006", "02012006"}, func(layout string) bool {
		return !slices.ContainsFunc(values, func(v float64) bool {
			day, err := time.Parse(layout, strconv.FormatInt(int64(v), 10))
			return err != nil || day.Year() < 1850 || day.Year() > 2150
		})
	})
}

// makeLevels makes a category of a column of whole numbers.
func (b *builder) makeLevels(c *table.Column) {
	*c = table.Column{Name: c.Name, Blank: c.Blank, Kind: table.Category, Numeric: true}
	text := func(v float64) string { return strconv.FormatInt(int64(v), 10) }
	for _, v := range b.numbers().distinct {
		c.Levels = append(c.Levels, text(v))
	}
	slices.Sort(c.Levels)
	levels := make([]int32, b.rows)
	for i := range levels {
		levels[i] = scalar.BlankInt
		if v := b.cells.At(i); !scalar.IsBlank(v) {
			level, _ := slices.BinarySearch(c.Levels, text(v))
			levels[i] = int32(level)
		}
	}
	b.cells.Vector = scalar.Vector{Ints: levels, Divisor: 1}
}
