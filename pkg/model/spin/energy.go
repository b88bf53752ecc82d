package spin

import (
	"fmt"
	"math"

	"github.com/ebb-sampler/ebb/internal/kernel"
	"github.com/ebb-sampler/ebb/pkg/model"
	"github.com/ebb-sampler/ebb/pkg/table"
)

// Summary returns a tally of the energy xᵀAx/2n, which for both kinds tends to
// β/2 as n grows.
func (m *Model) Summary() model.Summary { return &energy{model: m} }

type energy struct {
	model         *Model
	spins, fields kernel.Matrix

	rows, mean, squares float64 // Welford's
}

// Add ignores rows that are not spins, as those of a solve that stopped early.
func (e *energy) Add(f *table.Frame) {
	n := e.model.size()
	for spins := f.Int8; len(spins) >= n; spins = spins[len(e.spins.Data):] {
		rows := min(blockRows, len(spins)/n)
		e.spins.Resize(rows, n)
		e.fields.Resize(rows, n)
		for k := range e.spins.Data {
			e.spins.Data[k] = float32(spins[k])
		}
		kernel.Product(e.fields, e.spins, e.model.packed, kernel.Fused{Times: e.spins})
		for i := range rows {
			sum := 0.0
			for _, v := range e.fields.Row(i) {
				sum += float64(v)
			}
			change := sum/float64(2*n) - e.mean
			e.rows++
			e.mean += change / e.rows
			e.squares += change * change * (e.rows - 1) / e.rows
		}
	}
}

func (e *energy) String() string {
	if e.rows == 0 {
		return ""
	}
	text := fmt.Sprintf("mean energy %.4f", e.mean)
	if e.rows > 1 {
		text += fmt.Sprintf(" ± %.4f", math.Sqrt(e.squares/(e.rows-1)/e.rows))
	}
	return fmt.Sprintf("%s a spin; theory gives β/2 = %.4f as n grows", text, e.model.beta/2)
}
