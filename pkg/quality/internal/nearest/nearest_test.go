package nearest

import (
	"math"
	"testing"

	"pgregory.net/rapid"

	"github.com/ebb-sampler/ebb/internal/property"
)

func TestASearchAgreesWithTryingEveryRow(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		cell := rapid.OneOf(rapid.SampledFrom([]float64{0, 1, -2e100}), rapid.Float64Range(-1, 1))
		point := rapid.SliceOfN(cell, 3, 3)
		rows, query := rapid.SliceOfN(point, 40, 200).Draw(t, "rows"), point.Draw(t, "query")
		want := 0.8
		for _, row := range rows[1:] {
			want = min(want, max(math.Abs(row[0]-query[0]), math.Abs(row[1]-query[1]), math.Abs(row[2]-query[2])))
		}
		tree := New(len(rows), 3, func(row, axis int) float64 { return rows[row][axis] })
		if got := tree.Distance(query, 0.8, func(row int) bool { return row == 0 }); got != want {
			t.Fatalf("%v, want %v", got, want)
		}
	})
}
