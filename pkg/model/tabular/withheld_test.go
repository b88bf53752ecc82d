package tabular

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/ebb-sampler/ebb/pkg/table"
)

func TestTheResultOfAFormulaIsBlankAsOftenAsItWas(t *testing.T) {
	columns := []table.Column{{Name: "a", Kind: table.Integer}, {Name: "b", Kind: table.Integer}, {Name: "product", Kind: table.Integer}}
	f := makeTable(2000, columns, func(r *rand.Rand) []float64 {
		a, b := float64(1+r.IntN(90)), float64(1+r.IntN(90))
		return []float64{a, b, []float64{a * b, math.NaN()}[r.IntN(10)/9]}
	})
	rows := sample(train(f, Options{Updates: 60}), 2000)
	near(t, "blanks", share(rows, func(i int) bool { return math.IsNaN(rows.At(i, 2)) }), 0.1, 0.04)
	near(t, "breaks", share(rows, func(i int) bool { return math.Abs(rows.At(i, 2)-rows.At(i, 0)*rows.At(i, 1)) > 0 }), 0, 0)
}

func TestRareLevelsDoNotBecomeBlanks(t *testing.T) {
	const rows, common = 1500, 4
	employer := table.Column{Name: "employer", Kind: table.Category}
	for k := range common + rows {
		employer.Levels = append(employer.Levels, fmt.Sprintf("e%04d", k))
	}
	town := table.Column{Name: "town", Kind: table.Category, Levels: []string{"large", "small", "tiny"}}
	f := makeTable(rows, []table.Column{town, employer}, func(random *rand.Rand) []float64 {
		town := float64(random.IntN(3))
		switch {
		case random.Float64() < 0.3:
			return []float64{town, math.NaN()}
		case town == 2: // whose employers are all rare
			return []float64{town, float64(common + random.IntN(rows))}
		}
		return []float64{town, float64(random.IntN(common))}
	})
	m := train(f, Options{})
	for _, given := range []string{"town=large", "town=tiny"} {
		drawn := sample(m, 2000, given)
		near(t, given+": the share of blanks", share(drawn, func(i int) bool { return math.IsNaN(drawn.At(i, 1)) }), 0.3, 0.06)
	}
}
