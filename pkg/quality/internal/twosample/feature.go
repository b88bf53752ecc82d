package twosample

import (
	"cmp"
	"math"
	"slices"

	"github.com/ebb-sampler/ebb/internal/lists"
	"github.com/ebb-sampler/ebb/pkg/quality/internal/boost"
)

const (
	manyRows  = 4000 // in a pool, from which bins are finer
	maxLevels = 200  // of a feature; the rarer ones share the last bin
	widest    = 4    // gaps between numbers that get an edge
)

// A Feature is a column of a pool, cut into bins.
type Feature struct {
	boost.Feature
	// Ranges has the least and the largest cell of each bin. Bin 0 of numbers is for blanks.
	Ranges [][2]float64
	// Derived says that the feature is made from others, and is in no pair.
	Derived bool

	counts  []int   // of each bin
	classes []uint8 // coarser bins, for pairs
}

// Numbers cuts numbers at quantiles, around any value that many rows share, near both
// ends and at the widest gaps, so that a spike, a tail or a separate mode has bins of its own.
func Numbers(cells []float64) Feature {
	sorted := lists.SortedFilled(cells)
	bins, classes := 16, 4
	if len(cells) >= manyRows {
		bins, classes = 56, 8
	}
	edges := edgesOf(sorted, bins)
	f := newFeature(cells, len(edges)+2, func(v float64) int {
		if math.IsNaN(v) {
			return 0
		}
		bin, _ := slices.BinarySearch(edges, v)
		return bin + 1
	})
	class, below := make([]int, f.Bins), 0
	for bin := 1; bin < f.Bins; bin++ {
		class[bin] = 1 + min((below+f.counts[bin]/2)*classes/max(len(sorted), 1), classes-1)
		if bin > 1 && f.counts[bin-1]*classes > len(sorted) { // what follows a spike is not part of it
			class[bin] = class[bin-1] + 1
		}
		class[bin] = max(class[bin], class[bin-1])
		below += f.counts[bin]
	}
	f.coarsen(func(bin int) int { return class[bin] })
	return f
}

// edgesOf returns the largest value of each bin but the last.
func edgesOf(sorted []float64, bins int) []float64 {
	var edges []float64
	n := len(sorted)
	for k := 1; k < bins && n > 0; k++ {
		v := sorted[k*n/bins]
		edges = append(edges, v)
		if first, _ := slices.BinarySearch(sorted, v); first > 0 && sorted[min(first+max(n/bins, 1), n-1)] == v {
			edges = append(edges, sorted[first-1])
		}
	}
	for _, part := range []int{26, 34, 44, 60} { // a lost tail is in one set only, and so is half as wide here
		if n >= part {
			edges = append(edges, sorted[n/part-1], sorted[n-1-n/part])
		}
	}
	var gaps []int // each is the place of the number above it
	width := func(i int) float64 { return sorted[i] - sorted[i-1] }
	for i := n/100 + 1; i < n-n/100; i++ {
		if len(gaps) < widest || width(i) > width(gaps[widest-1]) {
			gaps = append(gaps, i)
			slices.SortStableFunc(gaps, func(i, k int) int { return cmp.Compare(width(k), width(i)) })
			gaps = gaps[:min(len(gaps), widest)]
		}
	}
	for _, i := range gaps {
		edges = append(edges, sorted[i-1])
	}
	slices.Sort(edges)
	return slices.DeleteFunc(slices.Compact(edges), func(v float64) bool { return v == sorted[n-1] })
}

// Levels gives each of the commonest levels a bin. Cells are indices below a count.
func Levels(cells []float64, count int) Feature {
	counts, order, rank := make([]int, count), lists.UpTo[int](count), make([]int, count)
	for _, v := range cells {
		counts[int(v)]++
	}

	// The caller's order may tell the sets apart, so ties go by the first row in a scrambled order.
	met := make([]uint32, count)
	for i, v := range cells {
		if met[int(v)] == 0 {
			met[int(v)] = uint32(i+1) * 0x9e3779b1
		}
	}
	slices.SortFunc(order, func(l, m int) int { return cmp.Or(counts[m]-counts[l], cmp.Compare(met[l], met[m])) })
	for place, l := range order {
		rank[l] = min(place, maxLevels-1)
	}
	f := newFeature(cells, min(count, maxLevels), func(v float64) int { return rank[int(v)] })
	f.Unordered = true
	last := 5
	if len(cells) >= manyRows {
		last = maxClasses - 1
	}
	f.coarsen(func(bin int) int { return min(bin, last) })
	return f
}

func newFeature(cells []float64, bins int, binOf func(float64) int) Feature {
	f := Feature{Feature: boost.Feature{Codes: make([]uint8, len(cells)), Bins: bins}, Ranges: make([][2]float64, bins), counts: make([]int, bins)}
	for i, v := range cells {
		bin := binOf(v)
		if f.counts[bin] == 0 {
			f.Ranges[bin] = [2]float64{v, v}
		}
		f.Codes[i], f.Ranges[bin] = uint8(bin), [2]float64{min(f.Ranges[bin][0], v), max(f.Ranges[bin][1], v)}
		f.counts[bin]++
	}
	return f
}

func (f *Feature) coarsen(classOf func(bin int) int) {
	f.classes = make([]uint8, len(f.Codes))
	for i, bin := range f.Codes {
		f.classes[i] = uint8(min(classOf(int(bin)), maxClasses-1))
	}
}
