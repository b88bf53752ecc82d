package btree

import (
	"bytes"
	"database/sql"
	"errors"
	"math"
	"os"
	"path/filepath"
	"testing"

	_ "modernc.org/sqlite"
)

// query runs statements on a file, and returns the one value of the last.
func query(t *testing.T, path, statements string) (value string) {
	t.Helper()
	db, err := sql.Open("sqlite", path+"?_pragma=synchronous(0)")
	if err == nil {
		err = errors.Join(db.QueryRow(statements).Scan(&value), db.Close())
	}
	if err != nil {
		t.Fatal(err)
	}
	return value
}

func emptyTable(t *testing.T) (path string) {
	path = filepath.Join(t.TempDir(), "t.db")
	if roots := query(t, path, "CREATE TABLE t (n, b); CREATE INDEX i ON t (n); SELECT group_concat(rootpage) FROM sqlite_schema"); roots != "2,3" {
		t.Fatalf("the roots are %s", roots)
	}
	return path
}

// fill gives each row its own number and a blob, and indexes the numbers.
func fill(t *testing.T, path string, numbers []int64, blob func(i int) []byte) {
	f, err := Open(path)
	if err != nil {
		t.Fatal(err)
	}
	rows, index := f.Table(2), f.Index(3)
	for i, n := range numbers {
		var row, entry Record
		row.Int(n)
		row.Blob(blob(i))
		rows.AddRow(n, &row)
		entry.Int(n)
		entry.Int(n)
		index.AddEntry(&entry)
	}
	rows.Finish()
	index.Finish()
	if err := f.Close(); err != nil {
		t.Fatal(err)
	}
}

func TestSQLiteReadsEveryWidth(t *testing.T) {
	numbers := []int64{math.MinInt64}
	for shift := 62; shift > 0; shift-- {
		numbers = append(numbers, -1<<shift-1, -1<<shift)
	}
	for numbers = append(numbers, 0); numbers[len(numbers)-1] < 1<<62; {
		next := max(2, 2*numbers[len(numbers)-1])
		numbers = append(numbers, next-1, next)
	}
	path := emptyTable(t)
	fill(t, path, numbers, func(i int) []byte { return bytes.Repeat([]byte{7}, 3950+i%2*4092+i) })
	const whole = "SELECT (SELECT * FROM pragma_integrity_check) || count(*) FROM t WHERE n = rowid AND hex(b) = replace(hex(zeroblob(length(b))), '00', '07')"
	if got := query(t, path, whole); got != "ok250" {
		t.Errorf("SQLite says %s of %d rows", got, len(numbers))
	}
}

// With a row to a page, these counts end just before, on and after a full interior page.
func TestSQLiteReadsATreeThatHasJustGrown(t *testing.T) {
	for _, count := range []int{0, 1, 2, 273, 274, 275, 276} {
		numbers := make([]int64, count)
		for i := range numbers {
			numbers[i] = 1<<60 + int64(i)
		}
		path := emptyTable(t)
		fill(t, path, numbers, func(int) []byte { return make([]byte, 3000) })
		if got := query(t, path, "PRAGMA integrity_check"); got != "ok" {
			t.Errorf("with %d rows: %s", count, got)
		}
	}
}

func TestThePageOfLocksIsPassedOver(t *testing.T) {
	path := emptyTable(t)
	if err := os.Truncate(path, (lockPage-3)*PageSize); err != nil { // a hole, which takes no space
		t.Fatal(err)
	}
	fill(t, path, []int64{1}, func(int) []byte { return bytes.Repeat([]byte("x"), 30_000) })
	if got := query(t, path, "SELECT length(CAST(b AS text)) || ' ' || (SELECT page_count FROM pragma_page_count) FROM t"); got != "30000 262150" {
		t.Errorf("the length and the pages are %s", got)
	}
}
