package sqldb

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/ebb-sampler/ebb/internal/wording"
	"github.com/ebb-sampler/ebb/pkg/database"
	"github.com/ebb-sampler/ebb/pkg/database/internal/sqltext"
)

// expression spells an expression of the source for the destination. It returns the
// empty string for one that is not safe or not portable, and notes that if it has a name.
func (p *Plan) expression(t *Target, sql, name string) string {
	if sql == "" {
		return ""
	}
	tokens, err := sqltext.Expression(sql, p.Source.Dialect)
	if err == nil && p.Source.Dialect != p.Dialect {
		var columns []string
		for _, c := range t.Columns {
			columns = append(columns, c.Name)
		}
		tokens, err = sqltext.Portable(tokens, columns)
	}
	if err != nil {
		p.LeaveOut(t, name, err)
		return ""
	}
	return tokens.String()
}

// LeaveOut notes that a new table lacks something that the source has, unless that has no name.
func (p *Plan) LeaveOut(t *Target, name string, why error) {
	if name != "" {
		wording.Note(p.Note, "table %q is created without %s: %v", t.Source.Name, name, why)
	}
}

// Column spells the name and type of a column, with NOT NULL and its formula.
func (t *Target) Column(j int) string {
	c := &t.Columns[j]
	sql := strings.TrimSpace(sqltext.Quote(c.Name) + " " + c.Type)
	if c.NotNull {
		sql += " NOT NULL"
	}
	if c.Generated != "" {
		sql += " GENERATED ALWAYS AS (" + c.Generated + ")"
	}
	return sql
}

// Default spells the default of a column, if it has one that the destination can take.
func (p *Plan) Default(t *Target, j int) string {
	if c := &t.Columns[j]; !c.Serial && c.Generated == "" {
		return p.expression(t, c.Default, "")
	}
	return ""
}

// Checks spells the conditions of a new table.
func (p *Plan) Checks(t *Target) (checks []string) {
	for _, check := range t.Source.Checks {
		if sql := p.expression(t, check, "the check "+wording.Clip(check)); sql != "" {
			checks = append(checks, sql)
		}
	}
	return checks
}

// Keys spells the primary and unique keys of a new table.
func (t *Target) Keys() (clauses []string) {
	if len(t.Source.PrimaryKey) > 0 {
		clauses = append(clauses, "PRIMARY KEY ("+names(t.Columns, t.Source.PrimaryKey)+")")
	}
	for _, key := range t.Source.Unique {
		if !slices.ContainsFunc(t.Source.Indexes, func(index database.Index) bool { return slices.Equal(index.Key, key) }) {
			clauses = append(clauses, "UNIQUE ("+names(t.Columns, key)+")")
		}
	}
	return clauses
}

var actions = []string{"CASCADE", "RESTRICT", "SET NULL", "SET DEFAULT"}

// ForeignKeys spells those of a new table.
func (p *Plan) ForeignKeys(t *Target) (clauses []string) {
	for _, fk := range t.Source.ForeignKeys {
		parent := p.Targets[fk.Parent]
		sql := fmt.Sprintf("FOREIGN KEY (%s) REFERENCES %s (%s)", names(t.Columns, fk.Columns), parent.SQL, names(parent.Columns, fk.ParentColumns))
		if !isKey(parent.Source, fk.ParentColumns) || p.Dialect == sqltext.Postgres && !refers(&t.Columns[fk.Columns[0]], &parent.Columns[fk.ParentColumns[0]]) {
			p.LeaveOut(t, sql, fmt.Errorf("%s has no such key of that type", parent.SQL))
			continue
		}
		if slices.Contains(actions, fk.OnDelete) {
			sql += " ON DELETE " + fk.OnDelete
		}
		if slices.Contains(actions, fk.OnUpdate) {
			sql += " ON UPDATE " + fk.OnUpdate
		}
		if fk.Deferred {
			sql += " DEFERRABLE INITIALLY DEFERRED"
		}
		clauses = append(clauses, sql)
	}
	return clauses
}

// refers reports whether PostgreSQL lets one column refer to another.
func refers(child, parent *database.Column) bool {
	return child.Class == parent.Class || child.Class == database.Integer && (parent.Class == database.Decimal || parent.Class == database.Float)
}

func isKey(t *database.Table, columns []int) bool {
	return slices.ContainsFunc(t.Keys(), func(key []int) bool {
		return slices.Equal(slices.Sorted(slices.Values(key)), slices.Sorted(slices.Values(columns)))
	})
}

// Index spells an index of a new table, or returns the empty string if the destination cannot have it.
func (p *Plan) Index(t *Target, index database.Index) string {
	name, terms := "the index "+sqltext.Quote(index.Name), make([]string, len(index.Terms))
	for k, term := range index.Terms {
		if terms[k] = p.expression(t, term, name); terms[k] == "" {
			return ""
		}
	}
	sql := "CREATE INDEX "
	if index.Unique {
		sql = "CREATE UNIQUE INDEX "
	}
	sql += sqltext.Quote(index.Name) + " ON " + t.SQL
	if index.Method != "" && p.Dialect == sqltext.Postgres {
		sql += " USING " + sqltext.Quote(index.Method)
	}
	sql += " (" + strings.Join(terms, ", ") + ")"
	if index.Where == "" {
		return sql
	}
	if where := p.expression(t, index.Where, name); where != "" {
		return sql + " WHERE " + where
	}
	return ""
}

// CreateIndex makes an index of a new table that has its rows. One that the destination refuses is left out.
func (p *Plan) CreateIndex(ctx context.Context, conn Conn, t *Target, index database.Index) error {
	sql := p.Index(t, index)
	if sql == "" {
		return nil
	}
	failure, err := Try(ctx, conn, func() error { return conn.Exec(ctx, sql) })
	if failure != nil {
		p.LeaveOut(t, "the index "+sqltext.Quote(index.Name), failure)
	}
	return err
}
