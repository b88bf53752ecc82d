package rules

import (
	"math"

	"github.com/ebb-sampler/ebb/internal/portable"
)

// fewestStrays is the number of rows that are needed to show an exception, or its cause.
const fewestStrays = 3

// A count is how many rows a rule speaks of, and how many of them break it.
type count struct{ rows, broken int }

func (c count) rate() float64 { return float64(c.broken) / float64(max(c.rows, 1)) }

func (c *count) add(v verdict) {
	if v != moot {
		c.rows++
	}
	if v == broken {
		c.broken++
	}
}

// countSample judges the first rows of the sample.
func (f *finder) countSample(e *entry, rows int) (c count) {
	for k := range rows {
		c.add(e.rule.judge(f.loadSample(k, e.columns)))
	}
	return c
}

// verify judges every row, and makes the rule a near one if enough subjects break it.
// It reports whether enough subjects keep it, and few enough rows break it.
func (f *finder) verify(e *entry) (c count, holds bool) {
	keepers, breakers := f.table.NewCounter(e.columns...), f.table.NewCounter(e.columns...)
	for i := range f.table.Frame.Rows {
		if !f.load(i, e.columns) {
			continue
		}
		v := e.rule.judge(f.row)
		c.add(v)
		switch v {
		case kept:
			keepers.Add(i)
		case broken:
			breakers.Add(i)
		}
	}
	e.Near, e.Broken = c.broken >= fewestStrays && breakers.Enough(), 0
	if e.Near {
		e.Broken = portable.Significant(float64(c.broken)/float64(f.table.Frame.Rows), 2)
	}
	return c, keepers.Enough() && float64(c.broken) <= math.Round(mostBroken*float64(c.rows))
}
