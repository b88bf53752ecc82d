package onehot

import (
	"math"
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

// Reveal writes to a zeroed row of Given some true things about row i, of the
// kinds that users give: a few cells and ranges, or most cells and which of the
// others are blank. What is asked never depends on the row, only the answer does,
// so a model that learns from them learns true conditionals.
func (e *Examples) Reveal(given []float32, i int, random *rand.Rand) {
	row := e.Row(i)
	cells, ranges, blanks := 1/float64(len(row)+1), 1/float64(len(row)+1), false
	if random.IntN(3) > 0 {
		cells, ranges, blanks = math.Sqrt(random.Float64()), 0, random.IntN(4) > 0
	}
	for j, cell := range row {
		m := e.codec.Maps[j]
		choice := m.choiceOf(cell)
		blank := choice < m.firstAtom
		switch u := random.Float64(); {
		case u >= cells+ranges && !blanks:
		case blank:
			m.fixChoice(given, choice)
		case u >= cells+ranges:
			m.fixFilled(given)
		case u < ranges && m.ordered():
			m.revealRange(given, m.valueOf(cell), random)
		default:
			m.fixValue(given, choice, m.valueOf(cell))
		}
	}
}

// valueOf returns the value behind a cell of Examples that is not blank.
func (c *column) valueOf(cell float32) float64 {
	if cell < 0 {
		if k := c.choiceOf(cell) - c.firstAtom; k < len(c.Atoms.Values) {
			return c.Atoms.Values[k]
		}
		return 0 // an identifier
	}
	q := c.Quantiles
	return c.Round(q.value(q.score(float64(cell), q.middle)))
}

// revealRange cuts the column at two random values and writes which piece holds v.
func (c *column) revealRange(given []float32, v float64, random *rand.Rand) {
	lo, hi := -math.MaxFloat64, math.MaxFloat64
	for range 2 {
		values := c.Atoms.Values
		if c.Quantiles != nil && (len(values) == 0 || random.IntN(4) > 0) {
			values = c.Quantiles.Values
		}
		if cut := values[random.IntN(len(values))]; v >= cut {
			lo = max(lo, cut)
		} else {
			hi = min(hi, c.Round(cut-c.Step()), math.Nextafter(cut, lo))
		}
	}
	c.fixRange(given, lo, hi)
}
