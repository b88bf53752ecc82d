package marginal

import (
	"iter"
	"maps"
	"math"
	"slices"
)

// An average stands for a run of neighbouring values, which enough subjects hold between them.
type average struct {
	value float64
	cells int
	// first and last say that the run begins or ends a cluster, and so that no cell lies beyond it.
	first, last bool
}

// averages cuts a cluster of sorted ties into runs of up to about so many cells. The runs are shorter
// towards both ends, where a straight line would inflate a heavy tail. If all the ties together have
// too few subjects, there are none.
func averages(ties []tie, runCells int, subjects Subjects) []average {
	total := cellsIn(ties)
	var runs [][]tie
	subjects.Reset()
	first, cells, before := 0, 0, 0
	for k := range ties {
		cells += len(ties[k].cells)
		enough := ties[k].countIn(subjects)
		fromEnd := min(before, total-before-cells)
		if enough && cells >= min(runCells, fromEnd/8) {
			runs = append(runs, ties[first:k+1])
			first, cells, before = k+1, 0, before+cells
			subjects.Reset()
		}
	}
	if n := len(runs); n > 0 { // the last run takes what is left over
		runs[n-1] = ties[first-len(runs[n-1]):]
	}
	all := make([]average, len(runs))
	for i, run := range runs {
		all[i] = average{cells: cellsIn(run), first: i == 0, last: i == len(runs)-1}
		if i == 0 {
			run = onePerSubject(slices.All(run), subjects)
		}
		if i == len(runs)-1 {
			run = onePerSubject(slices.Backward(run), subjects)
			slices.Reverse(run)
		}
		lo, hi := math.Inf(-1), math.Inf(1)
		// An outlier would show through the mean of an end, so it is pulled in first.
		if i == 0 && len(runs) > 1 {
			lo = run[min(2, (len(run)-1)/2)].value
		}
		if i == len(runs)-1 && i > 0 {
			hi = run[len(run)-1-min(2, (len(run)-1)/2)].value
		}
		for _, t := range run {
			// Each value counts once, so that no subject weighs more for having more rows.
			all[i].value += min(max(t.value, lo), hi) / float64(len(run))
		}
	}
	return all
}

// onePerSubject walks in from an end, and keeps one value of each of the outermost
// subjects. One subject's many extreme values would otherwise outweigh all the others.
func onePerSubject(inwards iter.Seq2[int, tie], subjects Subjects) (kept []tie) {
	subjects.Reset()
	for _, t := range inwards {
		missing := subjects.Missing()
		t.countIn(subjects)
		if missing == 0 || subjects.Missing() < missing {
			kept = append(kept, t)
		}
	}
	return kept
}

func cellsIn(ties []tie) (cells int) {
	for _, t := range ties {
		cells += len(t.cells)
	}
	return cells
}

// setKnots joins the shared values to a line through the averages. That line starts
// at the first average and ends at the last, so it has no real extreme.
func (c *Curve) setKnots(shared []tie, averages []average) {
	var values, ranks []float64 // of the line
	before := 0
	for _, a := range averages {
		rank := float64(before) + float64(a.cells)/2
		if a.last {
			rank = float64(before + a.cells)
		} else if a.first {
			rank = float64(before)
		}
		before += a.cells
		v := c.Round(a.value)
		if n := len(values); n > 0 && v <= values[n-1] {
			ranks[n-1] = rank
		} else {
			values, ranks = append(values, v), append(ranks, rank)
		}
	}
	counts := map[float64]int{}
	for _, t := range shared {
		counts[t.value] = len(t.cells)
	}
	if len(values) == 1 {
		counts[values[0]] += before
	}
	if len(values) > 0 {
		ranks[0] = 0
	}
	c.Values = slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(slices.Clone(values), maps.Keys(counts)))))
	spread := 0
	for _, v := range c.Values {
		upTo := spread
		if k := search(values, v); k > 0 && k < len(values) {
			share := shareOfWay(v, values[k-1], values[k])
			upTo = int(math.Round(ranks[k-1] + float64(share*(ranks[k]-ranks[k-1]))))
		}
		c.Counts, c.Spread, spread = append(c.Counts, counts[v]), append(c.Spread, upTo-spread), upTo
	}
}
