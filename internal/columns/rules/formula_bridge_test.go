package rules

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/ebb-sampler/ebb/internal/property"
	"github.com/ebb-sampler/ebb/pkg/table"
)

// A web is a table whose formulas share columns, with all that follows from them.
type web struct {
	columns []table.Column
	row     func(r *rand.Rand) []float64
	// Each law is 0 in a row that keeps it, and NaN if one of its cells is blank.
	laws func(x []float64) []float64
}

var webs = []web{
	{
		columns: []table.Column{dates("out", day), dates("back", day), whole("days"), decimal("rate", 2), decimal("fee", 2)},
		row: func(r *rand.Rand) []float64 {
			out, days, rate := monday+day*pick(r, 300), 1+pick(r, 40), (5+pick(r, 20))/20
			return []float64{out, out + day*days, days, rate, cents(days * rate)}
		},
		laws: func(x []float64) []float64 {
			return []float64{(x[1]-x[0])/day - x[2], x[2]*x[3] - x[4], (x[1]-x[0])/day*x[3] - x[4]}
		},
	},
	{
		columns: []table.Column{decimal("price", 2), whole("quantity"), decimal("net", 2), decimal("post", 2), decimal("total", 2), decimal("paid", 2), decimal("due", 2)},
		row: func(r *rand.Rand) []float64 {
			price, quantity, post, paid := 1+pick(r, 5000)/100, 1+pick(r, 9), pick(r, 900)/100, pick(r, 9000)/100
			net := cents(price * quantity)
			return []float64{price, quantity, net, post, cents(net + post), paid, cents(net + post - paid)}
		},
		laws: func(x []float64) []float64 {
			net := x[0] * x[1]
			return []float64{net - x[2], x[2] + x[3] - x[4], x[4] - x[5] - x[6], net + x[3] - x[4], x[2] + x[3] - x[5] - x[6], net + x[3] - x[5] - x[6]}
		},
	},
	{
		columns: []table.Column{whole("a"), whole("b"), whole("c"), whole("gross"), whole("x"), whole("y"), whole("z"), whole("net")},
		row: func(r *rand.Rand) []float64 {
			a, b, c, x, y, z := pick(r, 900), pick(r, 900), pick(r, 900), pick(r, 90), pick(r, 90), pick(r, 90)
			return []float64{a, b, c, a + b + c, x, y, z, a + b + c - x - y - z}
		},
		laws: func(x []float64) []float64 {
			gross, cuts := x[0]+x[1]+x[2], x[4]+x[5]+x[6]
			return []float64{gross - x[3], x[3] - cuts - x[7], gross - cuts - x[7]}
		},
	},
}

// withBlanks returns the web with its columns in some order, and a share of blanks in each.
func (w web) withBlanks(order []int, shares []float64) example {
	e := example{columns: make([]table.Column, len(order))}
	for j, place := range order {
		e.columns[place] = w.columns[j]
	}
	e.row = func(r *rand.Rand) []float64 {
		x := make([]float64, len(order))
		for j, v := range w.row(r) {
			x[order[j]] = v
			if r.Float64() < shares[j] {
				x[order[j]] = math.NaN()
			}
		}
		return x
	}
	e.keeps = func(x []float64) bool {
		cells := make([]float64, len(order))
		for j, place := range order {
			cells[j] = x[place]
		}
		return !slices.ContainsFunc(w.laws(cells), func(off float64) bool { return math.Abs(off) > 1e-6 })
	}
	return e
}

func TestFormulasHoldWhicheverOtherCellsAreBlank(t *testing.T) {
	property.Check(t, func(rt *rapid.T) {
		w, seed := webs[rapid.IntRange(0, len(webs)-1).Draw(rt, "web")], rapid.Uint64().Draw(rt, "seed")
		width, random := len(w.columns), rand.New(rand.NewPCG(seed, 1))
		shares := rapid.SliceOfN(rapid.SampledFrom([]float64{0, 0.1, 0.2}), width, width).Draw(rt, "shares")
		e := w.withBlanks(random.Perm(width), shares)
		f := e.frame(300, seed)
		s := stored(t, find(t, f, Options{}), f.Schema)
		started, r, deadEnds := s.NewRow(), s.NewRow(), 0
		for i := range 30 {
			// As for impute, some cells of a real row are given, and among them its blanks.
			given := map[int]float64{}
			for _, j := range random.Perm(width)[:i%3] {
				given[j] = f.At(i, j)
			}
			if err := started.Start(ranges(s, f, given), false); err != nil {
				continue // a cell that the row lacks was beyond its column's range
			}
			r.CopyFrom(started)
			if cells, ok := draw(r, random); !ok {
				deadEnds++
			} else if !e.keeps(cells) {
				rt.Fatalf("%v, given %v, under %q", cells, given, s.Sentences())
			}
		}
		if deadEnds > 15 {
			rt.Fatalf("%d dead ends under %q", deadEnds, s.Sentences())
		}
		checkTally(rt, s, e, f, random)
	})
}

// checkTally moves one cell in each of some real rows. The rules must count the row as broken just if the laws do.
func checkTally(t *rapid.T, s *Set, e example, f *table.Frame, random *rand.Rand) {
	for i := range 30 {
		x, j := f.Slice(i, i+1).AppendRows(nil), random.IntN(len(e.columns))
		x[j] += 3 * max(1, e.columns[j].Step())
		moved := example{columns: e.columns, row: func(*rand.Rand) []float64 { return x }}.frame(1, 1)
		if !e.keeps(x) && !slices.ContainsFunc(s.Tally(moved), func(t Tally) bool { return t.Broken > 0 }) {
			t.Fatalf("%v passes %q", x, s.Sentences())
		}
	}
}

func TestALoanThatIsNotBackHasItsFee(t *testing.T) {
	got := find(t, webs[0].withBlanks([]int{0, 1, 2, 3, 4}, []float64{0, 0.1, 0, 0, 0}).frame(1500, 1), Options{}).Sentences()
	if want := []string{"fee = days * rate", "back = out + 86400 * days, with dates in seconds"}; len(got) < 2 || !slices.Equal(got[:2], want) {
		t.Errorf("%q", got)
	}
}

func TestColumnsThatAreBlankTogetherNeedNoBridge(t *testing.T) {
	e := example{columns: webs[1].columns, row: func(r *rand.Rand) []float64 {
		x := webs[1].row(r)
		if r.IntN(5) == 0 {
			x[2], x[4], x[6] = math.NaN(), math.NaN(), math.NaN()
		}
		return x
	}}
	s := find(t, e.frame(1500, 1), Options{})
	if formulas := slices.DeleteFunc(slices.Clone(s.Rules), func(e *entry) bool { return e.Formula == nil || !e.Formula.Fit.isEquality() }); len(formulas) != 3 {
		t.Errorf("%q", s.Sentences())
	}
}

func TestALookupSpansABlank(t *testing.T) {
	e := example{
		columns: []table.Column{levels("town", "a b c d e f g h"), levels("county", "p q r s"), levels("state", "x y")},
		row: func(r *rand.Rand) []float64 {
			town := r.IntN(8)
			return []float64{float64(town), []float64{float64(town / 2), math.NaN()}[r.IntN(10)/9], float64(town / 4)}
		},
	}
	if got := fmt.Sprint(find(t, e.frame(1500, 1), Options{}).Sentences()); got != "[county decides state town decides county town decides state]" {
		t.Error(got)
	}
}
