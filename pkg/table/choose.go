package table

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
)

// newBuilders returns a builder for each column that the options keep.
func newBuilders(h heading, o *ReadOptions) ([]*builder, error) {
	names := columnNames(h, o)
	like := make([]*Column, len(names))
	if o.Like != nil && len(o.Like.Columns) > 0 {
		for k, j := range matchNames(names, o.Like.Names()) {
			if j >= 0 {
				like[j], names[j] = &o.Like.Columns[k], o.Like.Name(k)
			}
		}
	}
	builders := make([]*builder, len(names))
	for j, name := range names {
		b := &builder{o: o, name: name, position: j, headerless: h.headerless, unnamed: h.headerless || h.names[j] == ""}
		if h.stored != nil {
			b.stored = h.stored[j]
		}
		if c := like[j]; c != nil && (c.Kind != Category || len(c.Levels) > 0) {
			b.kind, b.layout = cmp.Or(loosely[c.Kind], c.Kind), c.Layout
		}
		builders[j] = b
	}
	for _, name := range slices.Sorted(maps.Keys(o.Types)) {
		j, err := findName(names, name)
		if err == nil {
			builders[j].kind, err = ParseKind(string(o.Types[name]))
		}
		if err != nil {
			return nil, fmt.Errorf("--type: %w", err)
		}
	}
	for _, name := range o.Drop {
		j, err := findName(names, name)
		if err != nil {
			return nil, fmt.Errorf("--drop: %w", err)
		}
		builders[j] = nil
	}
	if builders = slices.DeleteFunc(builders, func(b *builder) bool { return b == nil }); len(builders) == 0 {
		return nil, errors.New("--drop leaves no column")
	}
	if j := slices.IndexFunc(builders, func(b *builder) bool { return b.stored == storedOther }); j >= 0 {
		return nil, fmt.Errorf("column %q holds lists, groups or 16-bit floats, which Ebb does not read: say --drop %[1]q", builders[j].name)
	}
	return builders, nil
}

// What ReadOptions.Like asks of a column is looser than a kind.
const (
	anyNumber Kind = "number"
	anyLevels Kind = "levels"
)

var loosely = map[Kind]Kind{Integer: anyNumber, Real: anyNumber, Boolean: anyLevels, Category: anyLevels}
