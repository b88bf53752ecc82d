package infer

import (
	"maps"
	"slices"
	"strings"

	"github.com/ebb-sampler/ebb/internal/advice"
	"github.com/ebb-sampler/ebb/internal/lazy"
	"github.com/ebb-sampler/ebb/internal/lexicon"
	"github.com/ebb-sampler/ebb/pkg/table"
	"github.com/ebb-sampler/ebb/pkg/table/internal/scalar"
)

// maxCodes is the most different numbers with decimals that are taken for codes.
const maxCodes = 2000

// decimals gathers the ways in which a column writes its numbers with decimals.
type decimals struct {
	fewest  int                  // places
	zeros   int                  // the most places of a cell that ends in 0
	written map[reading]struct{} // once a cell ends in a zero that another lacks
}

func (d *decimals) add(r reading, cell string) {
	if d.fewest == 0 || r.places < d.fewest {
		d.fewest = r.places
	}
	if cell[len(cell)-1] == '0' {
		d.zeros = max(d.zeros, r.places)
	}
	if d.zeros > d.fewest && len(d.written) <= maxCodes {
		if d.written == nil {
			d.written = map[reading]struct{}{}
		}
		d.written[r] = struct{}{}
	}
}

// holdsDecimalCodes reports whether a last zero tells cells apart, as in the diagnoses
// 250.0 and 250.00 or the versions 3.9 and 3.10. Codes also recur, and lie far apart.
func (b *builder) holdsDecimalCodes() bool {
	s, written := b.spellings[0], len(b.decimals.written)
	if b.kind != "" || !b.keepsSpelling() || s.duration != nil || s.prefix+s.suffix != "" || b.most > 4 || written == 0 || written > maxCodes {
		return false
	}
	values, spelled := map[float64]bool{}, map[float64]bool{}
	for i := 0; i < b.rows && len(values) <= maxCodes; i++ {
		if v := b.cells.At(i); !scalar.IsBlank(v) {
			values[v] = true
		}
	}
	for r := range b.decimals.written {
		spelled[r.value] = true
	}
	sorted := slices.Sorted(maps.Keys(values))
	n, twins := len(sorted), len(spelled) < written
	steps := (sorted[n-1] - sorted[0]) * scalar.PowersOfTen[max(0, b.cells.Decimals)]
	return sorted[0] >= 0 && n <= maxCodes && 5*n <= b.values && float64(8*n) < steps && (twins || n <= fewValues)
}

func (b *builder) readAsCodes() {
	b.kind, b.spellings, b.stale = table.Category, nil, true
	b.o.Tell(advice.Sprintf("column %q has a few numbers whose last zeros differ, and is read as codes; for numbers, say %s",
		b.name, advice.Entry("Types", b.name, table.Real)))
}

// lettered matches a code or key such as F741, V45.81 or 112B. It leaves out the letters
// that are mistyped for digits, and those that stand for thousands and millions.
var lettered = lazy.Regexp(`^([A-HJ-NP-Z][A-Z]{0,2}-?\d+(\.\d+)?|\d+[A-HJNP-Z])$`)

// areLettered reports whether numbers, and the strays among them, are keys or codes
// of which some have a letter. One such stray among numbers that recur is a slip.
func areLettered(values, strays []word) bool {
	if slices.ContainsFunc(strays, func(w word) bool { return !lettered().MatchString(w.text) }) {
		return false
	}
	unique := countFunc(values, func(w word) bool { return w.count == 1 && isDigits(w.text) })
	return len(strays) >= 3 || unique+len(strays) == len(values)
}

// issuesLettered reports whether the values are keys: many whole numbers, and a few with
// a letter. Under the name of a thing they are codes.
func (b *builder) issuesLettered(values []word) bool {
	if role := lexicon.Read(b.name).Role; role == lexicon.Thing || role == lexicon.Postcode {
		return false
	}
	plain := countFunc(values, func(w word) bool { return isDigits(w.text) })
	others := countFunc(values, func(w word) bool { return lettered().MatchString(w.text) && !strings.Contains(w.text, ".") })
	return plain > fewValues && others > 0 && plain+others == len(values) && float64(plain) >= leastShare*float64(len(values))
}
