package onehot

import (
	"math/rand/v2"

	"github.com/ebb-sampler/ebb/pkg/table"
)

// Examples are the rows of a table, ready to be drawn from again and again. They
// take four bytes a cell however wide the one-hot rows are.
type Examples struct {
	codec *Table
	// A cell is a position among its column's quantiles, or −1 − its choice.
	cells []float32
}

// Examples prepares the rows of a table for training.
func (c *Table) Examples(f *table.Frame) (*Examples, error) {
	e := &Examples{c, make([]float32, f.Rows*len(c.Maps))}
	err := c.eachCell(f, func(i, j int, v float64) error {
		m := c.Maps[j]
		choice, err := m.chooseNearest(v)
		cell := float32(-1 - choice)
		if m.Quantiles != nil && choice == m.rest() {
			cell = float32(m.Quantiles.position(v))
		}
		e.cells[i*len(c.Maps)+j] = cell
		return err
	})
	return e, err
}

// Row returns row i in a form that is equal for equal rows, identifiers apart.
func (e *Examples) Row(i int) []float32 {
	width := len(e.codec.Maps)
	return e.cells[i*width:][:width]
}

func (c *column) choiceOf(cell float32) int {
	if cell < 0 {
		return int(-1 - cell)
	}
	return c.rest()
}

// Draw stores a value for each part of row i in clean: the number, or the index
// of the choice. Tied numbers fall anew within their interval on each call.
func (e *Examples) Draw(clean []float32, i int, random *rand.Rand) {
	k := 0
	for j, cell := range e.Row(i) {
		m := e.codec.Maps[j]
		for d := range m.digits {
			clean[k] = float32(m.digits[d].of(m.choiceOf(cell)))
			k++
		}
		if m.Quantiles == nil {
			continue
		}
		if u := random.Float64(); cell < 0 {
			clean[k] = float32(normalScore(u))
		} else {
			clean[k] = float32(m.Quantiles.draw(float64(cell), u))
		}
		k++
	}
	if k == 0 {
		clean[0] = float32(normalScore(random.Float64()))
	}
}
