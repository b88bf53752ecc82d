package rules

import (
	"slices"

	"github.com/ebb-sampler/ebb/internal/columns/privacy"
	"github.com/ebb-sampler/ebb/internal/portable"
)

// maxEntries is the most keys that a lookup may have.
const maxEntries = 100_000

// A tabulation has the commonest value of a column for each key, where enough subjects share it.
type tabulation struct {
	entries []*keyed // sorted by key
	// complete says that too few subjects to learn from have a key without an entry.
	complete bool

	rows     int   // that have a key and a value
	covered  count // those of them that have an entry
	lone     int   // the covered rows whose key no other row has, which keep any lookup
	unusual  int   // the covered rows that do not have the commonest value of all
	evidence float64
}

type keyed struct {
	key          [2]float64
	value        float64
	lead         int // of the value, in Boyer and Moore's vote
	rows, agreed int
	repeats      int // of the rows that agree
	subjects     *privacy.Counter
}

// tabulate tabulates the last of some columns by a key that is computed from the others.
func (f *finder) tabulate(columns []int, keyOf func(row []float64) [2]float64) (t tabulation) {
	value, index := columns[len(columns)-1], make(map[[2]float64]*keyed)
	var all []*keyed
	ofRow := make([]*keyed, f.table.Frame.Rows)
	for i := range ofRow {
		if !f.load(i, columns) || slices.ContainsFunc(columns, func(j int) bool { return isBlank(f.row[j]) }) {
			continue
		}
		key := keyOf(f.row)
		if index[key] == nil {
			index[key] = &keyed{key: key, subjects: f.table.NewCounter(columns...)}
			all = append(all, index[key])
		}
		if len(all) > maxEntries {
			return tabulation{}
		}
		ofRow[i] = index[key]
		ofRow[i].vote(f.row[value])
		t.rows++
	}
	frequency := make(map[float64]int)
	for i, e := range ofRow {
		if e == nil {
			continue
		}
		v := f.table.Frame.At(i, value)
		frequency[v]++
		if v == e.value {
			e.agreed++
			e.subjects.Add(i)
		}
		if v == e.value && f.repeats != nil && f.repeats[i] {
			e.repeats++
		}
	}
	uncovered := f.table.NewCounter(columns...)
	for i, e := range ofRow {
		if e != nil && !e.subjects.Enough() {
			uncovered.Add(i)
		}
	}
	t.entries = slices.DeleteFunc(all, func(e *keyed) bool { return !e.subjects.Enough() })
	slices.SortFunc(t.entries, func(a, b *keyed) int { return slices.Compare(a.key[:], b.key[:]) })
	t.weigh(frequency, f.weight)
	// The share of lone keys is the chance that the next row has a new one (Good and Turing).
	t.complete = (t.covered.rows == t.rows || !uncovered.Enough()) && 1000*t.lone <= t.rows
	return t
}

func (e *keyed) vote(v float64) {
	e.rows++
	switch {
	case e.lead == 0:
		e.value, e.lead = v, 1
	case e.value == v:
		e.lead++
	default:
		e.lead--
	}
}

// weigh sums the evidence. The first subject with a key chooses its value, and each
// further one would agree by chance as often as that value occurs.
func (t *tabulation) weigh(frequency map[float64]int, weight float64) {
	byValue, commonest := make(map[float64]int), 0
	for _, e := range t.entries {
		t.covered.rows += e.rows
		t.covered.broken += e.rows - e.agreed
		if e.rows == 1 {
			t.lone++
		}
		byValue[e.value] += e.agreed
		commonest = max(commonest, byValue[e.value])
		chance := float64(frequency[e.value]) / float64(t.rows)
		t.evidence -= float64(max(0, float64(weight*float64(e.agreed-e.repeats))-1) * portable.Log(chance))
	}
	t.unusual = t.covered.rows - commonest
	// The rows that disagree could have been any.
	rate, trials := t.covered.rate(), weight*float64(t.covered.rows)
	t.evidence += float64(trials * (entropyTerm(rate, 1) + entropyTerm(1-rate, 1)))
}

// convinces reports whether the entries cover some share of the rows, and are no accident.
func (t *tabulation) convinces(coverage, candidates float64) bool {
	return float64(t.covered.rows-t.lone) >= coverage*float64(t.rows) && t.covered.rate() <= mostBroken &&
		10*t.covered.broken < t.unusual && t.evidence >= needed(candidates)
}
