package sqldb

import (
	"slices"
	"strconv"
	"strings"

	"github.com/ebb-sampler/ebb/pkg/database"
	"github.com/ebb-sampler/ebb/pkg/database/internal/sqltext"
)

// Places returns those of some columns, or nil if one is not there. Case counts only where it must.
func Places(t *database.Table, names ...string) (places []int) {
	for _, name := range names {
		j := slices.IndexFunc(t.Columns, func(c database.Column) bool { return c.Name == name })
		if j < 0 {
			j = slices.IndexFunc(t.Columns, func(c database.Column) bool { return strings.EqualFold(c.Name, name) })
		}
		if j < 0 {
			return nil
		}
		places = append(places, j)
	}
	return places
}

// AddUnique gives a table a unique key, unless it has that key.
func AddUnique(t *database.Table, key []int) {
	if key != nil && !isKey(t, key) {
		t.Unique = append(t.Unique, key)
	}
}

// AddIndex gives a table an index. One that is unique, whole and of plain columns becomes a key.
func AddIndex(t *database.Table, index database.Index, dialect string) {
	var names []string
	for _, term := range index.Terms {
		if tokens, _ := sqltext.Split(term, dialect); len(tokens) == 1 || len(tokens) == 2 && tokens[1].Is("asc", "desc") {
			names = append(names, tokens[0].Text)
		}
	}
	if key := Places(t, names...); index.Unique && index.Where == "" && len(key) == len(index.Terms) {
		AddUnique(t, key)
	} else {
		t.Indexes = append(t.Indexes, index)
	}
}

// AddForeignKey gives table i a foreign key, unless it has that key. It reports whether the key names one of its parent.
func AddForeignKey(c *database.Catalog, i int, fk database.ForeignKey) bool {
	if fk.Parent < 0 || fk.Columns == nil || len(fk.Columns) != len(fk.ParentColumns) || !isKey(&c.Tables[fk.Parent], fk.ParentColumns) {
		return false
	}
	t := &c.Tables[i]
	if !slices.ContainsFunc(t.ForeignKeys, func(k database.ForeignKey) bool { return k.Parent == fk.Parent && slices.Equal(k.Columns, fk.Columns) }) {
		t.ForeignKeys = append(t.ForeignKeys, fk)
	}
	return true
}

// Sizes returns the numbers in the parentheses of a type, as in NUMERIC(10,2).
func Sizes(sql string) (sizes []int) {
	_, inside, _ := strings.Cut(sql, "(")
	inside, _, _ = strings.Cut(inside, ")")
	for text := range strings.SplitSeq(inside, ",") {
		if n, err := strconv.Atoi(strings.TrimSpace(text)); err == nil {
			sizes = append(sizes, n)
		}
	}
	return sizes
}

// LargestDecimal returns the largest whole number of a type such as NUMERIC(10,2), or 0 if an int64 is the lower limit.
func LargestDecimal(sql string) int64 {
	sizes := append(Sizes(sql), 0, 0)
	if digits := sizes[0] - sizes[1]; digits > 0 && digits <= 18 {
		largest, _ := strconv.ParseInt(strings.Repeat("9", digits), 10, 64)
		return largest
	}
	return 0
}
