package stores_test

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/ebb-sampler/ebb/internal/property"
	"github.com/ebb-sampler/ebb/pkg/database"
	"github.com/ebb-sampler/ebb/pkg/database/stores"
	"github.com/ebb-sampler/ebb/pkg/table"
)

func TestSQLiteIsToldByItsContent(t *testing.T) {
	source, dir := lite.shop(t), t.TempDir()
	odd, text := filepath.Join(dir, "shop.csv"), filepath.Join(dir, "text.db")
	if err := errors.Join(os.Rename(source, odd), os.WriteFile(text, []byte("a,b\n1,2\n"), 0o600)); err != nil {
		t.Fatal(err)
	}
	if !stores.Is(odd) || !stores.Is(source) || stores.Is(text) {
		t.Error("a file counts by its content, and one that is not there by its extension")
	}
	_, err := stores.Read(t.Context(), source, stores.ReadOptions{})
	if _, statErr := os.Stat(source); !errors.Is(err, os.ErrNotExist) || statErr == nil {
		t.Errorf("reading no file gives %v, and then %v", err, statErr)
	}
}

func TestReadingLeavesNoTrace(t *testing.T) {
	for _, mode := range []string{"DELETE", "WAL"} {
		source := lite.with(t, "PRAGMA journal_mode = "+mode, "shop", "rows")
		before, _ := os.ReadFile(source)
		read(t, source)
		after, _ := os.ReadFile(source)
		if beside, _ := os.ReadDir(filepath.Dir(source)); len(beside) != 1 || !bytes.Equal(before, after) {
			t.Errorf("in mode %s the folder has %v", mode, beside)
		}
	}
	source := lite.with(t, "PRAGMA journal_mode = WAL", "shop")
	application := openSQLite(t, source)
	defer application.Close()
	if _, err := application.Exec("INSERT INTO regions VALUES ('AF', 'Africa')"); err != nil {
		t.Fatal(err)
	}
	if rows := read(t, source).Rows[0].Len; rows != 1 {
		t.Errorf("%d rows are read of one that is only in the log", rows)
	}
}

func TestSQLiteKeepsItsHabits(t *testing.T) {
	d := read(t, lite.with(t, `
		CREATE TABLE t (id INTEGER PRIMARY KEY AUTOINCREMENT, untyped, short VARCHAR(2) COLLATE NOCASE UNIQUE, stamp DATETIME, flag BOOL,
			photo BLOB NOT NULL, hidden TEXT, doc TEXT CHECK (json_valid(t.doc)), gone REFERENCES nowhere (id));
		CREATE TABLE k (id BLOB PRIMARY KEY, t INTEGER REFERENCES T DEFERRABLE INITIALLY DEFERRED) WITHOUT ROWID;
		CREATE VIRTUAL TABLE search USING fts5 (body);
		INSERT INTO t VALUES (4, 7, 'long', 1700000000, 'true', x'c0ffee', x'00', '["secret"]', NULL), (9, 8, 'b', 1700000001, 'false', x'01', NULL, NULL, NULL);
		INSERT INTO k VALUES (x'00ff', 9)`))
	if len(d.Tables) != 2 || d.Tables[0].Columns[2].Length != 0 || !d.Tables[1].ForeignKeys[0].Deferred {
		t.Errorf("the catalog is %+v", d.Catalog)
	}
	name := lite.fresh(t)
	mustSave(t, d, name)
	lite.expect(t, name, "SELECT quote(untyped), quote(stamp), flag, quote(photo), quote(hidden), doc FROM t WHERE short = 'LONG'", "7|1700000000|true|X''|X''|[]")
	lite.expect(t, name, "SELECT quote(id), seq FROM k, sqlite_sequence", "X'00FF'|9")
	lite.expect(t, name, "PRAGMA integrity_check", "ok")
}

// The pages that a new file gets must hold what INSERT puts into one that exists.
func TestBulkLoadsAgreeWithInserts(t *testing.T) {
	const schema = `CREATE TABLE t (id INTEGER PRIMARY KEY, a INT, b INT, x REAL, loose NUMERIC, body TEXT, UNIQUE (b, id));
		CREATE INDEX ab ON t (a, b); CREATE INDEX falling ON t (a DESC); CREATE INDEX words ON t (loose)`
	c := read(t, lite.with(t, schema)).Catalog
	loose := []string{"1", " 12 ", "1e3", "-0.50", "2024-01-31", "0x10", "1e999", "9223372036854775808", "+7", ".", "", "1_0", "e"}
	s := &table.Schema{Columns: []table.Column{
		{Name: "id", Kind: table.Integer}, {Name: "a", Kind: table.Integer}, {Name: "b", Kind: table.Integer}, {Name: "x", Kind: table.Real, Decimals: 1},
		{Name: "loose", Kind: table.Category, Levels: loose}, {Name: "body", Kind: table.Category},
	}}
	for _, length := range []int{0, 57, 58, 4020, 4040, 4061, 4600, 8200, 20000} {
		s.Columns[5].Levels = append(s.Columns[5].Levels, strings.Repeat("é-", length/3))
	}
	files := [2]string{lite.fresh(t), lite.with(t, schema)}
	property.Check(t, func(r *rapid.T) {
		whole := rapid.Map(rapid.Int64Range(-1<<53, 1<<53), func(n int64) float64 { return float64(n) })
		row := rapid.Custom(func(r *rapid.T) [6]float64 {
			orBlank := func(g *rapid.Generator[float64]) float64 {
				return rapid.OneOf(g, g, rapid.Just(math.NaN())).Draw(r, "")
			}
			level := func(j int) float64 { return float64(rapid.IntRange(0, len(s.Columns[j].Levels)-1).Draw(r, "")) }
			return [6]float64{whole.Draw(r, ""), orBlank(whole), orBlank(whole), orBlank(rapid.Float64Range(-9, 9)), level(4), level(5)}
		})
		rows := rapid.SliceOfDistinct(row, func(row [6]float64) float64 { return row[0] }).Draw(r, "rows")
		columns := make([][]float64, 6)
		for j := range columns {
			for _, row := range rows {
				columns[j] = append(columns[j], row[j])
			}
		}
		frame, cut := table.NewFrame(s, columns), rapid.IntRange(0, len(rows)).Draw(r, "cut")
		_ = os.Remove(files[0])
		lite.must(t, files[1], "DELETE FROM t")
		var got [2]string
		for k, name := range files {
			writeFrames(t, name, c, frame.Slice(0, cut), frame.Slice(cut, len(rows)))
			got[k] = lite.must(t, name, "SELECT id, a, b, quote(x), quote(loose), body, (SELECT * FROM pragma_integrity_check) FROM t")
		}
		if got[0] != got[1] {
			r.Fatalf("the rows are\n%.999s\nwant\n%.999s", got[0], got[1])
		}
	})
}

func writeFrames(t *testing.T, name string, c *database.Catalog, frames ...*table.Frame) {
	t.Helper()
	sink, err := stores.Create(t.Context(), name, c, stores.WriteOptions{})
	if err != nil {
		t.Fatal(err)
	}
	defer sink.Discard()
	_, err = sink.Begin(t.Context(), []*table.Schema{frames[0].Schema})
	for _, frame := range frames {
		err = errors.Join(err, sink.Write(t.Context(), 0, frame))
	}
	if err := errors.Join(err, sink.Commit(t.Context())); err != nil {
		t.Fatal(err)
	}
}

func TestABulkLoadOfManyBatches(t *testing.T) {
	const batches, rows = 9, 10_000
	c := read(t, lite.with(t, "CREATE TABLE t (a INT, b INT, PRIMARY KEY (b, a)); CREATE INDEX a ON t (a)")).Catalog
	s := &table.Schema{Columns: []table.Column{{Name: "a", Kind: table.Integer}, {Name: "b", Kind: table.Integer}}}
	frames := make([]*table.Frame, batches)
	for k := range frames {
		columns := make([][]float64, 2)
		for i := k * rows; i < (k+1)*rows; i++ {
			columns[0], columns[1] = append(columns[0], float64(i*7919%100_003)*1e9), append(columns[1], float64(i%13-6))
		}
		frames[k] = table.NewFrame(s, columns)
	}
	name := lite.fresh(t)
	writeFrames(t, name, c, frames...)
	lite.expect(t, name, "SELECT count(*), (SELECT * FROM pragma_integrity_check) FROM t", fmt.Sprint(batches*rows, "|ok"))
}
