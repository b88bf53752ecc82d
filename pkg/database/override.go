package database

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ebb-sampler/ebb/internal/wording"
)

// Spell returns some columns as [Database.SetKey] takes them: TABLE.COLUMN, or TABLE.A,B.
func (t *Table) Spell(columns []int) string {
	names := make([]string, len(columns))
	for k, j := range columns {
		names[k] = t.Columns[j].Name
	}
	return t.Name + "." + strings.Join(names, ",")
}

// SetKey applies CHILD.COLUMN=PARENT.COLUMN, which replaces any foreign key of that column.
// Commas join the columns of a composite key, and PARENT alone stands for its primary key.
// An empty right side removes a foreign key, or else a primary or unique key that was
// inferred. Call [Database.Link] afterwards.
func (d *Database) SetKey(text string) error {
	err := fmt.Errorf("%q is not CHILD.COLUMN=PARENT.COLUMN", wording.Clip(text))
	for left, right := range cuts(text, "=") { // a name may hold the sign
		child, columns, leftErr := d.resolve(left)
		if leftErr != nil {
			err = leftErr
			continue
		}
		if strings.TrimSpace(right) == "" {
			return d.removeKey(child, columns)
		}
		parent, parentColumns, rightErr := d.resolve(right)
		if p := d.findTable(right); rightErr != nil && p >= 0 && len(d.Tables[p].PrimaryKey) > 0 {
			parent, parentColumns, rightErr = p, d.Tables[p].PrimaryKey, nil
		}
		if rightErr != nil {
			return rightErr
		}
		return d.addKey(child, ForeignKey{Columns: columns, Parent: parent, ParentColumns: parentColumns})
	}
	return err
}

func (d *Database) addKey(t int, key ForeignKey) error {
	child, parent := &d.Tables[t], &d.Tables[key.Parent]
	from, to := child.Spell(key.Columns), parent.Spell(key.ParentColumns)
	if len(key.Columns) != len(key.ParentColumns) {
		return fmt.Errorf("%s and %s differ in their number of columns", from, to)
	}
	if t == key.Parent && slices.Equal(key.Columns, key.ParentColumns) {
		return fmt.Errorf("%s cannot refer to itself", from)
	}
	if _, repeats := d.Rows[key.Parent].Index(key.ParentColumns); repeats > 0 {
		return fmt.Errorf("%s is no key, as it has a repeated value in %s: the parent goes after the =", to, wording.Count(repeats, "row"))
	}
	switch {
	case slices.ContainsFunc(parent.Keys(), sameAs(key.ParentColumns)):
	case len(parent.PrimaryKey) == 0 && parent.Inferred:
		parent.PrimaryKey = key.ParentColumns
	default:
		parent.Unique = append(parent.Unique, key.ParentColumns)
	}
	child.ForeignKeys = append(child.without(key.Columns), key)
	return nil
}

func (d *Database) removeKey(t int, columns []int) error {
	child, same := &d.Tables[t], sameAs(columns)
	if kept := child.without(columns); len(kept) < len(child.ForeignKeys) {
		child.ForeignKeys = kept
		return nil
	}
	if !child.Inferred || !slices.ContainsFunc(child.Keys(), same) {
		return fmt.Errorf("%s is neither a foreign key nor a key that was inferred", child.Spell(columns))
	}
	for _, other := range d.Tables {
		for _, key := range other.ForeignKeys {
			if key.Parent == t && same(key.ParentColumns) {
				return fmt.Errorf("%s refers to %s: remove that key first", other.Spell(key.Columns), child.Spell(columns))
			}
		}
	}
	if child.Unique = slices.DeleteFunc(child.Unique, same); same(child.PrimaryKey) {
		child.PrimaryKey = nil
	}
	return nil
}

// without returns the foreign keys but those of some columns.
func (t *Table) without(columns []int) []ForeignKey {
	return slices.DeleteFunc(slices.Clone(t.ForeignKeys), func(key ForeignKey) bool { return sameAs(columns)(key.Columns) })
}

// sameAs returns the test for some columns, in any order.
func sameAs(columns []int) func([]int) bool {
	sorted := slices.Sorted(slices.Values(columns))
	return func(other []int) bool { return slices.Equal(sorted, slices.Sorted(slices.Values(other))) }
}

// resolve reads TABLE.A,B or TABLE.A,TABLE.B. Names may hold dots and commas.
func (c *Catalog) resolve(text string) (t int, columns []int, err error) {
	names := make([]string, len(c.Tables))
	for t := range names {
		names[t] = c.Tables[t].Name
	}
	err = fmt.Errorf("%q is not TABLE.COLUMN for any of the tables %s", wording.Clip(text), wording.ListSome(names, 10))
	for name, rest := range cuts(text, ".") {
		if t = c.findTable(name); t < 0 {
			continue
		}
		if columns, err = c.Tables[t].resolve(rest); err == nil {
			break
		}
	}
	return t, columns, err
}

// resolve reads names between commas, and takes the longest that fits each time.
func (t *Table) resolve(text string) (columns []int, err error) {
	nameOf := func(c Column) string { return c.Name }
	for parts := strings.Split(text, ","); len(parts) > 0; {
		j, n := -1, len(parts)+1
		for j < 0 && n > 1 {
			n--
			name := strings.Join(parts[:n], ",")
			if j = findName(t.Columns, nameOf, name); j < 0 {
				j = findName(t.Columns, func(c Column) string { return t.Name + "." + c.Name }, name)
			}
		}
		if j < 0 {
			return nil, fmt.Errorf("table %q has no column %q", t.Name, wording.Clip(parts[0]))
		} else if slices.Contains(columns, j) {
			return nil, fmt.Errorf("%s is named twice", t.Spell([]int{j}))
		}
		columns, parts = append(columns, j), parts[n:]
	}
	return columns, nil
}

func (c *Catalog) findTable(name string) int {
	return findName(c.Tables, func(t Table) string { return t.Name }, name)
}

// findName returns the place of the thing with a name, or else with that name in another case, or −1.
func findName[T any](things []T, nameOf func(T) string, name string) int {
	if i := slices.IndexFunc(things, func(x T) bool { return nameOf(x) == name }); i >= 0 {
		return i
	}
	return slices.IndexFunc(things, func(x T) bool { return strings.EqualFold(nameOf(x), strings.TrimSpace(name)) })
}

// cuts yields the text before and after each place of a sign.
func cuts(text, sign string) func(yield func(before, after string) bool) {
	return func(yield func(before, after string) bool) {
		for i := range text {
			if strings.HasPrefix(text[i:], sign) && !yield(text[:i], text[i+len(sign):]) {
				return
			}
		}
	}
}
