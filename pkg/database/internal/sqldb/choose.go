package sqldb

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ebb-sampler/ebb/internal/advice"
	"github.com/ebb-sampler/ebb/internal/wording"
	"github.com/ebb-sampler/ebb/pkg/database"
	"github.com/ebb-sampler/ebb/pkg/database/internal/sqltext"
	"github.com/ebb-sampler/ebb/pkg/table"
)

// ledgers are the tables in which tools note the migrations that they have run. A
// destination has its own.
var ledgers = strings.Fields(`__diesel_schema_migrations __drizzle_migrations __efmigrationshistory __efmigrationslock _prisma_migrations
	_sqlx_migrations alembic_version ar_internal_metadata atlas_schema_revisions databasechangelog databasechangeloglock django_migrations
	doctrine_migration_versions flyway_schema_history goose_db_version gorp_migrations knex_migrations knex_migrations_lock migrations
	pgmigrations room_master_table schema_migrations sequelizemeta`)

// choose takes out of a catalog what is not to be read, and returns the options of each table that stays.
func choose(c *database.Catalog, o table.ReadOptions) ([]table.ReadOptions, error) {
	for _, name := range o.Drop {
		if i := c.Index(name); i >= 0 {
			dropTable(c, i)
			continue
		}
		i, j, err := find(c, name, "Drop")
		if err != nil {
			return nil, err
		}
		if dropColumn(c, i, j); len(c.Tables[i].Columns) == 0 {
			dropTable(c, i)
		}
	}
	for i := len(c.Tables) - 1; i >= 0; i-- {
		if t := &c.Tables[i]; slices.Contains(ledgers, strings.ToLower(strings.TrimPrefix(t.Name, t.Schema+"."))) && len(t.ForeignKeys) == 0 {
			wording.Note(o.Note, "left out table %q, which lists migrations", t.Name)
			dropTable(c, i)
		}
	}
	options := make([]table.ReadOptions, len(c.Tables))
	for i, t := range c.Tables {
		options[i] = table.ReadOptions{
			Types: map[string]table.Kind{}, DateOrder: o.DateOrder, Blanks: o.Blanks, NotBlanks: o.NotBlanks, Like: database.Like(o.Like, t.Name),
			Note:   func(text string) { wording.Note(o.Note, "table %q: %s", t.Name, text) },
			Advise: func(text fmt.Stringer) { o.Tell(advice.Sprintf("table %q: %v", t.Name, text)) },
		}
	}
	for _, name := range slices.Sorted(maps.Keys(o.Types)) {
		i, j, err := find(c, name, "Types")
		if err != nil {
			return nil, err
		}
		options[i].Types[c.Tables[i].Columns[j].Name] = o.Types[name]
	}
	for _, name := range o.Public {
		i, j, err := find(c, name, "Public")
		if err != nil {
			return nil, err
		}
		options[i].Public = append(options[i].Public, c.Tables[i].Columns[j].Name)
	}
	return options, nil
}

func find(c *database.Catalog, name, option string) (i, j int, err error) {
	for i, t := range c.Tables {
		if j := slices.IndexFunc(t.Columns, func(c database.Column) bool { return t.Name+"."+c.Name == name }); j >= 0 {
			return i, j, nil
		}
	}
	return 0, 0, advice.Mark(table.ErrUnknownColumn, advice.Errorf("%s: %q is not TABLE.COLUMN for any table", advice.Field(option), wording.Clip(name)))
}

// dropTable removes table i, and the foreign keys that name it.
func dropTable(c *database.Catalog, i int) {
	c.Tables = slices.Delete(c.Tables, i, i+1)
	for k := range c.Tables {
		t := &c.Tables[k]
		t.ForeignKeys = slices.DeleteFunc(t.ForeignKeys, func(fk database.ForeignKey) bool { return fk.Parent == i })
		for n := range t.ForeignKeys {
			if t.ForeignKeys[n].Parent > i {
				t.ForeignKeys[n].Parent--
			}
		}
	}
}

// dropColumn removes column j of table i, and whatever depends on it.
func dropColumn(c *database.Catalog, i, j int) {
	t := &c.Tables[i]
	name := t.Columns[j].Name
	mentions := func(sql string) bool { return sqltext.Mentions(sql, c.Dialect, name) }
	shift := func(key []int) []int { // to nil, if it has the column
		if slices.Contains(key, j) {
			return nil
		}
		key = slices.Clone(key)
		for k := range key {
			if key[k] > j {
				key[k]--
			}
		}
		return key
	}
	t.Columns, t.PrimaryKey, t.Checks = slices.Delete(t.Columns, j, j+1), shift(t.PrimaryKey), slices.DeleteFunc(t.Checks, mentions)
	t.Indexes = slices.DeleteFunc(t.Indexes, func(x database.Index) bool { return mentions(x.Where) || slices.ContainsFunc(x.Terms, mentions) })
	for k := range t.Columns {
		if mentions(t.Columns[k].Generated) {
			t.Columns[k].Generated = ""
		}
	}
	for k := range t.Unique {
		t.Unique[k] = shift(t.Unique[k])
	}
	t.Unique = slices.DeleteFunc(t.Unique, func(key []int) bool { return key == nil })
	for k := range c.Tables {
		keys := c.Tables[k].ForeignKeys
		for n := range keys {
			if k == i {
				keys[n].Columns = shift(keys[n].Columns)
			}
			if keys[n].Parent == i {
				keys[n].ParentColumns = shift(keys[n].ParentColumns)
			}
		}
		c.Tables[k].ForeignKeys = slices.DeleteFunc(keys, func(fk database.ForeignKey) bool { return fk.Columns == nil || fk.ParentColumns == nil })
	}
}
