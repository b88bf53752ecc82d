package quality

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// A Histogram is a column of both sides, ready to draw. No bar of numbers stands for a few real subjects.
type Histogram struct {
	Scale
	Shares [2][]float64 // of each side's rows, in each bin
}

// Histogram returns that of Columns[j]. Of many levels it names the commonest, or the worst.
func (f *Figures) Histogram(j int, worstFirst bool) Histogram {
	c := f.matched[j]
	h := Histogram{Scale: f.scale(c, worstFirst)}
	members := make([][]int, h.Bins) // A's rows
	for side := range h.Shares {
		h.Shares[side] = make([]float64, h.Bins)
		place := h.placer(c, side)
		for i := range c.rows(side) {
			v := place(i)
			if math.IsNaN(v) {
				continue
			}
			if !c.isCategory() {
				v = (v/2 - h.Low/2) / (h.High/2 - h.Low/2) * float64(h.Bins)
			}
			bin := min(max(int(v), 0), h.Bins-1)
			if h.Shares[side][bin] += 1 / float64(c.rows(side)); side == 0 {
				members[bin] = append(members[bin], i)
			}
		}
	}
	if !c.isCategory() {
		f.smooth(&h, c, members)
	}
	return h
}

// smooth levels each run of sparse bins that together hold enough subjects. The real
// rows of a run that never does go to the next bin, and as many of B's with them.
func (f *Figures) smooth(h *Histogram, c *column, members [][]int) {
	level := func(from, to, heir int) {
		moved := floats.Sum(h.Shares[0][from:to])
		for _, shares := range h.Shares {
			sum := floats.Sum(shares[from:to])
			if heir >= 0 && heir < len(shares) {
				shares[heir], sum = shares[heir]+min(sum, moved), sum-min(sum, moved)
			}
			for bin := from; bin < to && moved > 0; bin++ {
				shares[bin] = sum / float64(to-from)
			}
		}
	}
	const nobody = -1
	run, start, last := f.counter(0, c), 0, 0
	for bin, rows := range members {
		alone := f.counter(0, c)
		for k := 0; k < len(rows) && !alone.Enough(); k++ {
			alone.Add(rows[k])
			run.Add(rows[k])
		}
		switch {
		case alone.Enough():
			level(start, bin, bin)
			last = bin
		case run.Enough():
			level(start, bin+1, nobody)
			last = start
		default:
			continue
		}
		run.Reset()
		start = bin + 1
	}
	if floats.Sum(h.Shares[0][start:]) == 0 {
		return
	}
	if last == start-1 {
		level(start, h.Bins, last)
	} else {
		level(last, h.Bins, nobody)
	}
}
