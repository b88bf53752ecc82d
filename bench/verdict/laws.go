package main

import (
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/ebb-sampler/ebb/pkg/table"
)

// A population gives honest pairs of samples, and says how to spoil them.
type population struct {
	name string
	draw func(random *rand.Rand, rows int) [2]*table.Frame

	shuffled string    // a column that depends on others
	ordered  [2]string // columns of which the first is never above the second
	// inMode picks about 5% of the rows, by their cells in modeColumn.
	modeColumn string
	inMode     func(c *table.Column, v float64) bool
}

func number(name string, decimals int) table.Column {
	return table.Column{Name: name, Kind: table.Real, Decimals: decimals}
}

func category(name string, levels int) table.Column {
	c := table.Column{Name: name, Kind: table.Category}
	for l := range levels {
		c.Levels = append(c.Levels, fmt.Sprintf("%c%03d", name[0], l))
	}
	return c
}

func above(x float64) func(*table.Column, float64) bool {
	return func(_ *table.Column, v float64) bool { return v > x }
}

// law draws two tables from a function that returns one or more rows of one subject.
func law(columns []table.Column, subject func(random *rand.Rand) [][]float64) func(*rand.Rand, int) [2]*table.Frame {
	return func(random *rand.Rand, rows int) (pair [2]*table.Frame) {
		for side := range pair {
			cells := make([][]float64, len(columns))
			for len(cells[0]) < rows {
				for _, row := range subject(random) {
					for j, v := range row {
						cells[j] = append(cells[j], v)
					}
				}
			}
			pair[side] = table.NewFrame(&table.Schema{Columns: columns}, cells).Slice(0, rows)
		}
		return pair
	}
}

var tripColumns = []table.Column{
	{Name: "start", Kind: table.Date, Layout: "2006-01-02 15:04:05", Tick: 1}, {Name: "end", Kind: table.Date, Layout: "2006-01-02 15:04:05", Tick: 1},
	number("km", 2), number("fare", 2), number("tip", 2), category("zone", 60), category("payment", 3), number("rating", 1),
}

// trip has heavy tails, a spike, blanks, rare levels, and a mode of long trips.
func trip(random *rand.Rand) []float64 {
	km := min(math.Exp(0.8+0.6*random.NormFloat64()), 15)
	if random.Float64() < 0.05 {
		km = 30 + 2*random.NormFloat64()
	}
	start, fare, payment := 1.7e9+3e6*random.Float64(), 3+2*km*math.Exp(0.2*random.NormFloat64()), float64(random.IntN(5)/2)
	tip, rating := 0.0, math.NaN()
	if payment == 0 {
		tip = 0.3 * fare * random.Float64()
	}
	if random.Float64() < 0.7 {
		rating = 1 + 4*random.Float64()
	}
	return []float64{start, start + 60 + 200*km*random.ExpFloat64(), km, fare, tip, math.Floor(60 * math.Pow(random.Float64(), 3)), payment, rating}
}

// madeUp returns laws that give any number of rows.
func madeUp() []population {
	var axes []table.Column
	for k := range 64 {
		axes = append(axes, number(fmt.Sprint("x", k), table.AllDecimals))
	}
	trips := population{name: "trips", shuffled: "fare", ordered: [2]string{"start", "end"}, modeColumn: "km", inMode: above(20)}
	trips.draw = law(tripColumns, func(random *rand.Rand) [][]float64 { return [][]float64{trip(random)} })
	return []population{
		trips,
		{name: "duplicates", shuffled: "fare", draw: law(tripColumns, func(random *rand.Rand) [][]float64 {
			row := trip(random)
			return [][]float64{row, row, row}[:1+random.IntN(3)]
		})},
		{name: "visits", shuffled: "weight", draw: law([]table.Column{
			{Name: "patient_id", Kind: table.Identifier}, number("height", 1), number("weight", 1), category("ward", 5), number("cost", 2),
		}, func(random *rand.Rand) (rows [][]float64) {
			id, height, ward := float64(random.Int32()), 170+10*random.NormFloat64(), float64(random.IntN(5))
			for range 1 + random.IntN(9) {
				rows = append(rows, []float64{id, height, height - 100 + 5*random.NormFloat64(), ward, 100 * random.ExpFloat64()})
			}
			return rows
		})},
		{name: "normal64", shuffled: "x1", modeColumn: "x5", inMode: above(5), draw: law(axes, func(random *rand.Rand) [][]float64 {
			row := make([]float64, len(axes))
			for k := range row {
				row[k] = random.NormFloat64()
			}
			if row[1] = 0.7 * (row[0] + row[1]); random.Float64() < 0.05 {
				row[5] += 10
			}
			return [][]float64{row}
		})},
		// Any two of its columns are independent.
		{name: "parity", shuffled: "c", draw: law([]table.Column{category("a", 2), category("b", 2), category("c", 2), category("d", 4)},
			func(random *rand.Rand) [][]float64 {
				a, b := random.IntN(2), random.IntN(2)
				return [][]float64{{float64(a), float64(b), float64(a ^ b), float64(random.IntN(4))}}
			})},
	}
}
