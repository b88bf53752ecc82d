package stores_test

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ebb-sampler/ebb/pkg/database"
	"github.com/ebb-sampler/ebb/pkg/database/stores"
	"github.com/ebb-sampler/ebb/pkg/table"
)

// contents spells the cells of the tables that have rows, alike for every store.
func contents(d *database.Database) string {
	var lines []string
	for i, rows := range d.Rows {
		for j, c := range d.Tables[i].Columns {
			hashes := slices.Clone(rows.Hashes[j])
			for k := range hashes {
				if hashes[k] != 0 && rows.Frame.Schema.Columns[j].IsTruth() {
					hashes[k] = table.HashWhole(int64(rows.Frame.At(k, j)))
				}
			}
			if rows.Len > 0 {
				lines = append(lines, fmt.Sprintf("%s.%s %x", d.Tables[i].Name, c.Name, hashes))
			}
		}
	}
	slices.Sort(lines)
	return strings.Join(lines, "\n")
}

// structure spells what a catalog declares, alike for both dialects.
func structure(c *database.Catalog) string {
	var lines []string
	for _, t := range c.Tables {
		for k, key := range t.Keys() {
			lines = append(lines, fmt.Sprint(t.Spell(key), " is key ", k))
		}
		for _, fk := range t.ForeignKeys {
			lines = append(lines, strings.TrimSpace(fmt.Sprint(t.Spell(fk.Columns), "=", c.Tables[fk.Parent].Spell(fk.ParentColumns), " ", fk.OnDelete)))
		}
		for _, index := range t.Indexes {
			lines = append(lines, fmt.Sprint(t.Name, " has index ", index.Name, " ", strings.ReplaceAll(fmt.Sprint(index.Terms), `"`, "")))
		}
		line := fmt.Sprint(t.Name, " has ", len(t.Checks), " checks")
		for _, column := range t.Columns {
			line += ", " + string(column.Class) + strings.TrimPrefix(fmt.Sprint(column.Length), "0") + map[bool]string{true: "!"}[column.NotNull]
		}
		lines = append(lines, line)
	}
	slices.Sort(lines)
	return strings.Join(lines, "\n")
}

const shopStructure = `coupons has 0 checks, integer!, integer
coupons.customer_id=customers.id
coupons.id is key 0
customers has 1 checks, integer!, text40!, text2, integer, date, boolean!
customers.email is key 1
customers.id is key 0
customers.referrer=customers.id SET NULL
customers.region=regions.code
lines has 0 checks, integer!, integer!, float
lines.order_id,place is key 0
lines.order_id=orders.id
orders has 2 checks, integer!, integer!, timestamp!, decimal!, text10!
orders has index by_customer [customer_id placed DESC]
orders.customer_id=customers.id CASCADE
orders.id is key 0
refunds has 0 checks, integer!, integer!
refunds.order_id,place=lines.order_id,place
regions has 0 checks, text2!, text!
regions.code is key 0
regions.name is key 1`

func TestCatalogsAndLinksAreRead(t *testing.T) {
	each(t, inSQL, func(t *testing.T, e engine) {
		d := read(t, e.shop(t))
		if got := structure(d.Catalog); got != shopStructure {
			t.Errorf("the catalog is\n%s", got)
		}
		got := fmt.Sprint(d.Rows[d.Index("customers")].Parents, d.Rows[d.Index("orders")].Parents, d.Rows[d.Index("refunds")].Parents)
		if got != "[[0 1 -1] [-1 0 0]] [[1 1 2]] [[1 2]]" {
			t.Errorf("the parents are %s", got)
		}
	})
}

func TestRowsGoFromAnyStoreToAnyOther(t *testing.T) {
	want := contents(read(t, lite.shop(t)))
	each(t, everyStore, func(t *testing.T, from engine) {
		d := read(t, from.shop(t))
		each(t, everyStore, func(t *testing.T, to engine) {
			name := to.fresh(t)
			notes := mustSave(t, d, name)
			copied := read(t, name)
			if got := contents(copied); got != want || len(notes) > 0 {
				t.Errorf("with notes %q, the cells are\n%s\nwant\n%s", notes, got, want)
			}
			if got := structure(copied.Catalog); from.run != nil && to.run != nil && got != shopStructure {
				t.Errorf("the catalog is\n%s", got)
			}
			if to.run == nil {
				return
			}
			to.expect(t, name, "SELECT count(*) FROM orders WHERE total > 9 AND placed < '2024-03-01'", "1")
			if to.name == lite.name {
				to.expect(t, name, "PRAGMA integrity_check", "ok")
			}
			migrated := to.with(t, "shop")
			mustSave(t, d, migrated)
			if filled := read(t, migrated); contents(filled) != want || structure(filled.Catalog) != shopStructure {
				t.Errorf("tables that were there now have\n%s\n%s", contents(filled), structure(filled.Catalog))
			}
		})
	})
}

// expectNothing checks that a destination has no table.
func (e engine) expectNothing(t *testing.T, name string) {
	t.Helper()
	if e.name == server.name {
		e.expect(t, name, "SELECT count(*) FROM pg_tables WHERE schemaname = 'public'", "0")
	} else if _, err := os.Stat(name); err == nil {
		t.Error("the destination exists")
	}
}

func TestDiscardLeavesNothing(t *testing.T) {
	d := read(t, lite.shop(t))
	each(t, everyStore, func(t *testing.T, e engine) {
		name := e.fresh(t)
		sink, err := stores.Create(t.Context(), name, d.Catalog, stores.WriteOptions{})
		if err == nil {
			_, err = fill(t, sink, d)
		}
		if err != nil {
			t.Fatal(err)
		}
		e.expectNothing(t, name)
		sink.Discard()
		sink.Discard()
		e.expectNothing(t, name)
		if left, _ := os.ReadDir(filepath.Dir(filepath.Clean(name))); len(left) > 0 {
			t.Errorf("%s is left", left[0].Name())
		}
	})
}

func TestAKilledWriterLeavesNothing(t *testing.T) {
	if name := os.Getenv("EBB_TEST_DESTINATION"); name != "" { // this is the writer
		d := read(t, os.Getenv("EBB_TEST_SOURCE"))
		sink, err := stores.Create(t.Context(), name, d.Catalog, stores.WriteOptions{})
		if err == nil {
			_, err = fill(t, sink, d)
		}
		fmt.Println("written", err)
		_, _ = io.ReadAll(os.Stdin)
		return
	}
	source := lite.shop(t)
	kill := func(t *testing.T, name string) {
		writer := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^TestAKilledWriterLeavesNothing$")
		writer.Env = append(os.Environ(), "EBB_TEST_DESTINATION="+name, "EBB_TEST_SOURCE="+source)
		_, _ = writer.StdinPipe()
		out, _ := writer.StdoutPipe()
		if err := writer.Start(); err != nil {
			t.Fatal(err)
		}
		if said, _ := bufio.NewReader(out).ReadString('\n'); said != "written <nil>\n" {
			t.Errorf("the writer said %q", said)
		}
		_, _ = writer.Process.Kill(), writer.Wait()
	}
	each(t, everyStore, func(t *testing.T, e engine) {
		name := e.fresh(t)
		kill(t, name)
		if e.expectNothing(t, name); e.run != nil {
			name = e.with(t, "shop")
			kill(t, name)
			if d := read(t, name); contents(d) != "" || structure(d.Catalog) != shopStructure {
				t.Errorf("tables that were there now have\n%s\n%s", contents(d), structure(d.Catalog))
			}
		}
	})
}

func TestTheSourceIsNeverWritten(t *testing.T) {
	each(t, everyStore, func(t *testing.T, e engine) {
		source := e.shop(t)
		d := read(t, source)
		alias := strings.Replace(source, "postgres://", "postgresql://", 1) + "?application_name=other"
		if e.name != server.name {
			alias = filepath.Join(t.TempDir(), filepath.Base(source))
			if err := os.Symlink(source, alias); err != nil {
				t.Skip(err)
			}
		}
		_, err := stores.Create(t.Context(), alias, d.Catalog, stores.WriteOptions{Sources: []string{source}, Append: e.run != nil})
		if !errors.Is(err, database.ErrIsSource) {
			t.Errorf("the error is %v", err)
		}
		if err := save(t, d, e.fresh(t), stores.WriteOptions{Sources: []string{source}}); err != nil {
			t.Errorf("another database: %v", err)
		}
	})
}

func TestOnlyAppendAddsToRows(t *testing.T) {
	d := read(t, lite.shop(t))
	each(t, inSQL, func(t *testing.T, e engine) {
		name := e.with(t, "shop")
		early, err := stores.Create(t.Context(), name, d.Catalog, stores.WriteOptions{})
		if err != nil {
			t.Fatal(err)
		}
		e.must(t, name, "INSERT INTO regions VALUES ('EU', 'Old'); INSERT INTO customers (id, email) VALUES (77, 'z@example.org')")
		_, late := fill(t, early, d)
		early.Discard()
		if _, err := stores.Create(t.Context(), name, d.Catalog, stores.WriteOptions{}); !errors.Is(err, database.ErrHasRows) || !errors.Is(late, database.ErrHasRows) {
			t.Errorf("the errors are %v, and for rows that came meanwhile %v", err, late)
		}
		sink, err := stores.Create(t.Context(), name, d.Catalog, stores.WriteOptions{Append: true})
		if err != nil {
			t.Fatal(err)
		}
		defer sink.Discard()
		held, err := fill(t, sink, d)
		if err := errors.Join(err, sink.Commit(t.Context())); err != nil {
			t.Fatal(err)
		}
		if got := fmt.Sprint(held[:3]); got != "[{1 [0 0]} {1 [77 0 0 0 0 0]} {0 []}]" {
			t.Errorf("the tables held %s", got)
		}
		e.expect(t, name, "SELECT * FROM regions ORDER BY code", "AS|Asia;EU|Old")
		e.expect(t, name, "SELECT id FROM customers ORDER BY id", "1;2;5;77")
	})
}

func TestRowsThatBreakAConstraintAreRefused(t *testing.T) {
	each(t, inSQL, func(t *testing.T, e engine) {
		for part, edit := range map[string]func(*database.Table){
			"unique": func(t *database.Table) { t.Unique = [][]int{{1}} },
			"UNIQUE": func(t *database.Table) { t.Unique = [][]int{{4}} },
			"check":  func(t *database.Table) { t.Checks = []string{"total < 50"} },
			"foreign key": func(t *database.Table) {
				t.ForeignKeys = []database.ForeignKey{{Columns: []int{1}, Parent: 2, ParentColumns: []int{0}}}
			},
		} {
			d, name := read(t, lite.shop(t)), e.fresh(t)
			edit(&d.Tables[d.Index("orders")])
			expectError(t, errors.New(strings.ToLower(fmt.Sprint(save(t, d, name, stores.WriteOptions{})))), `table "orders"`, strings.ToLower(part))
			e.expectNothing(t, name)
		}
		d := read(t, lite.shop(t))
		d.Tables[d.Index("customers")].Columns[3].NotNull = true
		expectError(t, save(t, d, e.fresh(t), stores.WriteOptions{}), "referrer")
	})
}
