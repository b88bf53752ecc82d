package postgres

import (
	"context"
	"fmt"
	"slices"

	"github.com/ebb-sampler/ebb/pkg/database"
	"github.com/ebb-sampler/ebb/pkg/database/internal/sqldb"
	"github.com/ebb-sampler/ebb/pkg/database/internal/sqltext"
)

// constraintsQuery lists the foreign keys of a table, and whether this role can drop each and add it again.
const constraintsQuery = `
	SELECT conname, confrelid, pg_get_constraintdef(k.oid), obj_description(k.oid, 'pg_constraint'), connamespace::regnamespace, condeferrable,
		(SELECT bool_and(pg_has_role(relowner, 'USAGE')) FROM pg_class WHERE oid IN (conrelid, confrelid))
	FROM pg_constraint k WHERE contype = 'f' AND conparentid = 0 AND conrelid = $1::regclass ORDER BY conname`

// loosen readies the foreign keys of an existing table for its rows, and returns the statements that
// put them back. Those of an empty table are dropped, since the server checks all rows at once
// many times faster than one by one. Those of a cycle are dropped or deferred.
func loosen(ctx context.Context, db *conn, p *sqldb.Plan, there *catalog, child int) (restore []string, err error) {
	t := p.Targets[child]
	rows, err := sqldb.Strings(ctx, db, constraintsQuery, t.SQL)
	if err != nil {
		return nil, err
	}
	for _, row := range rows {
		name, definition, comment, schema, deferrable, owned := sqltext.Quote(row[0]), row[2], row[3], row[4], row[5] == "t", row[6] == "t"
		parent := slices.IndexFunc(p.Targets, func(t *sqldb.Target) bool {
			return t.Existing != nil && there.oids[there.Index(t.Existing.Name)] == row[1]
		})
		cyclic := parent >= 0 && parent != child && reaches(p.Source, parent, child, map[int]bool{})
		switch {
		case owned && (t.Held.Rows == 0 || cyclic && !deferrable):
			err = db.Exec(ctx, "ALTER TABLE "+t.SQL+" DROP CONSTRAINT "+name)
			if restore = append(restore, "ALTER TABLE "+t.SQL+" ADD CONSTRAINT "+name+" "+definition); comment != "" {
				restore = append(restore, "COMMENT ON CONSTRAINT "+name+" ON "+t.SQL+" IS "+sqltext.Literal(comment))
			}
		case cyclic && deferrable:
			err = db.Exec(ctx, "SET CONSTRAINTS "+schema+"."+name+" DEFERRED")
		case cyclic:
			err = fmt.Errorf("the foreign key %s is part of a cycle with table %q: make it DEFERRABLE, or connect as the owner of both tables",
				name, p.Targets[parent].Existing.Name)
		}
		if err != nil {
			return nil, err
		}
	}
	return restore, nil
}

// reaches reports whether foreign keys lead from one table to another.
func reaches(c *database.Catalog, from, to int, seen map[int]bool) bool {
	if from == to || seen[from] {
		return from == to
	}
	seen[from] = true
	return slices.ContainsFunc(c.Tables[from].ForeignKeys, func(fk database.ForeignKey) bool { return reaches(c, fk.Parent, to, seen) })
}
