// Package tabular learns a table, and draws its rows by revealing one cell at a time.
//
// Each column has two small networks, which give the law of its cell. One sees the cells
// that come before it in a fixed order. The other sees any of the others, and serves when
// later cells are given. The table's rules restrict each law before it is drawn from.
//
// Training gives the same bytes for the same data, options and seed, whatever the
// processor and its number of cores.
package tabular

import (
	"slices"

	"github.com/ebb-sampler/ebb/internal/columns/cells"
	"github.com/ebb-sampler/ebb/internal/columns/privacy"
	"github.com/ebb-sampler/ebb/internal/columns/rules"
	"github.com/ebb-sampler/ebb/pkg/codec"
	"github.com/ebb-sampler/ebb/pkg/diffusion"
	"github.com/ebb-sampler/ebb/pkg/model"
)

// A Model is a table's networks with its codec. It is a [model.Stored].
type Model struct {
	table   *cells.Table
	layout  *layout
	history model.History
	// For each column: the network that sees earlier cells, and the one that sees any.
	inOrder, anyOrder []*network
}

// History says how the model was trained.
func (m *Model) History() model.History { return m.history }

// Table returns the codec in its own type.
func (m *Model) Table() *cells.Table { return m.table }

// Privacy says who the table's subjects are, and what was made up or left out.
func (m *Model) Privacy() privacy.Report { return m.table.Privacy }

// Rules returns the rules that new rows keep.
func (m *Model) Rules() *rules.Set { return m.table.Rules }

// Size returns the greatest width and depth of a network's hidden layers, and the number of all weights.
func (m *Model) Size() (width, depth, weights int) {
	for _, n := range slices.Concat(m.inOrder, m.anyOrder) {
		if n.Width > 0 {
			width, depth, weights = max(width, n.Width), max(depth, n.Depth), weights+n.weights.Count()
		}
	}
	return width, depth, weights
}

// Codec returns the map between the model's coordinates and the user's columns.
func (m *Model) Codec() *codec.Codec { return &codec.Codec{Mapping: m.table} }

// Info describes the model.
func (m *Model) Info() diffusion.Info {
	const cellCost = 20_000 // multiply-adds, in the time of drawing a cell from its law
	info := diffusion.Info{Dim: m.table.Dim(), GivenDim: m.table.GivenDim(), Cells: m.table.Columns.Width()}
	for _, n := range m.inOrder[m.table.Context:] {
		info.Cost += cellCost
		if n.Width > 0 {
			info.Cost += float64(n.weights.Count())
		}
	}
	return info
}

// Open returns the model's denoiser. Its networks are too narrow to gain from int16, so
// that gives the rows of float32.
func (m *Model) Open(o model.Options) (diffusion.Denoiser, error) {
	if err := o.Check("a table's model", "int16"); err != nil {
		return nil, err
	}
	return newDenoiser(m), nil
}
