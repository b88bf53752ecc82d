package ebb

import (
	"context"
	"math"
	"slices"

	"github.com/ebb-sampler/ebb/pkg/table"
	"github.com/ebb-sampler/ebb/pkg/table/formats"
)

// Imputed says what [Engine.Impute] has filled, in its first draw.
type Imputed struct {
	Blanks     int // that were filled
	Incomplete int // rows that had them
	Rows       int // of the table
	Belonging  int // blanks that stay, because a rule puts them there
	Doubts         // in all draws
}

// A fillCounter counts what the completed rows of the first draw put in a table's gaps.
type fillCounter struct {
	table.Sink
	Imputed
	table    *table.Frame
	gaps     *formats.Gaps
	received int
}

func (c *fillCounter) Write(ctx context.Context, completed *table.Frame) error {
	inTable := c.table.Schema.Match(completed.Schema)
	for k, j := range inTable {
		if j >= 0 && slices.Contains(c.gaps.Left, c.table.Schema.Columns[j].Name) {
			inTable[k] = -1
		}
	}
	for i := range min(completed.Rows, len(c.gaps.Rows)-c.received) {
		before := c.Blanks
		for k, j := range inTable {
			switch {
			case j < 0 || !math.IsNaN(c.table.At(c.gaps.Rows[c.received], j)):
			case math.IsNaN(completed.At(i, k)):
				c.Belonging++
			default:
				c.Blanks++
			}
		}
		if c.Blanks > before {
			c.Incomplete++
		}
		c.received++
	}
	return c.Sink.Write(ctx, completed)
}
