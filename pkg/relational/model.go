// Package relational learns related tables, and draws new ones whose keys hold.
//
// Each table is drawn by ordinary jobs, with cells of its parents given. One parent owns a
// row: that parent's row says how many it has. The other parents are chosen among the rows
// that exist. Rows in a sequence also see the rows before them.
//
// A new database is drawn in shards, whose links stay within them. So memory does not grow
// with the scale. This package runs no job itself: see [Runner].
package relational

import (
	"math"
	"slices"

	"github.com/ebb-sampler/ebb/internal/columns/cells"
	"github.com/ebb-sampler/ebb/pkg/database"
	"github.com/ebb-sampler/ebb/pkg/model/tabular"
	"github.com/ebb-sampler/ebb/pkg/table"
)

// A Model is the law of a database. Nothing changes it once it is trained.
type Model struct {
	Catalog *database.Catalog `json:"catalog"`
	Tables  []*plan           `json:"tables"`
	// Order lists the tables with each after its parents, but for late links.
	Order []int `json:"order"`
	// Joined says that the model is of one table whose subjects recur. That is the last
	// table, and the others hold what is constant for a subject.
	Joined bool `json:"joined,omitempty"`
	// Header is the schema of that table, without its columns.
	Header *table.Schema `json:"header,omitempty"`
}

// A plan says how one table is made.
type plan struct {
	Rows int `json:"rows"` // of the real table
	// Copy is the schema of a table that is copied whole.
	Copy *table.Schema `json:"copy,omitempty"`
	// Parents are those of the copied rows, by link.
	Parents [][]int32 `json:"parents,omitempty"`

	Origins []origin `json:"origins"` // of each column
	Links   []link   `json:"links"`   // for each foreign key
	// Owner is the link whose parent says how many rows it has, or −1.
	Owner int `json:"owner"`
	// Unowned is the number of real rows in which that key is blank.
	Unowned int `json:"unowned,omitempty"`
	// Choices are the other links, as they are chosen. Late ones are not among them.
	Choices []int `json:"choices,omitempty"`
	// Time is the column by which a parent's rows follow each other, or −1.
	Time int `json:"time"`

	// Scattered are dates that are moved back at random, since only their average may be kept.
	Scattered []int `json:"scattered,omitempty"`

	Runs       []run       `json:"runs,omitempty"`
	Aggregates []aggregate `json:"aggregates,omitempty"`

	// Choose draws what the chosen parents should be like, and Draw the row's own cells. Either may be nil.
	Choose *step `json:"choose,omitempty"`
	Draw   *step `json:"draw,omitempty"`

	copied     *table.Frame
	columns    map[variable]*table.Column // that spell the variables of new rows
	schema     *table.Schema              // of the output
	checks     []namedCheck
	lateChecks []namedCheck // name a column that a late link fills
}

// An origin says where the cells of a column come from. With no field set, they are drawn.
type origin struct {
	// From is the cell of a parent that the column repeats, as a foreign key does.
	From *feature `json:"from,omitempty"`
	// Column spells cells that are not learnt: serial numbers, made-up values or one constant.
	Column *table.Column `json:"column,omitempty"`
	// Serial is the first serial number.
	Serial int64 `json:"serial,omitempty"`
	// Blank says that the constant is a blank.
	Blank bool `json:"blank,omitempty"`
}

func (o *origin) isDrawn() bool { return o.From == nil && o.Column == nil }

// A link is how a foreign key finds its parent.
type link struct {
	// Late says that it does so after all tables are drawn, as it would close a cycle.
	Late bool `json:"late,omitempty"`
	// Optional says that the key may be blank.
	Optional bool `json:"optional,omitempty"`
	// Unique says that no two rows have one parent.
	Unique bool `json:"unique,omitempty"`
	// Stays says that the rows of one owner mostly name the same row of a copied table, as an album's tracks do a genre.
	Stays bool `json:"stays,omitempty"`
	// Depths counts the rows at each depth of a table that refers to itself.
	Depths []int  `json:"depths,omitempty"`
	Level  *level `json:"level,omitempty"`

	// Traits are features of the parent that depend on the row, the most telling first.
	Traits []feature `json:"traits,omitempty"`
	// Same are features in which the row and its parent agree, such as the customer of both.
	Same []pair `json:"same,omitempty"`
	// Apart are other parents of the row that this one never is, as a payee is not the payer.
	Apart []pair `json:"apart,omitempty"`
	// Before and After are times of the row that are at most, or at least, one of the parent.
	Before []pair `json:"before,omitempty"`
	After  []pair `json:"after,omitempty"`
}

// A pair is a feature of a row, and one of its parent.
type pair struct {
	Row    feature `json:"row"`
	Parent feature `json:"parent"`
}

// A run is an identifier that stays for some rows of a sequence, as a session's does.
type run struct {
	Column   int   `json:"column"`
	Constant []int `json:"constant,omitempty"` // columns that stay with it
}

// A step is one model of a table: its columns are the context, and then what it draws.
type step struct {
	Context []feature `json:"context,omitempty"`
	Drawn   []feature `json:"drawn"`

	table *cells.Table
	model *tabular.Model // nil in a draft
}

func (s *step) column(k int) *table.Column { return &s.table.Columns.Columns[k] }

// steps returns those that the table has.
func (p *plan) steps() []*step {
	var all []*step
	for _, s := range []*step{p.Choose, p.Draw} {
		if s != nil {
			all = append(all, s)
		}
	}
	return all
}

// span returns the least and the greatest value of a column. One that is not drawn has no bounds.
func (p *plan) span(column int) (lo, hi float64) {
	if k := slices.IndexFunc(p.drawn(), own(cell(column)).equal); k >= 0 && p.Origins[column].isDrawn() {
		return p.Draw.table.Span(len(p.Draw.Context) + k)
	}
	return math.Inf(-1), math.Inf(1)
}

// isGenerated reports whether the table gets new rows.
func (p *plan) isGenerated() bool { return p.Copy == nil && p.Rows > 0 }

// Schemas returns how the cells of each table are spelled. A table without rows has none.
func (m *Model) Schemas() []*table.Schema {
	all := make([]*table.Schema, len(m.Tables))
	for t, p := range m.Tables {
		all[t] = p.schema
	}
	return all
}

// Copied returns the rows of a table that is copied whole, or nil.
func (m *Model) Copied(t int) *table.Frame { return m.Tables[t].copied }

// key returns a foreign key of a table.
func (m *Model) key(t, link int) *database.ForeignKey { return &m.Catalog.Tables[t].ForeignKeys[link] }

// follow returns the table at the end of a path of links.
func (m *Model) follow(t int, path []int) int {
	for _, k := range path {
		t = m.key(t, k).Parent
	}
	return t
}

// A child is a table, and its link to some parent.
type child struct{ table, link int }

// children lists the links to a table from those that get new rows.
func (m *Model) children(parent int) []child {
	var all []child
	for t, p := range m.Tables {
		for k, key := range m.Catalog.Tables[t].ForeignKeys {
			if key.Parent == parent && p.isGenerated() {
				all = append(all, child{t, k})
			}
		}
	}
	return all
}

// isKey reports whether a column is part of the primary key, or of a foreign one.
func (m *Model) isKey(t, column int) bool {
	described := &m.Catalog.Tables[t]
	return slices.Contains(described.PrimaryKey, column) || described.Refers(column)
}
