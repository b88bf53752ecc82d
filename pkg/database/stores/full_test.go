//go:build full

package stores_test

import (
	"errors"
	"flag"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/ebb-sampler/ebb/pkg/database"
	"github.com/ebb-sampler/ebb/pkg/database/stores"
	"github.com/ebb-sampler/ebb/pkg/table"
)

var scale = flag.Int("scale", 3, "copies of Chinook that TestFullChinook writes")

// TestFullChinook writes copies of Chinook with new keys, and has each engine check them. With -v it gives the time in the sink.
func TestFullChinook(t *testing.T) {
	d := read(t, filepath.Join(os.Getenv("EBB_SHARED"), "databases", "chinook.sqlite"))
	each(t, inSQL, func(t *testing.T, e engine) {
		for _, tables := range []string{"new", "existing"} {
			t.Run(tables, func(t *testing.T) {
				name := e.fresh(t)
				if tables == "existing" {
					writeCopies(t, d, name, 0)
				}
				rows, spent := writeCopies(t, d, name, *scale)
				if t.Logf("%d rows in %v", rows, spent); *scale > 10 {
					return
				}
				copied := read(t, name)
				if got, want := structure(copied.Catalog), structure(d.Catalog); got != want {
					t.Errorf("the catalog is\n%s\nwant\n%s", got, want)
				}
				for i, described := range copied.Tables {
					if got, want := copied.Rows[i].Len, *scale*d.Rows[d.Index(described.Name)].Len; got != want {
						t.Errorf("%s has %d rows, want %d", described.Name, got, want)
					}
				}
				if e.name == lite.name {
					e.expect(t, name, "SELECT *, (SELECT count(*) FROM pragma_foreign_key_check) FROM pragma_integrity_check", "ok|0")
				}
			})
		}
	})
}

func writeCopies(t *testing.T, d *database.Database, name string, copies int) (rows int, spent time.Duration) {
	const together = 4 // copies in a batch
	sink, err := stores.Create(t.Context(), name, d.Catalog, stores.WriteOptions{})
	if err != nil {
		t.Fatal(err)
	}
	defer sink.Discard()
	timed := func(step func() error) {
		start := time.Now()
		err, spent = errors.Join(err, step()), spent+time.Since(start)
	}
	var schemas []*table.Schema
	for i := range d.Tables {
		schemas = append(schemas, copiesOf(d, i, 0, 1).Schema)
	}
	timed(func() error { _, err := sink.Begin(t.Context(), schemas); return err })
	for first := 0; first < copies && err == nil; first += together {
		for _, i := range parentsFirst(d.Catalog) {
			frame := copiesOf(d, i, first, min(copies, first+together))
			timed(func() error { return sink.Write(t.Context(), i, frame) })
			rows += frame.Rows
		}
	}
	if timed(func() error { return sink.Commit(t.Context()) }); err != nil {
		t.Fatal(err)
	}
	return rows, spent
}

// copiesOf returns copies of table i, in which each row has its place as its key.
func copiesOf(d *database.Database, i, first, end int) *table.Frame {
	t, rows := d.Tables[i], d.Rows[i]
	s, columns := &table.Schema{Columns: slices.Clone(rows.Frame.Schema.Columns)}, make([][]float64, len(t.Columns))
	for j := range columns {
		k := slices.IndexFunc(t.ForeignKeys, func(fk database.ForeignKey) bool { return fk.Columns[0] == j })
		if k >= 0 || slices.Contains(t.PrimaryKey, j) {
			s.Columns[j] = table.Column{Name: t.Columns[j].Name, Kind: table.Integer}
		}
		for at := first * rows.Len; at < end*rows.Len; at++ {
			v := rows.Frame.At(at%rows.Len, j)
			switch {
			case math.IsNaN(v):
			case k >= 0:
				v = float64(at/rows.Len*d.Rows[t.ForeignKeys[k].Parent].Len + int(rows.Parents[k][at%rows.Len]) + 1)
			case slices.Contains(t.PrimaryKey, j), s.Columns[j].Kind == table.Identifier:
				v = float64(at + 1)
			}
			columns[j] = append(columns[j], v)
		}
	}
	return table.NewFrame(s, columns)
}
