package tabular

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/ebb-sampler/ebb/internal/columns/cells"
	"github.com/ebb-sampler/ebb/internal/columns/privacy"
	"github.com/ebb-sampler/ebb/internal/columns/rules"
	"github.com/ebb-sampler/ebb/internal/must"
	"github.com/ebb-sampler/ebb/pkg/diffusion"
	"github.com/ebb-sampler/ebb/pkg/solver"
	"github.com/ebb-sampler/ebb/pkg/table"
)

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
			return []float64{2, 0, age + 30, float64(random.Uint32())}
		case u < 0.3:
			return []float64{1, 1 + math.Exp(3+random.NormFloat64()), age + 10, float64(random.Uint32())}
		case u < 0.5:
			age = math.NaN()
		}
		return []float64{0, 0, age, float64(random.Uint32())}
	})
}

func share(f *table.Frame, holds func(i int) bool) float64 {
	n := 0.0
	for i := range f.Rows {
		if holds(i) {
			n++
		}
	}
	return n / float64(f.Rows)
}

func near(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s is %.4g, want %.4g ± %.2g", what, got, want, tolerance)
	}
}

func tryTrain(ctx context.Context, f *table.Frame, o Options, minSubjects int) (*Model, error) {
	p, err := privacy.Protect(f, privacy.Options{MinSubjects: minSubjects})
	if err != nil {
		return nil, err
	}
	return Train(ctx, must.Get(cells.Fit(ctx, p, rules.Options{})), p, o)
}

func train(f *table.Frame, o Options) *Model {
	return must.Get(tryTrain(context.Background(), f, o, min(f.Rows, privacy.DefaultMinSubjects)))
}

func sample(m *Model, rows int, conditions ...string) *table.Frame {
	return sampleGiven(m, rows, slices.Repeat(must.Get(m.Codec().Given(conditions)), rows))
}

func sampleGiven(m *Model, rows int, given []float32) *table.Frame {
	x := diffusion.NewBatch(rows, m.Codec().Dim())
	x.Given = given
	must.Get(0, must.Get(solver.NewPlan(solver.Request{}, m.Info())).Run(context.Background(), newDenoiser(m), x, 1, 0, nil))
	return m.Codec().Decode(x)
}
