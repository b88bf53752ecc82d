package stores_test

import (
	"context"
	"crypto/rand"
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/ebb-sampler/ebb/pkg/database"
	"github.com/ebb-sampler/ebb/pkg/database/stores"
	"github.com/ebb-sampler/ebb/pkg/table"
)

// An engine is a kind of store under test.
type engine struct {
	name  string
	fresh func(t *testing.T) string // returns the name of a database with no tables
	// run returns the rows of some statements, with | between cells and ; between rows. It is nil for files.
	run func(t *testing.T, name, sql string) (string, error)
}

var (
	lite   = engine{"sqlite", func(t *testing.T) string { return filepath.Join(t.TempDir(), "a b?#%.sqlite") }, runSQLite}
	server = engine{"postgres", freshPostgres, runPostgres}
	folder = engine{"folder", func(t *testing.T) string { return filepath.Join(t.TempDir(), "tables") + "/" }, nil}
	book   = engine{"workbook", func(t *testing.T) string { return filepath.Join(t.TempDir(), "tables.xlsx") }, nil}

	inSQL      = []engine{lite, server}
	everyStore = []engine{lite, server, folder, book}
)

func each(t *testing.T, engines []engine, test func(t *testing.T, e engine)) {
	for _, e := range engines {
		t.Run(e.name, func(t *testing.T) { test(t, e) })
	}
}

func freshPostgres(t *testing.T) string {
	url, name := os.Getenv("EBB_POSTGRES"), "test_"+strings.ToLower(rand.Text())
	if url == "" {
		t.Skip("run the tests under .ci/postgres")
	}
	admin := engine{run: runPostgres}
	admin.must(t, url+"/postgres", "CREATE DATABASE "+name)
	t.Cleanup(func() { admin.must(t, url+"/postgres", "DROP DATABASE "+name+" WITH (FORCE)") })
	return url + "/" + name
}

func runPostgres(t *testing.T, url, sql string) (string, error) {
	ctx := context.WithoutCancel(t.Context()) // which ends before a cleanup
	conn, err := pgconn.Connect(ctx, url)
	if err != nil {
		return "", err
	}
	defer conn.Close(ctx)
	results, err := conn.Exec(ctx, sql).ReadAll()
	var lines []string
	for _, result := range results {
		for _, row := range result.Rows {
			lines = append(lines, line(row))
		}
	}
	return strings.Join(lines, ";"), err
}

func line(row [][]byte) string {
	cells := make([]string, len(row))
	for j, cell := range row {
		if cells[j] = string(cell); cell == nil {
			cells[j] = "NULL"
		}
	}
	return strings.Join(cells, "|")
}

func openSQLite(t *testing.T, path string) *sql.DB {
	db, err := sql.Open("sqlite", "file:"+strings.NewReplacer("%", "%25", "?", "%3f", "#", "%23").Replace(path)+"?_pragma=synchronous(0)")
	if err != nil {
		t.Fatal(err)
	}
	return db
}

func runSQLite(t *testing.T, path, query string) (string, error) {
	db := openSQLite(t, path)
	defer db.Close()
	rows, err := db.QueryContext(t.Context(), query)
	if err != nil {
		return "", err
	}
	defer rows.Close()
	var lines []string
	for names, _ := rows.Columns(); rows.Next(); {
		cells, pointers := make([]any, len(names)), make([]any, len(names))
		for j := range cells {
			pointers[j] = &cells[j]
		}
		if err := rows.Scan(pointers...); err != nil {
			return "", err
		}
		row := make([][]byte, len(cells))
		for j, cell := range cells {
			if cell != nil {
				row[j] = fmt.Append([]byte{}, cell)
			}
		}
		lines = append(lines, line(row))
	}
	return strings.Join(lines, ";"), rows.Err()
}

func (e engine) must(t *testing.T, name, sql string) string {
	t.Helper()
	rows, err := e.run(t, name, sql)
	if err != nil {
		t.Fatalf("%s: %v", sql, err)
	}
	return rows
}

func (e engine) expect(t *testing.T, name, sql, want string) {
	t.Helper()
	if got := e.must(t, name, sql); got != want {
		t.Errorf("%s\n got %s\nwant %s", sql, got, want)
	}
}

// with returns a new database in which some statements have run, or the files of testdata with those names.
func (e engine) with(t *testing.T, scripts ...string) string {
	t.Helper()
	name := e.fresh(t)
	for _, script := range scripts {
		if text, err := os.ReadFile(filepath.Join("testdata", script+".sql")); err == nil {
			script = string(text)
		}
		e.must(t, name, script)
	}
	return name
}

// shop returns a database with the rows of testdata.
func (e engine) shop(t *testing.T) string {
	t.Helper()
	if e.run != nil {
		return e.with(t, "shop", "rows")
	}
	name := e.fresh(t)
	mustSave(t, read(t, lite.shop(t)), name)
	return name
}

func read(t *testing.T, name string) *database.Database {
	t.Helper()
	d, err := stores.Read(t.Context(), name, stores.ReadOptions{})
	if err != nil {
		t.Fatal(err)
	}
	return d
}

// fill copies all rows into a sink, parents first, and does not commit.
func fill(t *testing.T, sink database.Sink, d *database.Database) ([]database.Held, error) {
	schemas := make([]*table.Schema, len(d.Rows))
	for i, rows := range d.Rows {
		if rows.Len > 0 {
			schemas[i] = rows.Verbatim.Schema
		}
	}
	held, err := sink.Begin(t.Context(), schemas)
	for _, i := range parentsFirst(d.Catalog) {
		if err == nil && d.Rows[i].Len > 0 {
			err = sink.Copy(t.Context(), i, d.Rows[i].Verbatim)
		}
	}
	return held, err
}

func parentsFirst(c *database.Catalog) (order []int) {
	seen := make([]bool, len(c.Tables))
	var visit func(i int)
	visit = func(i int) {
		if !seen[i] {
			seen[i] = true
			for _, fk := range c.Tables[i].ForeignKeys {
				visit(fk.Parent)
			}
			order = append(order, i)
		}
	}
	for i := range c.Tables {
		visit(i)
	}
	return order
}

func save(t *testing.T, d *database.Database, name string, o stores.WriteOptions) error {
	sink, err := stores.Create(t.Context(), name, d.Catalog, o)
	if err != nil {
		return err
	}
	defer sink.Discard()
	if _, err := fill(t, sink, d); err != nil {
		return err
	}
	return sink.Commit(t.Context())
}

// mustSave returns the notes.
func mustSave(t *testing.T, d *database.Database, name string) (notes []string) {
	t.Helper()
	if err := save(t, d, name, stores.WriteOptions{Note: func(note string) { notes = append(notes, note) }}); err != nil {
		t.Fatal(err)
	}
	return notes
}

func expectError(t *testing.T, err error, parts ...string) {
	t.Helper()
	if err == nil || slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(err.Error(), part) }) {
		t.Errorf("the error is %v, and should have %q", err, parts)
	}
}
