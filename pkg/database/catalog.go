package database

import (
	"slices"
	"strconv"
)

// A Catalog describes the tables of a database and how they are related. It is
// stored in model files, so it holds no cell, no address and no password.
type Catalog struct {
	// Dialect is that of the types and checks: "sqlite", "postgres", or empty for files.
	Dialect string  `json:"dialect,omitempty"`
	Tables  []Table `json:"tables"`
}

// A Table describes one table. Its keys give columns by their place in Columns.
type Table struct {
	Name        string       `json:"name"`
	Columns     []Column     `json:"columns"`
	PrimaryKey  []int        `json:"primary_key,omitempty"`
	Unique      [][]int      `json:"unique,omitempty"`
	ForeignKeys []ForeignKey `json:"foreign_keys,omitempty"`
	Checks      []string     `json:"checks,omitempty"`  // as SQL
	Dialect     string       `json:"dialect,omitempty"` // in which the checks are worked out: the catalog's
	// Inferred says that the primary and unique keys were not declared.
	Inferred bool `json:"inferred,omitempty"`

	// Schema is that of a PostgreSQL table outside the default one. Name then starts with it and a dot.
	Schema  string  `json:"schema,omitempty"`
	Indexes []Index `json:"indexes,omitempty"` // other than those of the keys
}

// A Column is what a database declares of a column.
type Column struct {
	Name    string `json:"name"`
	Type    string `json:"type,omitempty"` // as SQL; empty for a file's column
	NotNull bool   `json:"not_null,omitempty"`
	Length  int    `json:"length,omitempty"`  // the most characters; 0 for any number
	Largest int64  `json:"largest,omitempty"` // whole number that the type holds; 0 if it is not declared

	Class  Class    `json:"class,omitempty"`  // empty for a file's column
	Values []string `json:"values,omitempty"` // of an enum, in their order
	// Filler stands in every cell that is not blank, if Ebb does not learn the type.
	Filler *string `json:"filler,omitempty"`
	// Serial says that the database numbers the rows that come without this column.
	Serial        bool   `json:"serial,omitempty"`
	Autoincrement bool   `json:"autoincrement,omitempty"` // SQLite never gives a number twice
	Default       string `json:"default,omitempty"`       // as SQL
	Generated     string `json:"generated,omitempty"`     // the SQL from which the database computes it
	Collation     string `json:"collation,omitempty"`     // one that SQLite has built in
}

// Room returns how many characters a made-up value may have, or 0 for any number.
// In a type of numbers, that is as many digits as it holds whatever they are.
func (c *Column) Room() int {
	if c.Largest == 0 {
		return c.Length
	}
	return max(1, len(strconv.FormatUint(uint64(c.Largest)+1, 10))-1)
}

// A ForeignKey says that some columns of a table name a row of its parent.
type ForeignKey struct {
	Columns       []int `json:"columns"`
	Parent        int   `json:"parent"` // its place in the catalog
	ParentColumns []int `json:"parent_columns"`
	Inferred      bool  `json:"inferred,omitempty"`

	OnDelete string `json:"on_delete,omitempty"` // such as CASCADE; empty for NO ACTION
	OnUpdate string `json:"on_update,omitempty"`
	Deferred bool   `json:"deferred,omitempty"` // it is checked when a transaction commits
}

// Index returns the place of the table with a name, or −1.
func (c *Catalog) Index(name string) int {
	return slices.IndexFunc(c.Tables, func(t Table) bool { return t.Name == name })
}

// Keys returns each set of columns in which no two rows agree, the primary key first.
func (t *Table) Keys() [][]int {
	if len(t.PrimaryKey) == 0 {
		return t.Unique
	}
	return append([][]int{t.PrimaryKey}, t.Unique...)
}

// ForeignColumns returns the columns of all foreign keys. One that several share is repeated.
func (t *Table) ForeignColumns() (columns []int) {
	for _, key := range t.ForeignKeys {
		columns = append(columns, key.Columns...)
	}
	return columns
}

// Refers reports whether column j is part of a foreign key.
func (t *Table) Refers(j int) bool {
	return slices.ContainsFunc(t.ForeignKeys, func(key ForeignKey) bool { return slices.Contains(key.Columns, j) })
}
