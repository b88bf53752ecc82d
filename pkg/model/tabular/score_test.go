package tabular

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"sync"
	"testing"

	"github.com/ebb-sampler/ebb/internal/must"
	"github.com/ebb-sampler/ebb/pkg/table"
)

func score(t *testing.T, m *Model, f *table.Frame) []Score {
	scores := make([]Score, f.Rows)
	must.Get(0, m.Score(t.Context(), scores, f))
	return scores
}

func tripColumns(lines ...string) []table.Column {
	return []table.Column{
		{Name: "line", Kind: table.Category, Levels: lines}, {Name: "seats", Kind: table.Integer}, {Name: "taken", Kind: table.Integer},
		{Name: "free", Kind: table.Integer}, {Name: "crew", Kind: table.Integer},
	}
}

// trips is the model of a table with few distinct rows, a formula and blanks. A bus has fewer seats than a tram.
var trips = sync.OnceValue(func() *Model {
	return train(makeTable(3000, tripColumns("bus", "tram"), func(random *rand.Rand) []float64 {
		line, crew := float64(random.IntN(2)), float64(1+random.IntN(2))
		seats := 4 + 8*line + float64(random.IntN(6))
		taken := float64(random.IntN(int(seats) + 1))
		if random.IntN(4) == 0 {
			crew = math.NaN()
		}
		return []float64{line, seats, taken, seats - taken, crew}
	}), Options{Width: 16, Updates: 400})
})

func TestALikelihoodIsTheChanceOfDrawingTheRow(t *testing.T) {
	const rows = 30000
	drawn := sample(trips(), rows)
	scores, counts, chances := score(t, trips(), drawn), map[string]float64{}, map[string]float64{}
	for i, s := range scores {
		key := string(drawn.AppendJSON(nil, i))
		counts[key], chances[key] = counts[key]+1, math.Exp(s.LogLikelihood)
	}
	total, chiSquare, cells := 0.0, 0.0, 0.0
	for _, chance := range chances {
		total += chance
	}
	for key, chance := range chances {
		if expected := rows * chance / total; expected > 10 {
			chiSquare, cells = chiSquare+(counts[key]-expected)*(counts[key]-expected)/expected, cells+1
		}
	}
	// The rest is that of the dead ends, from which a row begins again.
	near(t, "the chance of all the rows that were drawn", total, 0.98, 0.0201)
	near(t, fmt.Sprintf("χ² over %.0f rows", cells), chiSquare, cells, 4*math.Sqrt(2*cells))
	for _, level := range []float64{1, 3, 5} {
		if over := share(drawn, func(i int) bool { return scores[i].Surprise > level }); over > math.Exp(-level) {
			t.Errorf("%.2g of the model's own rows have a surprise over %g", over, level)
		}
	}
}

func TestNumbersWithNoGridCountByTheirDensity(t *testing.T) {
	f := makeTable(4000, []table.Column{realColumn("x"), realColumn("y")}, func(random *rand.Rand) []float64 {
		x := random.NormFloat64()
		return []float64{100 * x, x + random.NormFloat64()/2}
	})
	mean := 0.0
	for _, s := range score(t, train(f.Slice(0, 3000), Options{Width: 16, Updates: 300}), f.Slice(3000, 4000)) {
		mean += s.LogLikelihood / 1000
	}
	near(t, "the mean log density", mean, -math.Log(2*math.Pi*math.E*50), 0.15)
}

func TestABadCellIsNamedAndExplained(t *testing.T) {
	blank := math.NaN()
	for _, c := range []struct {
		row              []float64
		column           int
		reason, expected string
	}{
		{[]float64{0, 6, 2, 4, blank}, -1, "", ""},
		{[]float64{0, 16, 6, 10, 1}, 0, "breaks the rule that seats decides line", "tram"},
		{[]float64{2, 16, 6, 10, 1}, 0, "a level that the model has not seen", "tram"},
		{[]float64{0, 6, blank, 4, 1}, 2, "blank in a column", "2"},
		{[]float64{0, 6, 2, 15, 1}, 3, "breaks the rule that", "4"},
		{[]float64{0, 6, 2, 4e200, 1}, 3, "outside the model's range, 0 to 17", "4"},
		{[]float64{0, 6, -1e300, 4, 1}, 2, "outside the model's range", "2"},
		{[]float64{0, 6, 2, 4, 30}, 4, "the model", ""},
	} {
		f := makeTable(1, tripColumns("bus", "tram", "zeppelin"), func(*rand.Rand) []float64 { return c.row })
		s := score(t, trips(), f)[0]
		switch {
		case c.column < 0 && (s.Surprise > 1 || s.Reason != ""), c.column >= 0 && (s.Surprise < 3 || s.Column != c.column):
		case !strings.Contains(s.Reason, c.reason) || c.expected != "" && s.Expected != c.expected:
		case math.IsNaN(s.LogLikelihood+s.Surprise) || math.IsInf(s.LogLikelihood+s.Surprise, 0) || (s.LogLikelihood > -8) != (c.column < 0):
		default:
			continue
		}
		t.Errorf("%v scores %+v", c.row, s)
	}
}

// The ends of a range are averages, and time goes on. Neither makes a row suspect, but a date far ahead is.
func TestWhatPassesTheRangeForGoodReasonIsNoSurprise(t *testing.T) {
	const day = 86400
	columns := []table.Column{
		{Name: "on", Kind: table.Date, Layout: "2006-01-02", Tick: day},
		{Name: "a", Kind: table.Integer}, {Name: "b", Kind: table.Integer}, {Name: "sum", Kind: table.Integer},
	}
	m := train(makeTable(2000, columns, func(random *rand.Rand) []float64 {
		a, b := float64(random.IntN(100)), float64(random.IntN(100))
		return []float64{day * float64(20000+random.IntN(365)), a, b, a + b}
	}), Options{Width: 16, Updates: 100})
	for _, row := range [][]float64{{20100 * day, 99, 99, 198}, {20450 * day, 5, 50, 55}, {60000 * day, 5, 50, 55}} {
		s := score(t, m, makeTable(1, columns, func(*rand.Rand) []float64 { return row }))[0]
		if (s.Surprise > Notable) != (row[0] > 30000*day) {
			t.Errorf("%v scores %+v", row, s)
		}
	}
}
