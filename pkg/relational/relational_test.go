package relational

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/ebb-sampler/ebb/internal/lists"
	"github.com/ebb-sampler/ebb/internal/must"
	"github.com/ebb-sampler/ebb/pkg/database"
	"github.com/ebb-sampler/ebb/pkg/diffusion"
	"github.com/ebb-sampler/ebb/pkg/model"
	"github.com/ebb-sampler/ebb/pkg/model/tabular"
	"github.com/ebb-sampler/ebb/pkg/table"
)

// runHere is a [Runner] with no stages.
func runHere(ctx context.Context, j Job, receive func(*table.Frame) error) error {
	x := diffusion.NewBatch(j.Rows, j.Model.Info().Dim)
	x.Given, x.Seed = j.Given, j.Seed
	rows := diffusion.NewBatch(j.Rows, x.Dim)
	if err := must.Get(j.Model.Open(model.Options{})).Denoise(ctx, rows, x, 0); err != nil {
		return err
	}
	return receive(j.Model.Codec().Decode(rows))
}

// randomDatabase has tables of any size, with keys to any of them: optional, unique, in cycles, and as bridges.
func randomDatabase(random *rand.Rand) *database.Database {
	db, sizes := &database.Database{Catalog: new(database.Catalog)}, make([]int, 2+random.IntN(4))
	for t := range sizes {
		sizes[t] = []int{0, 1, 3, 8, 40, 40, 150, 150}[random.IntN(8)]
	}
	for t, n := range sizes {
		described, schema := database.Table{Name: fmt.Sprint("t", t), PrimaryKey: []int{0}}, new(table.Schema)
		var columns [][]float64
		add := func(c table.Column, notNull bool, cell func(i int) float64) {
			c.Name = fmt.Sprint("c", len(columns))
			schema.Columns, described.Columns = append(schema.Columns, c), append(described.Columns, database.Column{Name: c.Name, NotNull: notNull})
			columns = append(columns, reader{at: cell}.all(n))
		}
		add(*whole, true, func(i int) float64 { return float64(i + 1) })
		for range random.IntN(3) {
			parent := random.IntN(len(sizes))
			optional, unique := sizes[parent] == 0 || random.IntN(3) == 0, sizes[parent] >= n && random.IntN(4) == 0
			described.ForeignKeys = append(described.ForeignKeys, database.ForeignKey{Columns: []int{len(columns)}, Parent: parent, ParentColumns: []int{0}})
			if unique && parent < t {
				described.Unique = append(described.Unique, []int{len(columns)})
			}
			add(*whole, !optional, func(i int) float64 {
				switch {
				case sizes[parent] == 0 || optional && random.IntN(4) == 0:
					return math.NaN()
				case unique:
					return float64(i + 1)
				}
				return float64(1 + random.IntN(1+random.IntN(sizes[parent])))
			})
		}
		if random.IntN(2) == 0 {
			add(table.Column{Kind: table.Date, Layout: "2006-01-02", Tick: 86400}, true, func(int) float64 { return 86400 * float64(19000+random.IntN(900)) })
		}
		if random.IntN(2) == 0 {
			add(table.Column{Kind: table.Category, Levels: []string{"a", "b", "c", "d"}}, true, func(int) float64 { return float64(random.IntN(4)) })
		}
		rows := database.RowsOf(table.NewFrame(schema, columns))
		if pair := []int{1, 2}; len(described.ForeignKeys) == 2 {
			if _, repeats := rows.Index(pair); repeats == 0 && max(described.ForeignKeys[0].Parent, described.ForeignKeys[1].Parent) < t {
				described.Unique = append(described.Unique, pair)
			}
		}
		db.Tables, db.Rows = append(db.Tables, described), append(db.Rows, rows)
	}
	db.Link(nil)
	return db
}

func train(ctx context.Context, db *database.Database) *Model {
	return must.Get(must.Get(Prepare(ctx, db, Options{})).Train(ctx, tabular.Options{Width: 4, Depth: 1, Updates: 2}))
}

// draw returns some shards as one database.
func draw(ctx context.Context, m *Model, scales ...float64) (*database.Database, error) {
	columns := make([][][]float64, len(m.Tables))
	add := func(t int, f *table.Frame) {
		for j := 0; f != nil && j < f.Schema.Width(); j++ {
			columns[t][j] = f.AppendColumn(columns[t][j], j)
		}
	}
	for t, p := range m.Tables {
		columns[t] = make([][]float64, len(p.Origins))
		add(t, m.Copied(t))
	}
	for part, err := range m.Sample(ctx, runHere, Request{Seed: 1, Scales: slices.Values(scales)}) {
		if err != nil {
			return nil, err
		}
		for t, f := range part.Frames {
			add(t, f)
		}
	}
	db := &database.Database{Catalog: m.Catalog}
	for t, schema := range m.Schemas() {
		rows := &database.Rows{Hashes: make([][]uint64, len(columns[t]))}
		if schema != nil {
			rows = database.RowsOf(table.NewFrame(schema, columns[t]))
		}
		db.Rows = append(db.Rows, rows)
	}
	db.Link(nil)
	return db, nil
}

func stored(m *Model) []byte {
	f := model.NewFile(KindName)
	must.Get(0, m.Store(f))
	return must.Get(f.MarshalBinary())
}

func TestKeysHoldInAnySchema(t *testing.T) {
	for seed := uint64(400); seed < 460; seed++ {
		real := randomDatabase(rand.New(rand.NewPCG(seed, 0)))
		trained := train(t.Context(), real)
		m := must.Get(Load(must.Get(model.ParseFile(stored(trained)))))
		if !bytes.Equal(stored(m), stored(trained)) {
			t.Errorf("seed %d: the file holds another model", seed)
		}
		db, err := draw(t.Context(), m, 1, 2.5)
		if err != nil {
			t.Errorf("seed %d: %v", seed, err)
			continue
		}
		for at, described := range db.Tables {
			rows := db.Rows[at]
			fail := func(what string) { t.Errorf("seed %d: table %d %s", seed, at, what) }
			if real.Rows[at].Len >= 40 && rows.Len == 0 {
				fail("is empty")
			}
			for k := range described.ForeignKeys {
				if db.Orphans(at, k) > 0 {
					fail("has orphans")
				}
			}
			for _, key := range described.Keys() {
				if _, repeats := rows.Index(key); repeats > 0 {
					fail("repeats a key")
				}
			}
			for j, c := range described.Columns {
				if c.NotNull && slices.Contains(rows.Hashes[j], 0) {
					fail("has a blank in " + c.Name)
				}
			}
		}
	}
}

func TestACycleOfPrimaryKeysIsRefusedByName(t *testing.T) {
	db := &database.Database{Catalog: new(database.Catalog)}
	for k, name := range []string{"hen", "egg"} {
		db.Tables = append(db.Tables, database.Table{
			Name: name, Columns: []database.Column{{Name: "id"}}, PrimaryKey: []int{0},
			ForeignKeys: []database.ForeignKey{{Columns: []int{0}, Parent: 1 - k, ParentColumns: []int{0}}},
		})
		db.Rows = append(db.Rows, database.RowsOf(table.NewFrame(&table.Schema{Columns: []table.Column{{Name: "id", Kind: table.Integer}}}, [][]float64{{1, 2}})))
	}
	db.Link(nil)
	if _, err := Prepare(t.Context(), db, Options{}); err == nil || !strings.Contains(err.Error(), "hen.id=egg.id, egg.id=hen.id") {
		t.Errorf("got %v", err)
	}
}

func TestOnlyListsOfThingsAreCopied(t *testing.T) {
	things, people := []string{"Beige", "Crimson", "Indigo", "Mauve", "Teal", "Umber"}, []string{"Baraka Otieno", "Chege Mwangi", "Imani Wekesa", "Jabali Okoth", "Neema Achieng", "Zuri Njeri"}
	for _, c := range []struct {
		table, column, child string
		levels               []string
		amounts              bool
		copied               bool
	}{
		{"shades", "label", "customers", things, false, true},
		{"products", "label", "customers", things, true, true},
		{"shades", "label", "customers", things, true, false}, // the amounts could be anybody's wages
		{"shades", "label", "uses", things, false, false},     // these could be the records of six people
		{"wafanyakazi", "jina", "customers", things, false, false},
		{"pilots", "label", "customers", things, false, false},
		{"wafanyakazi", "jina", "customers", people, false, false},
		{"teams", "manager", "customers", things, false, false},
		{"patients", "label", "customers", things, false, false},
	} {
		columns := []table.Column{{Name: "id", Kind: table.Integer}, {Name: c.column, Kind: table.Category, Levels: c.levels}, {Name: "x", Kind: table.Integer}}
		cells := [][]float64{{1, 2, 3, 4, 5, 6}, {0, 1, 2, 3, 4, 5}, {9, 4, 7, 1, 8, 3}}
		if !c.amounts {
			columns, cells = columns[:2], cells[:2]
		}
		parent := database.Table{Name: c.table, PrimaryKey: []int{0}}
		for _, column := range columns {
			parent.Columns = append(parent.Columns, database.Column{Name: column.Name})
		}
		db := &database.Database{
			Catalog: &database.Catalog{Tables: []database.Table{parent, {
				Name: c.child, Columns: []database.Column{{Name: "id"}}, ForeignKeys: []database.ForeignKey{{Columns: []int{0}, ParentColumns: []int{0}}},
			}}},
			Rows: []*database.Rows{
				database.RowsOf(table.NewFrame(&table.Schema{Columns: columns}, cells)),
				database.RowsOf(table.NewFrame(&table.Schema{Columns: columns[:1]}, [][]float64{slices.Repeat(cells[0], 10)})),
			},
		}
		db.Link(nil)
		if kept := bytes.Contains(stored(train(t.Context(), db)), []byte(c.levels[1])); kept != c.copied {
			t.Errorf("%s.%s: the model keeps its values: %v", c.table, c.column, kept)
		}
	}
}

// FuzzPlan changes one digit of a stored plan. The model must be refused, or draw without a panic.
func FuzzPlan(f *testing.F) {
	var files [][]byte
	for seed := range uint64(6) {
		files = append(files, stored(train(f.Context(), randomDatabase(rand.New(rand.NewPCG(seed, 0))))))
	}
	for k := range 60 {
		f.Add(uint8(k), uint16(k*7), uint8(k))
	}
	f.Fuzz(func(t *testing.T, which uint8, place uint16, digit uint8) {
		file := must.Get(model.ParseFile(files[int(which)%len(files)]))
		var text json.RawMessage
		must.Get(0, file.Entry(KindName, &text))
		digits := slices.DeleteFunc(lists.UpTo[int](len(text)), func(k int) bool { return text[k] < '0' || text[k] > '9' })
		if text[digits[int(place)%len(digits)]] = '0' + digit%10; !json.Valid(text) {
			return
		}
		file.SetEntry(KindName, text)
		if m, err := Load(file); err == nil {
			m.Describe()
			for part, err := range m.Sample(t.Context(), runHere, Request{Scales: m.Divide(1)}) {
				if (part == nil) != (err != nil) {
					t.Errorf("got %v and %v", part, err)
				}
			}
		}
	})
}
