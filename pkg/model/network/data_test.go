package network

import (
	"math"
	"math/rand/v2"

	"github.com/ebb-sampler/ebb/pkg/table"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// gaussianPoints have a mean and a scale for each column, and the correlation 0.8
// between any two.
func gaussianPoints(rows int, mean float64, scales ...float64) *table.Frame {
	random := rand.New(rand.NewPCG(1, 1))
	var block []float64
	for range rows {
		common := math.Sqrt(0.8) * random.NormFloat64()
		for _, s := range scales {
			block = append(block, mean+s*(common+math.Sqrt(0.2)*random.NormFloat64()))
		}
	}
	return table.NewPoints(table.PointSchema(table.Float64, []int{len(scales)}, nil), block)
}

func realColumn(name string) table.Column {
	return table.Column{Name: name, Kind: table.Real, Decimals: table.AllDecimals}
}

func makeTable(rows int, columns []table.Column, row func(*rand.Rand) []float64) *table.Frame {
	random, cells := rand.New(rand.NewPCG(1, 2)), make([][]float64, len(columns))
	for range rows {
		for j, v := range row(random) {
			cells[j] = append(cells[j], v)
		}
	}
	return table.NewFrame(&table.Schema{Columns: columns}, cells)
}

// mixedTable has customers on three plans, the last rare. Only those on the second
// spend, with a heavy tail, and only those on the first may leave their age blank.
func mixedTable(rows int) *table.Frame {
	columns := []table.Column{
		{Name: "plan", Kind: table.Category, Levels: []string{"free", "paid", "staff"}},
		{Name: "spend", Kind: table.Real, Decimals: 2},
		{Name: "age", Kind: table.Integer},
		{Name: "key", Kind: table.Identifier},
	}
	return makeTable(rows, columns, func(random *rand.Rand) []float64 {
		age := 30 + 5*random.NormFloat64()
		switch u := random.Float64(); {
		case u < 0.02:
			return []float64{2, 0, age + 30, 0}
		case u < 0.3:
			return []float64{1, 1 + math.Exp(3+random.NormFloat64()), age + 10, 0}
		case u < 0.5:
			age = math.NaN()
		}
		return []float64{0, 0, age, 0}
	})
}
