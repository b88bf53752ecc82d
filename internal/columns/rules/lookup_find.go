package rules

import (
	"cmp"
	"slices"

	"github.com/ebb-sampler/ebb/internal/columns/numbering"
	"github.com/ebb-sampler/ebb/internal/parallel"
	"github.com/ebb-sampler/ebb/pkg/table"
)

const (
	// maxTwins is the number of pairs of rows on which a key is screened.
	maxTwins = 1024
	// pairRows is the number of rows in which a pair of keys looks for them.
	pairRows = 4096
)

// A coding numbers the distinct cells of a column of the sample. A blank is −1.
type coding struct {
	codes []int32
	count int
	// unlike is the chance that two rows differ.
	unlike float64
	twins  [][2]int32 // once agreesAlone has needed them
}

func encode(cells []float64) coding {
	c := coding{codes: make([]int32, len(cells))}
	var index numbering.Index
	var sizes []float64
	filled := 0.0
	for k, v := range cells {
		if isBlank(v) {
			c.codes[k] = -1
			continue
		}
		code := index.Number(numbering.Key(v))
		if int(code) == len(sizes) {
			sizes = append(sizes, 0)
		}
		c.codes[k] = code
		sizes[code]++
		filled++
	}
	for _, size := range sizes {
		c.unlike += float64(size / filled * (1 - size/filled))
	}
	c.count = len(sizes)
	return c
}

// encodeAll returns the coding of each column that has values, in the first rows of the sample.
func (f *finder) encodeAll(rows int) []coding {
	columns, codings := f.those(hasValues), make([]coding, len(f.columns))
	parallel.Each(len(columns), func(k int) { codings[columns[k]] = encode(f.sample[columns[k]][:rows]) })
	return codings
}

// twins returns pairs of rows, among the first of the sample, that agree in two keys. The keys may be the same.
func twins(pairs [][2]int32, a, b *coding, rows int, last []int32) [][2]int32 {
	clear(last)
	for k := 0; k < rows && len(pairs) < maxTwins; k++ {
		if a.codes[k] < 0 || b.codes[k] < 0 {
			continue
		}
		key := a.codes[k]
		if a != b {
			key = key*int32(b.count) + b.codes[k]
		}
		if last[key] > 0 {
			pairs = append(pairs, [2]int32{last[key] - 1, int32(k)})
		}
		last[key] = int32(k) + 1
	}
	return pairs
}

// agrees reports whether twins differ in a column far less often than other rows do.
func (c *coding) agrees(pairs [][2]int32) bool {
	seen, differ, share := 0.0, 0.0, min(3*mostBroken, c.unlike/4)
	for _, pair := range pairs {
		x, y := c.codes[pair[0]], c.codes[pair[1]]
		if x < 0 || y < 0 {
			continue
		}
		seen++
		if x != y {
			differ++
		}
		if differ-3 > share*seen {
			return false
		}
	}
	return differ <= share*seen && seen*c.unlike >= 3
}

// findLookups tries the keys with the most values last, so that a town gets its county and
// the county its state, and nothing more is needed unless the county can be blank.
// Then it tries pairs of keys.
func (f *finder) findLookups() {
	codings := f.encodeAll(len(f.rows))
	var columns []int
	for _, j := range f.those(hasValues) {
		if codings[j].count > 1 && codings[j].count <= len(f.rows)/2 {
			columns = append(columns, j)
		}
	}
	keys := slices.Clone(columns)
	slices.SortStableFunc(keys, func(a, b int) int {
		return cmp.Or(cmp.Compare(codings[a].count, codings[b].count), cmp.Compare(len(f.columns[b].Levels), len(f.columns[a].Levels)))
	})
	values := f.newRanking(keys)
	alike := newGraph(len(f.columns)) // from each key to what it decides, or is decided by one for one
	last, pairs := make([]int32, max(len(f.rows), 4*pairRows)), make([][2]int32, 0, maxTwins)
	for _, key := range keys {
		pairs = twins(pairs[:0], &codings[key], &codings[key], len(f.rows), last[:codings[key].count])
		for _, value := range slices.Backward(f.rankedAround(values, key)) {
			if value == key || !codings[value].agrees(pairs) || alike.reachesAround(f.gappy, key, value) || f.stopped() {
				continue
			}
			if f.tryLookup([]int{key}, value, len(columns)) {
				alike.add(key, value)
				if codings[key].count == codings[value].count {
					alike.add(value, key)
				}
			}
		}
	}
	f.findPairLookups(columns, codings, last)
}

func (f *finder) findPairLookups(columns []int, codings []coding, last []int32) {
	const budget = 2500 // pairs of keys
	keys := slices.DeleteFunc(slices.Clone(columns), func(j int) bool { return codings[j].count > len(f.rows)/8 })
	pairs := make([][2]int32, 0, maxTwins)
	for place, first := range keys {
		for _, second := range neighbours(keys, place, max(4, 2*budget/len(keys))) {
			a, b := &codings[first], &codings[second]
			if second < first || a.count*b.count > len(last) || f.feeds.reaches(first, second) || f.feeds.reaches(second, first) || f.stopped() {
				continue
			}
			pairs = twins(pairs[:0], a, b, min(len(f.rows), pairRows), last[:a.count*b.count])
			for _, value := range f.around(columns, first) {
				if value != first && value != second && f.decided[value] == nil && codings[value].agrees(pairs) &&
					!f.agreesAlone(a, &codings[value], last) && !f.agreesAlone(b, &codings[value], last) {
					f.tryLookup([]int{first, second}, value, len(columns))
				}
			}
		}
	}
}

// agreesAlone reports whether one key of a pair all but decides the value without the other.
func (f *finder) agreesAlone(key, value *coding, last []int32) bool {
	if key.twins == nil {
		key.twins = twins(nil, key, key, len(f.rows), last[:key.count])
	}
	return value.agrees(key.twins)
}

// tryLookup keeps a lookup if it holds, and reports whether it does.
func (f *finder) tryLookup(keys []int, value, columns int) bool {
	named := append(slices.Clone(keys), value)
	if by := f.decided[value]; by != nil && (by.Lookup == nil || f.feeds.reachesAround(f.gappy, keys[0], value)) ||
		!f.mayDecide(named) || f.inOneGroup(keys[0], value) {
		return false
	}
	t := f.tabulate(named, func(row []float64) [2]float64 { return [2]float64{row[keys[0]], row[keys[len(keys)-1]]} })
	// A real number is a key only if nearly all its values recur. A code may have a long tail.
	coverage := 0.5
	candidates := float64(columns)
	for _, j := range keys {
		candidates *= float64(columns)
		if f.columns[j].Kind == table.Real || len(keys) > 1 {
			coverage = 0.9
		}
	}
	if !t.convinces(coverage, candidates) {
		return false
	}
	l := &lookup{Keys: keys, Value: value, Closed: t.complete}
	for _, e := range t.entries {
		l.Entries = append(append(l.Entries, e.key[:len(keys)]...), e.value)
	}
	e := &entry{Lookup: l}
	f.prepare(e)
	// A lookup that only spans blanks must not have exceptions of its own, beside those of the two that it joins.
	if _, holds := f.verify(e); !holds || e.Near && f.feeds.reaches(keys[0], value) {
		return false
	}
	f.addDecider(e)
	return true
}
