package infer

import (
	"strconv"
	"testing"

	"pgregory.net/rapid"

	"github.com/ebb-sampler/ebb/internal/property"
	"github.com/ebb-sampler/ebb/pkg/table"
	"github.com/ebb-sampler/ebb/pkg/table/internal/scalar"
)

func TestNumbersAgreeWithStrconv(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		c := table.Column{Kind: table.Real, Decimals: rapid.IntRange(0, scalar.MaxDecimals).Draw(t, "decimals"), Padded: true}
		values := rapid.SliceOfN(rapid.OneOf(rapid.Float64Range(-1e4, 1e4), rapid.Float64Range(-1e18, 1e18)), 1, 20).Draw(t, "values")
		cells := scalar.NewGrowing()
		for i, v := range values {
			values[i] = c.Round(v)
			text := c.Format(values[i])
			r, ok := (&spelling{mark: '.', codes: true}).read(text)
			if want := strconv.FormatFloat(values[i], 'f', c.Decimals, 64); text != want || !ok || r.value != values[i] {
				t.Fatalf("%v is written as %s, not %s, and read as %v", values[i], text, want, r.value)
			}
			cells.Add(values[i])
		}
		for i, v := range values {
			if cells.At(i) != v {
				t.Fatalf("%v is kept as %v", v, cells.At(i))
			}
		}
	})
}
