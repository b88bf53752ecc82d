package database

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ebb-sampler/ebb/internal/wording"
	"github.com/ebb-sampler/ebb/pkg/database/internal/sqltext"
	"github.com/ebb-sampler/ebb/pkg/table"
)

// MaxTables is the most tables of a database.
const MaxTables = 2000

// Validate checks a catalog that came from a file.
func (c *Catalog) Validate() error {
	switch {
	case c == nil || len(c.Tables) == 0:
		return errors.New("the catalog has no tables")
	case len(c.Tables) > MaxTables:
		return fmt.Errorf("%d tables are more than the limit of %d", len(c.Tables), MaxTables)
	case !slices.Contains([]string{"", sqltext.SQLite, sqltext.Postgres}, c.Dialect):
		return fmt.Errorf("%q is not a dialect of SQL", wording.Clip(c.Dialect))
	}
	for i := range c.Tables {
		t := &c.Tables[i]
		if c.Index(t.Name) != i {
			return fmt.Errorf("two tables are named %q", wording.Clip(t.Name))
		}
		if err := errors.Join(t.validateColumns(), c.validateKeys(t)); err != nil {
			return fmt.Errorf("the description of table %q is damaged: %w", wording.Clip(t.Name), err)
		}
	}
	return nil
}

func (t *Table) validateColumns() error {
	if len(t.Columns) == 0 {
		return errors.New("it has no columns")
	}
	if strings.Contains(t.Name+t.Schema, "\x00") {
		return errors.New("its name has a zero byte")
	}
	seen := map[string]bool{}
	for _, c := range t.Columns {
		switch {
		case seen[c.Name]:
			return fmt.Errorf("two columns are named %q", wording.Clip(c.Name))
		case strings.Contains(c.Name+strings.Join(c.Values, ""), "\x00"):
			return fmt.Errorf("column %q has a zero byte", wording.Clip(c.Name))
		case c.Length < 0 || c.Largest < 0:
			return fmt.Errorf("column %q has a negative size", wording.Clip(c.Name))
		}
		seen[c.Name] = true
	}
	return table.CheckWidth(len(t.Columns))
}

func (c *Catalog) validateKeys(t *Table) error {
	if slices.ContainsFunc(t.Keys(), func(key []int) bool { return !t.has(key) }) {
		return errors.New("a key is not made of its columns")
	}
	for _, key := range t.ForeignKeys {
		switch {
		case !t.has(key.Columns):
			return errors.New("a foreign key is not made of its columns")
		case key.Parent < 0 || key.Parent >= len(c.Tables):
			return errors.New("a foreign key names no table")
		case len(key.ParentColumns) != len(key.Columns) || !c.Tables[key.Parent].has(key.ParentColumns):
			return errors.New("a foreign key does not fit its parent")
		}
	}
	return nil
}

// has reports whether a key is one or more of the table's columns.
func (t *Table) has(key []int) bool {
	return len(key) > 0 && slices.Min(key) >= 0 && slices.Max(key) < len(t.Columns)
}
