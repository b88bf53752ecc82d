package sqlite

import (
	"context"
	"slices"
	"strings"

	"github.com/ebb-sampler/ebb/internal/wording"
	"github.com/ebb-sampler/ebb/pkg/database"
	"github.com/ebb-sampler/ebb/pkg/database/internal/sqldb"
	"github.com/ebb-sampler/ebb/pkg/database/internal/sqltext"
)

// readCatalog describes the ordinary tables, in the order in which they were created.
func readCatalog(ctx context.Context, db *conn, note func(string)) (*database.Catalog, error) {
	tables, err := sqldb.Strings(ctx, db, `
		SELECT s.name, s.sql, l.type FROM sqlite_schema s JOIN pragma_table_list l ON l.name = s.name AND l.schema = 'main'
		WHERE s.type = 'table' AND s.name NOT LIKE 'sqlite\_%' ESCAPE '\' AND l.type IN ('table', 'virtual') ORDER BY s.rowid`)
	if err != nil {
		return nil, err
	}
	c := &database.Catalog{Dialect: sqltext.SQLite}
	for _, row := range tables {
		if row[2] == "virtual" {
			wording.Note(note, "left out table %q, which is virtual", row[0])
			continue
		}
		if slices.ContainsFunc(tables, func(other []string) bool { return other[2] == "virtual" && isShadow(row[0], other[0]) }) {
			continue
		}
		t := database.Table{Name: row[0]}
		if err := readColumns(ctx, db, &t); err != nil {
			return nil, err
		}
		readDefinition(&t, row[1])
		if err := readIndexes(ctx, db, &t); err != nil {
			return nil, err
		}
		c.Tables = append(c.Tables, t)
	}
	for i := range c.Tables {
		if err := readForeignKeys(ctx, db, c, i, note); err != nil {
			return nil, err
		}
	}
	return c, nil
}

// isShadow reports whether a table holds the index of a full-text table of FTS3 or FTS4. The driver knows only those of FTS5.
func isShadow(name, virtual string) bool {
	rest, ok := strings.CutPrefix(name, virtual+"_")
	return ok && slices.Contains([]string{"content", "segments", "segdir", "docsize", "stat"}, rest)
}

func readColumns(ctx context.Context, db *conn, t *database.Table) error {
	rows, err := sqldb.Strings(ctx, db, `SELECT name, type, "notnull" OR pk, dflt_value FROM pragma_table_xinfo($1) ORDER BY cid`, t.Name)
	if err != nil {
		return err
	}
	for _, row := range rows {
		c := database.Column{Name: row[0], Type: row[1], NotNull: row[2] == "1", Default: row[3]}
		describe(&c)
		t.Columns = append(t.Columns, c)
	}
	t.PrimaryKey, err = readPlaces(ctx, db, t, `SELECT name FROM pragma_table_xinfo($1) WHERE pk ORDER BY pk`, t.Name)
	return err
}

func readPlaces(ctx context.Context, db *conn, t *database.Table, query, arg string) ([]int, error) {
	rows, err := sqldb.Strings(ctx, db, query, arg)
	return sqldb.Places(t, slices.Concat(rows...)...), err
}

// readDefinition finds in a CREATE TABLE what no pragma tells: checks, formulas, collations and AUTOINCREMENT.
func readDefinition(t *database.Table, sql string) {
	tokens, _ := sqltext.Split(sql, sqltext.SQLite) // SQLite has read it
	body, _ := tokens.Group(max(0, tokens.Find("(")))
	if j := rowID(t.PrimaryKey, t.Columns); j >= 0 {
		t.Columns[j].Serial, t.Columns[j].Autoincrement = true, slices.ContainsFunc(body, func(t sqltext.Token) bool { return t.Is("autoincrement") })
	}
	for j, item := range body.List() {
		for i := 0; i < len(item); {
			inside, _ := item.Group(i + 1)
			switch word := item[i]; {
			case word.Is("check"):
				inside = unqualified(inside, t.Name)
				t.Checks = append(t.Checks, inside.String())
				markJSON(t, inside)
			case j >= len(t.Columns):
			case word.Is("as"):
				t.Columns[j].Generated = inside.String()
			case word.Is("collate"):
				t.Columns[j].Collation = strings.ToUpper(item.At(i + 1).Text)
			}
			_, i = item.Group(i)
		}
	}
}

// unqualified drops the name of a table before those of its columns.
func unqualified(tokens sqltext.Tokens, table string) (kept sqltext.Tokens) {
	for i := 0; i < len(tokens); i++ {
		if tokens[i].Names(table) && tokens.At(i+1).Is(".") {
			i++
		} else {
			kept = append(kept, tokens[i])
		}
	}
	return kept
}

// markJSON finds the columns of which a check asks json_valid.
func markJSON(t *database.Table, check sqltext.Tokens) {
	for i, token := range check {
		if places := sqldb.Places(t, check.At(i+2).Text); token.Is("json_valid") && places != nil {
			t.Columns[places[0]].Class, t.Columns[places[0]].Filler = database.JSON, new("{}")
		}
	}
}

const indexColumnsQuery = `SELECT name FROM pragma_index_info($1) ORDER BY seqno`

func readIndexes(ctx context.Context, db *conn, t *database.Table) error {
	rows, err := sqldb.Strings(ctx, db, `
		SELECT l.name, l."unique", s.sql FROM pragma_index_list($1) l LEFT JOIN sqlite_schema s ON s.name = l.name AND s.type = 'index'
		WHERE l.origin <> 'pk' ORDER BY l.seq DESC`, t.Name)
	if err != nil {
		return err
	}
	for _, row := range rows {
		if row[2] == "" { // it is that of a constraint
			key, err := readPlaces(ctx, db, t, indexColumnsQuery, row[0])
			if err != nil {
				return err
			}
			sqldb.AddUnique(t, key)
			continue
		}
		tokens, _ := sqltext.Split(row[2], sqltext.SQLite)
		terms, after := tokens.Group(max(0, tokens.Find("(")))
		index := database.Index{Name: row[0], Unique: row[1] == "1", Where: unqualified(tokens[min(after+1, len(tokens)):], t.Name).String()}
		for _, term := range terms.List() {
			index.Terms = append(index.Terms, term.String())
		}
		sqldb.AddIndex(t, index, sqltext.SQLite)
	}
	return nil
}

func readForeignKeys(ctx context.Context, db *conn, c *database.Catalog, i int, note func(string)) error {
	t := &c.Tables[i]
	rows, err := sqldb.Strings(ctx, db, `
		SELECT seq, "table", "from", "to", nullif(on_delete, 'NO ACTION'), nullif(on_update, 'NO ACTION')
		FROM pragma_foreign_key_list($1) ORDER BY id DESC, seq`, t.Name)
	if err != nil {
		return err
	}
	deferred, err := readDeferred(ctx, db, t.Name)
	for n := 0; len(rows) > 0 && err == nil; n++ {
		first := rows[0]
		var from, to []string
		for ; len(rows) > 0 && (from == nil || rows[0][0] != "0"); rows = rows[1:] {
			from, to = append(from, rows[0][2]), append(to, rows[0][3])
		}
		fk := database.ForeignKey{Columns: sqldb.Places(t, from...), OnDelete: first[4], OnUpdate: first[5], Deferred: deferred[n]}
		fk.Parent = slices.IndexFunc(c.Tables, func(t database.Table) bool { return strings.EqualFold(t.Name, first[1]) })
		if fk.Parent >= 0 && to[0] == "" {
			fk.ParentColumns = c.Tables[fk.Parent].PrimaryKey
		} else if fk.Parent >= 0 {
			fk.ParentColumns = sqldb.Places(&c.Tables[fk.Parent], to...)
		}
		if added := sqldb.AddForeignKey(c, i, fk); !added {
			wording.Note(note, "left out the foreign key %s.%s, which names no key of a table %q", t.Name, strings.Join(from, ","), first[1])
		}
	}
	return err
}

// readDeferred reports which of a table's foreign keys are deferred, by the order in which they are declared.
func readDeferred(ctx context.Context, db *conn, table string) (map[int]bool, error) {
	sql, err := sqldb.Value(ctx, db, `SELECT sql FROM sqlite_schema WHERE name = $1 AND type = 'table'`, table)
	tokens, _ := sqltext.Split(sql, sqltext.SQLite)
	deferred, n := map[int]bool{}, -1
	for i, token := range tokens {
		if token.Is("references") {
			n++
		} else if token.Is("deferrable") && !tokens.At(i-1).Is("not") && tokens.At(i+2).Is("deferred") {
			deferred[n] = true
		}
	}
	return deferred, err
}
