package tabular

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/ebb-sampler/ebb/internal/columns/cells"
	"github.com/ebb-sampler/ebb/internal/columns/privacy"
	"github.com/ebb-sampler/ebb/internal/columns/rules"
	"github.com/ebb-sampler/ebb/internal/mlp"
	"github.com/ebb-sampler/ebb/internal/must"
	"github.com/ebb-sampler/ebb/pkg/table"
)

func TestNetworksShrinkToTheirShareAtTheLimitOnColumns(t *testing.T) {
	if CheckColumns(MaxColumns) != nil || !errors.Is(CheckColumns(MaxColumns+1), table.ErrLimit) {
		t.Error("the limit is not where it is stated")
	}
	many := table.Column{Name: "many", Kind: table.Category}
	for level := range 250 {
		many.Levels = append(many.Levels, fmt.Sprint("level ", level))
	}
	f := makeTable(4000, []table.Column{realColumn("x"), realColumn("y"), many}, func(r *rand.Rand) []float64 {
		return []float64{r.NormFloat64(), r.NormFloat64(), float64(r.IntN(250))}
	})
	p := must.Get(privacy.Protect(f, privacy.Options{}))
	d := newDataset(must.Get(cells.Fit(t.Context(), p, rules.Options{})), p, rand.New(rand.NewPCG(1, 1)))
	l := newLayout(d.table, 1, make([][]anchor, d.columns))
	d.columns = MaxColumns
	for column, others := range [][]int{{1, 2}, {0, 2}, {0, 1}} {
		if n := newRecipe(d, Options{}).newNetwork(l, column, others, nil); n.Width == 0 || n.shape().Count() > mlp.MaxWeights/(2*MaxColumns) {
			t.Errorf("column %d has a network of width %d, with %d weights", column, n.Width, n.shape().Count())
		}
	}
}
