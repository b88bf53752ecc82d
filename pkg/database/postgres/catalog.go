package postgres

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/ebb-sampler/ebb/internal/wording"
	"github.com/ebb-sampler/ebb/pkg/database"
	"github.com/ebb-sampler/ebb/pkg/database/internal/sqldb"
	"github.com/ebb-sampler/ebb/pkg/database/internal/sqltext"
)

// A catalog also knows what the server calls each table.
type catalog struct {
	*database.Catalog
	oids        []string
	partitioned map[string]bool // by name
}

// readCatalog describes the tables of every schema, or else of those on the search path, in the
// order of their names. A partitioned table counts as one, and those of extensions are left out.
func readCatalog(ctx context.Context, db *conn, allSchemas bool, note func(string)) (*catalog, error) {
	tables, err := sqldb.Strings(ctx, db, `
		SELECT c.oid, nullif(nspname, current_schema()), relname, relkind FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
		WHERE relkind IN ('r', 'p') AND NOT relispartition AND nspname !~ '^pg_' AND nspname <> 'information_schema'
			AND ($1 OR nspname = ANY (current_schemas(false)))
			AND NOT EXISTS (SELECT FROM pg_depend WHERE classid = 'pg_class'::regclass AND objid = c.oid AND deptype = 'e')
			AND EXISTS (SELECT FROM pg_attribute WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped)
		ORDER BY 2 NULLS FIRST, 3`, strconv.FormatBool(allSchemas))
	if err != nil {
		return nil, err
	}
	c := &catalog{Catalog: &database.Catalog{Dialect: sqltext.Postgres}, partitioned: map[string]bool{}}
	for _, row := range tables {
		t := database.Table{Name: row[2], Schema: row[1]}
		if t.Schema != "" {
			t.Name = t.Schema + "." + t.Name
		}
		if _, taken := c.partitioned[t.Name]; taken {
			return nil, fmt.Errorf("two tables go by the name %q: rename the one that has a dot", t.Name)
		}
		c.Tables, c.oids, c.partitioned[t.Name] = append(c.Tables, t), append(c.oids, row[0]), row[3] == "p"
	}
	for _, part := range []struct {
		query string
		add   func(i int, row []string)
	}{
		{columnsQuery, c.addColumn},
		{checksQuery, func(i int, row []string) { c.Tables[i].Checks = append(c.Tables[i].Checks, row[0]) }},
		{indexesQuery, func(i int, row []string) { c.addIndex(i, row, note) }},
		{foreignKeysQuery, func(i int, row []string) { c.addForeignKey(i, row, note) }},
	} {
		rows, err := sqldb.Strings(ctx, db, part.query, "{"+strings.Join(c.oids, ",")+"}")
		if err != nil {
			return nil, err
		}
		for _, row := range rows {
			part.add(slices.Index(c.oids, row[0]), row[1:])
		}
	}
	return c, nil
}

// list reads an array of JSON that the server made, or NULL.
func list(text string) (items []string) {
	_ = json.Unmarshal([]byte(text), &items)
	return items
}

// columnsQuery follows each domain down to its base type.
const columnsQuery = `
	WITH RECURSIVE base (rel, num, typ, mod, required, domains) AS (
		SELECT attrelid, attnum, atttypid, atttypmod, attnotnull, '{}'::oid[] FROM pg_attribute
		WHERE attrelid = ANY ($1::oid[]) AND attnum > 0 AND NOT attisdropped
		UNION ALL
		SELECT rel, num, typbasetype, typtypmod, required OR typnotnull, domains || t.oid FROM base JOIN pg_type t ON t.oid = typ WHERE typtype = 'd')
	SELECT rel, attname, format_type(typ, mod), typname, typtype, typcategory, required, attidentity <> '', attgenerated <> '', pg_get_expr(adbin, adrelid),
		(SELECT json_agg(enumlabel ORDER BY enumsortorder) FROM pg_enum WHERE enumtypid = typ),
		(SELECT json_agg(pg_get_expr(conbin, 0) ORDER BY conname) FROM pg_constraint WHERE contypid = ANY (domains) AND contype = 'c')
	FROM base JOIN pg_type t ON t.oid = typ AND typtype <> 'd' JOIN pg_attribute ON attrelid = rel AND attnum = num
		LEFT JOIN pg_attrdef ON adrelid = rel AND adnum = num
	ORDER BY rel, num`

func (c *catalog) addColumn(i int, row []string) {
	t := &c.Tables[i]
	column := database.Column{Name: row[0], Type: row[1], NotNull: row[5] == "t", Values: list(row[9])}
	describe(&column, row[2], row[3], row[4])
	switch expression := row[8]; {
	case row[6] == "t", strings.HasPrefix(expression, "nextval("):
		column.Serial = true
	case row[7] == "t":
		column.Generated = expression
	default:
		column.Default = expression
	}
	for _, check := range list(row[10]) {
		if tokens, err := sqltext.Split(check, sqltext.Postgres); err == nil {
			for k := range tokens {
				if tokens[k] == (sqltext.Token{Kind: sqltext.Word, Text: "VALUE"}) {
					tokens[k] = sqltext.Token{Kind: sqltext.Name, Text: column.Name}
				}
			}
			check = tokens.String()
		}
		t.Checks = append(t.Checks, check)
	}
	t.Columns = append(t.Columns, column)
}

const checksQuery = `
	SELECT conrelid, pg_get_expr(conbin, conrelid) FROM pg_constraint
	WHERE conrelid = ANY ($1::oid[]) AND contype = 'c' AND convalidated ORDER BY conrelid, conname`

// indexesQuery also gives the keys, since each has an index.
const indexesQuery = `
	SELECT indrelid, relname, indisprimary, indisunique, indisexclusion, nullif(amname, 'btree'), pg_get_expr(indpred, indrelid),
		(SELECT json_agg(CASE WHEN indkey[k - 1] = 0 THEN '(' || pg_get_indexdef(indexrelid, k, false) || ')' ELSE pg_get_indexdef(indexrelid, k, false) END
			|| CASE WHEN indoption[k - 1] & 1 = 1 THEN ' DESC' ELSE '' END ORDER BY k) FROM generate_series(1, indnkeyatts) k)
	FROM pg_index JOIN pg_class c ON c.oid = indexrelid JOIN pg_am am ON am.oid = relam
	WHERE indrelid = ANY ($1::oid[]) AND indisvalid ORDER BY indrelid, indisprimary DESC, relname`

func (c *catalog) addIndex(i int, row []string, note func(string)) {
	t := &c.Tables[i]
	if row[3] == "t" {
		wording.Note(note, "table %q: new rows need not meet the exclusion constraint %q", t.Name, row[0])
		return
	}
	sqldb.AddIndex(t, database.Index{Name: row[0], Unique: row[2] == "t", Method: row[4], Where: row[5], Terms: list(row[6])}, sqltext.Postgres)
	if row[1] == "t" && len(t.Unique) == 1 {
		t.PrimaryKey, t.Unique = t.Unique[0], nil
	}
}

// foreignKeysQuery gives a partitioned table the keys that its partitions declare.
const foreignKeysQuery = `
	SELECT coalesce(pg_partition_root(conrelid)::oid, conrelid) AS child, confrelid, conname, confdeltype, confupdtype, condeferred,
		(SELECT json_agg(attname ORDER BY n) FROM unnest(conkey) WITH ORDINALITY k (num, n) JOIN pg_attribute ON attrelid = conrelid AND attnum = num),
		(SELECT json_agg(attname ORDER BY n) FROM unnest(confkey) WITH ORDINALITY k (num, n) JOIN pg_attribute ON attrelid = confrelid AND attnum = num)
	FROM pg_constraint WHERE contype = 'f' AND conparentid = 0 AND coalesce(pg_partition_root(conrelid)::oid, conrelid) = ANY ($1::oid[])
	ORDER BY child, conkey, conname`

var actions = map[string]string{"r": "RESTRICT", "c": "CASCADE", "n": "SET NULL", "d": "SET DEFAULT"}

func (c *catalog) addForeignKey(i int, row []string, note func(string)) {
	fk := database.ForeignKey{
		Columns: sqldb.Places(&c.Tables[i], list(row[5])...), Parent: slices.Index(c.oids, row[0]),
		OnDelete: actions[row[2]], OnUpdate: actions[row[3]], Deferred: row[4] == "t",
	}
	if fk.Parent >= 0 {
		fk.ParentColumns = sqldb.Places(&c.Tables[fk.Parent], list(row[6])...)
	}
	if added := sqldb.AddForeignKey(c.Catalog, i, fk); !added {
		wording.Note(note, "table %q: left out the foreign key %q, whose parent is not read", c.Tables[i].Name, row[1])
	}
}
