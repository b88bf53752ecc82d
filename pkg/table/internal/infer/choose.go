package infer

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/ebb-sampler/ebb/internal/advice"
	"github.com/ebb-sampler/ebb/internal/wording"
	"github.com/ebb-sampler/ebb/pkg/table"
	"github.com/ebb-sampler/ebb/pkg/table/internal/scalar"
)

// newBuilders returns a builder for each column that the options keep.
func newBuilders(h Heading, o *table.ReadOptions) ([]*builder, error) {
	names := columnNames(h, o)
	like := make([]*table.Column, len(names))
	if o.Like != nil && len(o.Like.Columns) > 0 {
		for k, j := range named(names).Match(named(o.Like.Names())) {
			if j >= 0 {
				like[j], names[j] = &o.Like.Columns[k], o.Like.Name(k)
			}
		}
	}
	builders := make([]*builder, len(names))
	for j, name := range names {
		b := &builder{o: o, name: name, position: j, headerless: h.Headerless, unnamed: h.Headerless || h.Names[j] == ""}
		if h.Stored != nil {
			b.stored = h.Stored[j]
		}
		if h.Declared != nil {
			b.declared = h.Declared[j]
		}
		if c := like[j]; c != nil && (c.Kind != table.Category || len(c.Levels) > 0) {
			b.kind, b.layout = cmp.Or(loosely[c.Kind], c.Kind), c.Layout
			if scalar.HasShortYear(c.Layout) {
				b.firstYear = cmp.Or(c.FirstYear, scalar.UsualFirstYear)
			}
		}
		builders[j] = b
	}
	all := named(names)
	for _, name := range slices.Sorted(maps.Keys(o.Types)) {
		j, err := all.Index(name)
		if err == nil {
			err = builders[j].ask(o.Types[name])
		}
		if err != nil {
			return nil, advice.Errorf("%s: %w", advice.Field("Types"), err)
		}
	}
	for _, name := range o.Public {
		j, err := all.Index(name)
		if err != nil {
			return nil, advice.Errorf("%s: %w", advice.Field("Public"), err)
		}
		builders[j].public = true
	}
	for _, name := range o.Drop {
		j, err := all.Index(name)
		if err != nil {
			return nil, advice.Errorf("%s: %w", advice.Field("Drop"), err)
		}
		builders[j] = nil
	}
	leaveOutIndex(builders)
	if builders = slices.DeleteFunc(builders, func(b *builder) bool { return b == nil }); len(builders) == 0 {
		return nil, advice.Errorf("%s leaves no column", advice.Field("Drop"))
	}
	if j := slices.IndexFunc(builders, func(b *builder) bool { return b.stored == StoredOther }); j >= 0 {
		name := builders[j].name
		return nil, advice.Errorf("column %q holds %s, which Ebb does not read: say %s", name, builders[j].declared.Holds, advice.Set("Drop", strconv.Quote(name)))
	}
	return builders, nil
}

// What ReadOptions.Like asks of a column is looser than a kind.
const (
	anyNumber table.Kind = "number"
	anyLevels table.Kind = "levels"
)

var loosely = map[table.Kind]table.Kind{table.Integer: anyNumber, table.Real: anyNumber, table.Boolean: anyLevels, table.Category: anyLevels}

// named returns a schema of names alone, in which to look columns up.
func named(names []string) *table.Schema {
	s := &table.Schema{Columns: make([]table.Column, len(names))}
	for j, name := range names {
		s.Columns[j].Name = name
	}
	return s
}

// columnNames returns a distinct name for each column.
func columnNames(h Heading, o *table.ReadOptions) []string {
	names, taken := make([]string, len(h.Names)), map[string]bool{}
	for j, name := range h.Names {
		if h.Declared == nil || !h.Declared[j].Nulls {
			name = cleanText(name)
		}
		if h.Headerless || name == "" && j > 0 {
			name = wording.PositionName(j)
		}
		for names[j] = name; taken[names[j]]; {
			names[j] += "_" + strconv.Itoa(j+1)
		}
		if taken[names[j]] = true; names[j] != name {
			wording.Note(o.Note, "column %d repeats the name %q, and is now %q", j+1, name, names[j])
		}
	}
	return names
}

// cleanText gives one spelling to texts that look the same, and undoes the
// guard that writers put before a formula.
func cleanText(text string) string {
	if rest, ok := strings.CutPrefix(text, "'"); ok && scalar.IsFormula(rest) {
		text = rest
	}
	return norm.NFC.String(strings.ReplaceAll(text, "\u00a0", " "))
}
