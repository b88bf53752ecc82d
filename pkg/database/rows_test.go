package database_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/ebb-sampler/ebb/internal/advice"
	"github.com/ebb-sampler/ebb/pkg/database"
	"github.com/ebb-sampler/ebb/pkg/table"
	"github.com/ebb-sampler/ebb/pkg/table/formats"
)

// fromCSV returns a database without keys, from names and texts in turn.
func fromCSV(t testing.TB, pairs ...string) *database.Database {
	t.Helper()
	d := &database.Database{Catalog: &database.Catalog{}}
	for pair := range slices.Chunk(pairs, 2) {
		header := true
		o := table.ReadOptions{Content: strings.NewReader(pair[1]), Header: &header}
		rows, names, err := database.ReadRows("t", o, func(o table.ReadOptions) (*table.Frame, error) { return formats.Read(t.Context(), pair[0], o) })
		if err != nil {
			t.Fatal(err)
		}
		described := database.Table{Name: pair[0], Inferred: true}
		for _, name := range names {
			described.Columns = append(described.Columns, database.Column{Name: name})
		}
		d.Tables, d.Rows = append(d.Tables, described), append(d.Rows, rows)
	}
	return d
}

func TestEqualValuesHaveEqualHashes(t *testing.T) {
	d := fromCSV(t,
		"a", "id,price,day,code,long\n1,1.5,2024-01-31,7,9007199254740993\n20,2,2024-02-13,x,9007199254740992\n,,,,\n3,3,2024-02-14,y,1\n",
		"b", "n;price;day;code;long\n1,0;1,50;31.01.2024;7;9007199254740993\n20,0;2,00;13.02.2024;x;9007199254740992\n3,0;3,00;14.02.2024;y;1\n",
		"c", `{"id":"1"}`+"\n"+`{"id":"007"}`+"\n"+`{"id":null}`+"\n"+`{"id":"1.0"}`+"\n")
	for j, hashes := range d.Rows[0].Hashes {
		hashes = slices.DeleteFunc(slices.Clone(hashes), func(h uint64) bool { return h == 0 })
		if !slices.Equal(hashes, d.Rows[1].Hashes[j]) || hashes[0] == hashes[1] {
			t.Errorf("column %d has hashes %x and %x", j, hashes, d.Rows[1].Hashes[j])
		}
	}
	one := d.Rows[0].Hashes[0][0]
	if got := d.Rows[2].Hashes[0]; !slices.Equal(got, []uint64{one, table.Hash("007"), 0, one}) || got[1] == table.HashWhole(7) {
		t.Errorf("texts have hashes %x, and 1 has %x", got, one)
	}
	for _, n := range []int64{0, 1, -1, 1 << 39} {
		if got, ok := table.WholeOf(table.Hash(fmt.Sprint(n))); got != n || !ok {
			t.Errorf("the hash of %d is that of %d", n, got)
		}
	}
}

func TestVerbatimKeepsIdentifiers(t *testing.T) {
	text := "id,email,age\n"
	for i := range 30 {
		text += fmt.Sprintf("%d,p%d@example.org,%d\n", 100+3*i, i, 20+i%7)
	}
	d := fromCSV(t, "people", text, "none", "id,email\n", "many", "id\n"+strings.Repeat("1\n", database.MaxVerbatim+1))
	rows := d.Rows[0]
	if kind := rows.Frame.Schema.Columns[1].Kind; kind != table.Identifier {
		t.Fatalf("the frame's addresses are of kind %s", kind)
	}
	for j, want := range []string{"112", "p4@example.org", "24"} {
		if got := rows.Verbatim.Schema.Columns[j].Format(rows.Verbatim.At(4, j)); got != want {
			t.Errorf("cell %d is %s, want %s", j, got, want)
		}
	}
	if made := database.RowsOf(rows.Verbatim); !slices.EqualFunc(made.Hashes, rows.Hashes, slices.Equal) {
		t.Error("the verbatim frame has other hashes")
	}
	if d.Rows[1].Frame != nil || len(d.Tables[1].Columns) != 2 || d.Rows[2].Verbatim != nil {
		t.Error("an empty table needs its columns, and a long one has no verbatim rows")
	}
}

func TestSetKeyAndLink(t *testing.T) {
	d := fromCSV(t, "s.order lines", "no.,\"a,b\",x=y\n1,1,5\n1,2,6\n2,1,7\n", "notes", "o,l,z\n1,2,7\n2,2,5\n,1,\n2,1,5\n")
	for _, key := range []string{"notes.z=s.order lines.no.,a,b", "notes.o=s.order lines.no.", "notes.q=notes.o", "notes.z", "x.y=notes.o", "notes.z=", "notes.o,o=notes.l,z"} {
		if d.SetKey(key) == nil {
			t.Errorf("%s is accepted", key)
		}
	}
	for _, key := range []string{"notes.o,notes.l=s.order lines.no.,a,b", "NOTES.Z=s.order lines.x=y", "notes.l,o=", "notes.o, l=s.order lines"} {
		if err := d.SetKey(key); err != nil {
			t.Fatalf("%s: %v", key, err)
		}
	}
	var notes []string
	d.Link(func(note string) { notes = append(notes, note) })
	if got := fmt.Sprint(d.Rows[1].Parents, notes); got != "[[2 0 -1 0] [1 -1 -1 2]] [notes.o,l names no row of s.order lines in 1 row of 4]" {
		t.Error(got)
	}
}

func TestAdviceNamesAColumnWithItsTable(t *testing.T) {
	const want = `say Types["orders.total"]=real or Drop="orders.total"`
	cure := advice.Sprintf("say %s or %s", advice.Entry("Types", "total", table.Real), advice.Set("Drop", `"total"`))
	var note string
	o := table.ReadOptions{Advise: func(text fmt.Stringer) { note = text.String() }}
	_, _, err := database.ReadRows("orders", o, func(o table.ReadOptions) (*table.Frame, error) {
		o.Tell(cure)
		return nil, advice.Errorf("%s", cure)
	})
	if note != want || err == nil || err.Error() != want {
		t.Errorf("the note is %q, and the error %v", note, err)
	}
}
