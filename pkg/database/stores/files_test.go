package stores_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ebb-sampler/ebb/pkg/database"
	"github.com/ebb-sampler/ebb/pkg/database/files"
	"github.com/ebb-sampler/ebb/pkg/database/stores"
	"github.com/ebb-sampler/ebb/pkg/table"
	"github.com/ebb-sampler/ebb/pkg/table/formats"
)

func smallShop(t *testing.T, names ...string) *database.Database {
	t.Helper()
	all := []files.File{
		{Table: "customers", Content: []byte("id,town\n1,Oslo\n2,Rome\n3,Oslo\n")},
		{Table: "orders", Content: []byte("id,customer_id,total\n1,2,1.5\n2,2,4.25\n3,,8\n4,3,2\n")},
	}
	for _, name := range names {
		all = append(all, files.File{Table: name, Content: []byte("x\n0.5\n0.25\n")})
	}
	d, err := stores.ReadFiles(t.Context(), all, stores.ReadOptions{})
	if err != nil {
		t.Fatal(err)
	}
	return d
}

// copyInto writes every row, and does not commit.
func copyInto(t *testing.T, sink database.Sink, d *database.Database) {
	t.Helper()
	t.Cleanup(sink.Discard)
	var schemas []*table.Schema
	for _, rows := range d.Rows {
		schemas = append(schemas, rows.Verbatim.Schema)
	}
	_, err := sink.Begin(t.Context(), schemas)
	for i, rows := range d.Rows {
		err = errors.Join(err, sink.Copy(t.Context(), i, rows.Verbatim))
	}
	if err != nil {
		t.Fatal(err)
	}
}

func saveFiles(t *testing.T, d *database.Database, name string, format formats.Format) {
	t.Helper()
	sink, err := stores.Create(t.Context(), name, d.Catalog, stores.WriteOptions{Format: format})
	if err != nil {
		t.Fatal(err)
	}
	copyInto(t, sink, d)
	if _, err := os.Stat(name); err == nil {
		t.Errorf("%s is there before it is whole", name)
	}
	if err := sink.Commit(t.Context()); err != nil {
		t.Fatal(err)
	}
}

func checkSmallShop(t *testing.T, d *database.Database, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
	if got := fmt.Sprint(d.Rows[d.Index("orders")].Parents); got != "[[1 1 -1 2]]" {
		t.Errorf("the orders' parents are %s", got)
	}
}

func TestFilesKeepTheirLinks(t *testing.T) {
	for _, format := range []formats.Format{"", "tsv.gz", formats.JSONLines, formats.Parquet, formats.Arrow, formats.Excel, "book"} {
		name := filepath.Join(t.TempDir(), "new")
		if format == "book" {
			name += ".xlsx"
		}
		saveFiles(t, smallShop(t), name, format)
		if !stores.Is(name) {
			t.Fatalf("%s of %q is no database", name, format)
		}
		d, err := stores.Read(t.Context(), name, stores.ReadOptions{})
		checkSmallShop(t, d, err)
	}
}

func TestTablesHavePlainFileNames(t *testing.T) {
	odd := []string{"../up", ".hidden", "a=b", "NUL", "100%", "v1.2"}
	d := smallShop(t, append(odd, "Orders", strings.Repeat("長", 300), strings.Repeat("長", 301))...)
	for _, name := range []string{"new", "new.xlsx"} {
		dir := t.TempDir()
		saveFiles(t, d, filepath.Join(dir, name), "")
		back, err := stores.Read(t.Context(), filepath.Join(dir, name), stores.ReadOptions{})
		if err != nil {
			t.Fatal(err)
		}
		if beside, _ := os.ReadDir(dir); len(beside) != 1 || len(back.Tables) != len(d.Tables) {
			t.Errorf("%s has %d tables, and %d things are where it is", name, len(back.Tables), len(beside))
		}
		if i := slices.IndexFunc(odd, func(table string) bool { return back.Index(table) < 0 }); i >= 0 && name == "new" {
			t.Errorf("table %q lost its name", odd[i])
		}
	}
}

func TestFilesAreNotOverwritten(t *testing.T) {
	d, dir := smallShop(t), t.TempDir()
	folder, book := filepath.Join(dir, "old"), filepath.Join(dir, "old.xlsx")
	saveFiles(t, d, folder, "")
	saveFiles(t, d, book, "")
	for _, name := range []string{folder, book, filepath.Join(folder, "new.xlsx"), filepath.Join(folder, "new") + "/"} {
		if _, err := stores.Create(t.Context(), name, d.Catalog, stores.WriteOptions{Sources: []string{folder, book}}); !errors.Is(err, database.ErrIsSource) {
			t.Errorf("%s: %v", name, err)
		}
	}
	for _, o := range []stores.WriteOptions{{}, {Append: true}} {
		if _, err := stores.Create(t.Context(), folder, d.Catalog, o); err == nil {
			t.Errorf("a folder with files is accepted with %+v", o)
		}
	}
	sink, err := stores.Create(t.Context(), filepath.Join(dir, "dropped"), d.Catalog, stores.WriteOptions{})
	if err != nil {
		t.Fatal(err)
	}
	copyInto(t, sink, d)
	sink.Discard()
	if left, _ := os.ReadDir(dir); len(left) != 2 {
		t.Errorf("%v are left", left)
	}
}

func TestPartsAreOneTable(t *testing.T) {
	source := filepath.Join(t.TempDir(), "shop")
	saveFiles(t, smallShop(t), source, formats.Parquet)
	for layout, want := range map[string]bool{
		"a.parquet:orders b.parquet:orders _SUCCESS:orders":       false,
		"part-0.parquet:orders part-1.parquet:customers":          false,
		"year=1/a.parquet:orders year=2/b.parquet:orders":         false,
		"north/a.parquet:orders south/a.parquet:orders":           false,
		"orders/0.parquet:orders customers/0.parquet:customers":   true,
		"orders/y=1/0.parquet:orders customers.parquet:customers": true,
	} {
		dir := t.TempDir()
		for entry := range strings.FieldsSeq(layout) {
			name, from, _ := strings.Cut(entry, ":")
			name = filepath.Join(dir, name)
			if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o777), os.Link(filepath.Join(source, from+".parquet"), name)); err != nil {
				t.Fatal(err)
			}
		}
		if stores.Is(dir) != want {
			t.Errorf("%s: Is is not %v", layout, want)
		} else if want {
			d, err := stores.Read(t.Context(), dir, stores.ReadOptions{})
			checkSmallShop(t, d, err)
		}
	}
}

func TestOptionsNameTablesOfFiles(t *testing.T) {
	folder := filepath.Join(t.TempDir(), "shop")
	saveFiles(t, smallShop(t, "notes"), folder, "")
	o := table.ReadOptions{Drop: []string{"notes", "customers.town"}, Types: map[string]table.Kind{"orders.total": table.Category}}
	d, err := stores.Read(t.Context(), folder, stores.ReadOptions{Tables: o})
	checkSmallShop(t, d, err)
	if len(d.Tables) != 2 || len(d.Tables[0].Columns) != 1 || d.Rows[1].Frame.Schema.Columns[2].Kind != table.Category {
		t.Errorf("the options gave %+v", d.Tables)
	}
	if _, err := stores.Read(t.Context(), folder, stores.ReadOptions{Tables: table.ReadOptions{Public: []string{"town"}}}); !errors.Is(err, table.ErrUnknownColumn) {
		t.Errorf("a column without its table: %v", err)
	}
}
