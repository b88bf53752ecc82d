package privacy_test

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/ebb-sampler/ebb/internal/columns/privacy"
	"github.com/ebb-sampler/ebb/internal/property"
	"github.com/ebb-sampler/ebb/pkg/table"
	"github.com/ebb-sampler/ebb/pkg/table/formats"
)

// read returns the table with a header whose row i has the given cells.
func read(t *testing.T, header string, rows int, cells func(i int) []any, public ...string) *table.Frame {
	t.Helper()
	var text strings.Builder
	text.WriteString(header)
	for i := range rows {
		separator := "\n"
		for _, cell := range cells(i) {
			fmt.Fprint(&text, separator, cell)
			separator = ","
		}
	}
	f, err := formats.Read(t.Context(), "-", table.ReadOptions{Stdin: strings.NewReader(text.String()), Header: new(true), Public: public})
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func protect(t *testing.T, f *table.Frame, o privacy.Options) *privacy.Table {
	t.Helper()
	p, err := privacy.Protect(f, o)
	if err != nil {
		t.Fatal(err)
	}
	if err := p.Frame.Schema.Validate(); err != nil {
		t.Fatal(err)
	}
	return p
}

// draw returns a number below n that depends only on a key and a purpose.
func draw(key, purpose, n int) int {
	return rand.New(rand.NewPCG(uint64(key), uint64(purpose))).IntN(n)
}

func word(i int) string { return fmt.Sprintf("q%c%c%c", 'a'+i%26, 'a'+i/26%26, 'a'+i/676%26) }

func day(i int) string { return time.Date(1940, 1, 1+i, 0, 0, 0, 0, time.UTC).Format(time.DateOnly) }

func amount(i int) float64 { return float64(draw(i, 99, 100_000)) / 100 }

func TestSubjectsAreFound(t *testing.T) {
	staff := []string{"Ada Berg", "Luis Costa", "Mona Haddad"}
	given, family := strings.Fields("Anna Carla David Maria Paul Rosa"), strings.Fields("Smith Jones Miller Brown Garcia Weber Rossi")
	for name, c := range map[string]struct {
		header   string
		cells    func(i int) []any
		subjects int // 0 if each row is its own
	}{
		"a key":          {"x,y", func(i int) []any { return []any{word(i%70) + "@example.org", amount(i)} }, 70},
		"a short key":    {"patient_id,y", func(i int) []any { return []any{i % 12, amount(i)} }, 12},
		"an unnamed key": {"x,y", func(i int) []any { return []any{1e7 + draw(i%300, 1, 9e7), amount(i)} }, 300},
		"a date and a place": {"a,b,c,d", func(i int) []any {
			return []any{day(draw(i%60, 1, 25000)), word(i % 60), word(draw(i%60, 2, 4)), amount(i)}
		}, 60},
		"traits that only tell people apart together": {"age,sex,height,b,c", func(i int) []any {
			return []any{20 + i%150/3, draw(i%150, 2, 2), 150 + i%150*7%41, word(draw(i%150, 3, 6)), amount(i)}
		}, 150},
		"traits under no names": {"a,b,c,d", func(i int) []any {
			return []any{amount(i % 40), draw(i%40, 1, 60), word(draw(i%40, 2, 5)), amount(i)}
		}, 40},
		"one person who comes back": {"dob,b,c,d", func(i int) []any {
			who := max(i, 11)
			return []any{day(draw(who, 1, 25000)), word(draw(who, 2, 300)), word(draw(who, 3, 9)), amount(i)}
		}, 1489},
		"people who come once": {"dob,sex,c,d", func(i int) []any {
			return []any{day(draw(i, 1, 2500)), draw(i, 2, 2), word(draw(i, 3, 9)), amount(i)}
		}, 0},
		"namesakes": {"first_name,last_name,email,y", func(i int) []any {
			return []any{given[i%6], family[i%7], word(i) + "@example.org", amount(i)}
		}, 0},
		"namesakes who come back": {"first_name,email,y", func(i int) []any {
			return []any{given[i%6], word(i%90) + "@example.org", amount(i)}
		}, 90},
		"names beside the key of a visit": {"last_name,visit_id,y", func(i int) []any {
			return []any{family[i%7], 100_000 + i, amount(i)}
		}, 7},
		"three clerks": {"created_by,y", func(i int) []any { return []any{staff[i%3], amount(i)} }, 0},
		"products": {"product,price,weight,y", func(i int) []any {
			return []any{word(i % 50), amount(i % 50), draw(i%50, 1, 900), amount(i)}
		}, 0},
		"a hierarchy": {"a,b,c,y", func(i int) []any { return []any{word(i % 48), word(i % 12), word(i % 3), amount(i)} }, 0},
		"a calendar": {"a,b,c,y", func(i int) []any {
			return []any{day(i / 24), draw(i/24, 1, 30), word(draw(i/24, 2, 4)), amount(i)}
		}, 0},
		"formulas": {"a,b,c,d", func(i int) []any {
			price, n := 100*draw(i, 1, 50)+99, 1+draw(i, 2, 5)
			return []any{price, n, price * n, price * n / 5}
		}, 0},
		"stores": {"store_id,y", func(i int) []any { return []any{i % 30, amount(i)} }, 0},
	} {
		p := protect(t, read(t, c.header, 1500, c.cells), privacy.Options{})
		if groups := len(slices.Compact(slices.Sorted(slices.Values(p.Groups())))); groups != c.subjects {
			t.Errorf("%s: %d groups, want %d: %s", name, groups, c.subjects, p.Report.Lines()[0])
		}
	}
}

func TestPiecesOfAKeysSubjectsAreNotReportedButStillGuard(t *testing.T) {
	f := read(t, "patient_id,dob,diagnosis,minutes", 1505, func(i int) []any {
		if i >= 1500 { // one person, who was registered anew at each of five visits
			return []any{i, day(7000), "kuru", 25}
		}
		who := i % 100
		return []any{who, day(draw(who, 1, 25000)), word(draw(who, 2, 4)), 5 * (1 + draw(who, 3, 12) + draw(i, 4, 4))}
	})
	p := protect(t, f, privacy.Options{})
	if got := p.Report.Subjects; len(got) != 1 || got[0].Columns[0] != "patient_id" {
		t.Errorf("the subjects are %+v", got)
	}
	if levels := p.Frame.Schema.Columns[2].Levels; len(levels) != 4 || slices.Contains(levels, "kuru") {
		t.Errorf("the diagnoses are %q", levels)
	}
}

// The oracle counts the subjects of each level with maps.
func TestALevelIsKeptIfEnoughOfEachKindShareIt(t *testing.T) {
	property.Check(t, func(rt *rapid.T) {
		seed, least := rapid.IntRange(0, 1000).Draw(rt, "seed"), rapid.IntRange(2, 8).Draw(rt, "least")
		const rows = 200
		buyer, seller := func(i int) int { return draw(i, seed, 40) }, func(i int) int { return draw(i, seed+1, 15) }
		level := func(i int) string {
			if k := draw(i, seed+2, 40); k < 10 {
				return []string{"", "b", "b", "c", "c", "c", "d", "e", "e", "f"}[k]
			}
			return "a"
		}
		f := read(t, "x,y,z", rows, func(i int) []any { return []any{buyer(i), seller(i), level(i)} })
		p := protect(t, f, privacy.Options{MinSubjects: least, Subjects: []string{"x", "2"}})
		for i := range rows {
			buyers, sellers := map[int]bool{}, map[int]bool{}
			for k := range rows {
				if level(k) == level(i) {
					buyers[buyer(k)], sellers[seller(k)] = true, true
				}
			}
			rare, z, v := min(len(buyers), len(sellers)) < least, &p.Frame.Schema.Columns[2], p.Frame.At(i, 2)
			if p.Withheld(i, 2) != rare || rare && (!math.IsNaN(v) || slices.Contains(z.Levels, level(i))) || !rare && z.Format(v) != level(i) {
				rt.Fatalf("row %d has %q, of %d buyers and %d sellers, and became %v of %v", i, level(i), len(buyers), len(sellers), v, z.Levels)
			}
		}
	})
}

func TestOneCellDoesNotShowInTheSchema(t *testing.T) {
	f := read(t, "price,at,note,sick,size,own", 300, func(i int) []any {
		if i == 7 {
			return []any{1.23456, day(i) + " 03:14:15", "$9", "yes", "missing", word(i)}
		}
		return []any{amount(i), day(i) + " 00:00:00", "", "no", i % 9, word(i / 4)}
	})
	p := protect(t, f, privacy.Options{})
	c := p.Frame.Schema.Columns
	if c[0].Decimals != 2 || c[1].Tick != 86400 || c[2].Prefix != "" || c[4].Blank != "" || c[5].Kind != table.Identifier || c[5].Levels != nil {
		t.Errorf("the schema is %+v", c)
	}
	if !p.Withheld(7, 2) || !p.Withheld(7, 3) || !p.Withheld(7, 4) || p.Withheld(8, 2) || c[3].Kind != table.Boolean {
		t.Errorf("withheld: %+v", p.Report.Withheld)
	}
	if f.Schema.Columns[0].Decimals != 5 || f.At(7, 0) != 1.23456 {
		t.Error("the input changed")
	}
}

func TestAFewClerksGuardOnlyTheirOwnTraits(t *testing.T) {
	f := read(t, "created_by,wage,colour", 600, func(i int) []any {
		return []any{[]string{"Ada Berg", "Luis Costa", "Mona Haddad"}[i%3], 3100 + i%3*217, word(i % 100)}
	})
	p := protect(t, f, privacy.Options{})
	if c := p.Frame.Schema.Columns; c[0].Kind != table.Identifier || !math.IsNaN(p.Frame.At(0, 1)) || len(c[2].Levels) != 100 {
		t.Errorf("%q", p.Report.Lines())
	}
}

func TestACodeOfASubjectIsMadeUp(t *testing.T) {
	f := read(t, "email,a,b", 600, func(i int) []any {
		return []any{word(i%50) + "@example.org", 10_000 + draw(i%50, 1, 90_000), 40_000 + i%50*613}
	})
	if got := protect(t, f, privacy.Options{}).Report.MadeUp; !slices.Equal(got, []string{"email", "a"}) {
		t.Errorf("made up: %v", got)
	}
}

func TestPublicColumnsKeepEverything(t *testing.T) {
	cells := func(i int) []any { return []any{word(i/2) + "@example.org", 1e9/2 + i/2*977, amount(i)} }
	p := protect(t, read(t, "desk,line_id,y", 100, cells, "desk", "line_id"), privacy.Options{Public: []string{"desk", "line_id"}})
	if c := p.Frame.Schema.Columns; len(c[0].Levels) != 50 || len(c[1].Levels) != 50 || p.Groups() != nil {
		t.Errorf("%q", p.Report.Lines())
	}
	public, mixed := p.NewCounter(0, 1), p.NewCounter(0, 2)
	public.Add(0)
	mixed.Add(0)
	if !public.Enough() || mixed.Enough() {
		t.Error("one row is enough only where every column is public")
	}
}

func TestTooFewSubjects(t *testing.T) {
	for header, rows := range map[string]int{"x,y": 4, "patient_id,y": 300} {
		f := read(t, header, rows, func(i int) []any { return []any{i % 3, amount(i)} })
		if _, err := privacy.Protect(f, privacy.Options{}); !errors.Is(err, privacy.ErrTooFewSubjects) || !strings.Contains(err.Error(), "MinSubjects=1") {
			t.Errorf("%s: %v", header, err)
		}
		if p := protect(t, f, privacy.Options{MinSubjects: 1}); p.Frame != f || p.Groups() != nil {
			t.Errorf("%s: a threshold of 1 changed the table", header)
		}
	}
}

func TestSubjectsAreCountedPastTheLimitOnLevels(t *testing.T) {
	const people = table.MaxLevels + 1000
	f := read(t, "x", people+500, func(i int) []any { return []any{fmt.Sprint("u", min(i, people-1), "@example.org")} })
	last, _ := f.Class(f.Rows-1, 0)
	same, _ := f.Class(people-1, 0)
	other, _ := f.Class(people-2, 0)
	if last != same || last == other {
		t.Errorf("classes %d, %d and %d", last, same, other)
	}
}
