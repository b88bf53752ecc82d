package rules

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/ebb-sampler/ebb/internal/lists"
	"github.com/ebb-sampler/ebb/pkg/table"
)

// ranges returns the domains of a frame's columns and of the hidden ones, with some cells given.
func ranges(s *Set, f *table.Frame, given map[int]float64) []Domain {
	domains := make([]Domain, len(s.columns))
	for j := range domains {
		d := Domain{Filled: true, Hi: math.Inf(1)}
		if j < s.width {
			values := lists.SortedFilled(f.AppendColumn(nil, j))
			d = Domain{Blank: len(values) < f.Rows, Filled: true, Lo: quantile(values, 0), Hi: quantile(values, 1)}
		}
		if v, ok := given[j]; ok {
			d = Domain{Blank: isBlank(v), Filled: !isBlank(v), Lo: v, Hi: v}
		}
		domains[j] = d
	}
	return domains
}

// draw finishes a started row as a sampler would, but with no knowledge of the cells' law.
func draw(r *Row, random *rand.Rand) (cells []float64, ok bool) {
	cells, done := make([]float64, len(r.domains)), make([]bool, len(r.domains))
	var fill func(j int) bool
	fill = func(j int) bool {
		for _, pair := range r.set.Precedence() {
			if pair[1] == j && !done[pair[0]] && !fill(pair[0]) {
				return false
			}
		}
		done[j] = true
		d := r.Domain(j)
		for range 100 {
			cells[j] = r.Align(j, r.set.columns[j].Round(d.Lo+(d.Hi-d.Lo)*random.Float64()))
			if !d.Filled || d.Blank && random.IntN(4) == 0 {
				cells[j] = math.NaN()
			}
			if r.Fix(j, cells[j]) {
				return true
			}
		}
		cells[j], ok = r.Nearest(j, cells[j])
		return ok && r.Fix(j, cells[j])
	}
	for j := range cells {
		if !done[j] && !fill(j) {
			return cells, false
		}
	}
	return cells, true
}

func mustDraw(t *testing.T, s *Set, f *table.Frame, given map[int]float64, seed uint64) []float64 {
	t.Helper()
	r := s.NewRow()
	if err := r.Start(ranges(s, f, given), false); err != nil {
		t.Fatal(err)
	}
	cells, ok := draw(r, rand.New(rand.NewPCG(seed, 1)))
	if !ok {
		t.Fatal("a dead end at", cells)
	}
	return cells
}

// stored returns a set as it comes back from a file.
func stored(t testing.TB, s *Set, schema *table.Schema) *Set {
	text, err := json.Marshal(s)
	read := new(Set)
	if err == nil {
		err = json.Unmarshal(text, read)
	}
	if err == nil {
		err = read.Bind(schema)
	}
	if err != nil {
		t.Fatal(err)
	}
	return read
}

func TestRowsKeepTheRulesWhicheverCellIsGiven(t *testing.T) {
	for name, e := range examples {
		f := e.frame(1500, 1)
		s := stored(t, find(t, f, Options{}), f.Schema)
		random, started, r := rand.New(rand.NewPCG(1, 1)), s.NewRow(), s.NewRow()
		for j := -1; j < s.width; j++ {
			given := map[int]float64{j: f.At(j+1, max(j, 0))}
			if err := started.Start(ranges(s, f, given), false); err != nil {
				t.Fatal(name, given, err)
			}
			deadEnds := 0
			for range 40 {
				r.CopyFrom(started)
				if cells, ok := draw(r, random); !ok {
					deadEnds++
				} else if !e.keeps(cells) || j >= 0 && cells[j] != given[j] && !isBlank(given[j]) {
					t.Fatalf("%s, given %v: %v", name, given, cells)
				}
			}
			if deadEnds > 1 {
				t.Errorf("%s, given %v: %d dead ends", name, given, deadEnds)
			}
		}
	}
}

func TestNoRealRowIsRefusedInAnyOrder(t *testing.T) {
	for name, e := range examples {
		f := e.frame(1500, 1)
		s := find(t, f, Options{})
		random, started, r := rand.New(rand.NewPCG(1, 1)), s.NewRow(), s.NewRow()
		if err := started.Start(ranges(s, f, nil), false); err != nil {
			t.Fatal(name, err)
		}
		for i := range f.Rows {
			r.CopyFrom(started)
			for _, j := range random.Perm(s.width) {
				if !r.Fix(j, f.At(i, j)) {
					t.Fatalf("%s: column %d of %s", name, j, f.AppendJSON(nil, i))
				}
			}
		}
	}
}

func TestGivenCellsThatBreakARuleAreRefusedWithIt(t *testing.T) {
	f := examples["orders"].frame(1500, 1)
	s := find(t, f, Options{})
	r := s.NewRow()
	wrongPrice := ranges(s, f, map[int]float64{3: 0, 4: 4.99, 5: 2})
	if err := r.Start(wrongPrice, false); err == nil || !strings.Contains(err.Error(), "product decides price") {
		t.Error(err)
	}
	if err := r.Start(wrongPrice, true); err != nil || r.Domain(6).Lo != 9.98 || r.Domain(6).Hi != 9.98 {
		t.Error(err, r.Domain(6))
	}
	// No price times a whole quantity is 100.
	if err := r.Start(ranges(s, f, map[int]float64{8: 119}), false); err == nil {
		t.Error("a total of 119 was taken")
	}
}

func TestAFailedFixChangesNothingAndNoneAllocates(t *testing.T) {
	f := examples["orders"].frame(1500, 1)
	s := find(t, f, Options{})
	started, r := s.NewRow(), s.NewRow()
	if err := started.Start(ranges(s, f, nil), false); err != nil {
		t.Fatal(err)
	}
	r.CopyFrom(started)
	before, _ := json.Marshal(r.domains)
	refused := !r.Fix(4, 5)
	if after, _ := json.Marshal(r.domains); !refused || string(after) != string(before) {
		t.Errorf("%s\n%s", before, after)
	}
	if v, ok := r.Nearest(4, 10); !ok || v != 12.99 {
		t.Error(v, ok)
	}
	if n := testing.AllocsPerRun(10, func() { fixRow(r, started, f, 0) }); n > 0 {
		t.Error(n, "allocations")
	}
}

func fixRow(r, started *Row, f *table.Frame, i int) {
	r.CopyFrom(started)
	for j := range f.Schema.Columns {
		r.Fix(j, r.Align(j, f.At(i, j)))
	}
}

func BenchmarkRow(b *testing.B) {
	for _, name := range []string{"orders", "office", "levels", "measures"} {
		f := examples[name].frame(1500, 1)
		s := find(b, f, Options{})
		started, r := s.NewRow(), s.NewRow()
		if err := started.Start(ranges(s, f, nil), false); err != nil {
			b.Fatal(err)
		}
		b.Run(name, func(b *testing.B) {
			for i := 0; b.Loop(); i++ {
				fixRow(r, started, f, i%f.Rows)
			}
		})
	}
}

// FuzzBind checks that no stored set that binds can crash or hang a row.
func FuzzBind(f *testing.F) {
	var schema table.Schema
	for _, name := range []string{"orders", "office", "levels", "wages", "bands", "staff", "matches"} {
		frame := examples[name].frame(1500, 1)
		text, _ := json.Marshal(find(f, frame, Options{}))
		f.Add(text, name)
	}
	f.Fuzz(func(t *testing.T, text []byte, name string) {
		e, s := examples[name], new(Set)
		schema.Columns = e.columns
		if e.row == nil || json.Unmarshal(text, s) != nil || s.Bind(&schema) != nil {
			return
		}
		frame, r := e.frame(50, 1), s.NewRow()
		if len(s.Sentences()) != len(s.Tally(frame)) {
			t.Error("a rule has no tally")
		}
		if r.Start(ranges(s, frame, nil), true) == nil {
			draw(r, rand.New(rand.NewPCG(1, 1)))
		}
	})
}
