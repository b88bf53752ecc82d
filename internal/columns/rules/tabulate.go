package rules

import (
	"slices"

	"github.com/ebb-sampler/ebb/internal/columns/numbering"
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
	valueNumber  int32
	lead         int // of the value, in Boyer and Moore's vote
	rows, agreed int
	repeats      int              // of the rows that agree
	subjects     *privacy.Counter // nil if it has too few rows to have enough
}

// tabulate tabulates the last of some columns by a key that is computed from the others.
func (f *finder) tabulate(columns []int, keyOf func(row []float64) [2]float64) (t tabulation) {
	value, uncovered := columns[len(columns)-1], f.table.NewCounter(columns...)
	all, ofRow := f.voteByKey(columns, keyOf)
	for k := range all {
		t.rows += all[k].rows
		if all[k].rows >= uncovered.Missing() {
			all[k].subjects = f.table.NewCounter(columns...)
		}
	}
	var values numbering.Index
	var frequency []int
	for i, k := range ofRow {
		if k < 0 {
			continue
		}
		e, v := &all[k], f.table.Frame.At(i, value)
		number := values.Number(numbering.Key(v))
		if int(number) == len(frequency) {
			frequency = append(frequency, 0)
		}
		frequency[number]++
		if v != e.value || e.subjects == nil {
			continue
		}
		e.valueNumber, e.agreed = number, e.agreed+1
		e.subjects.Add(i)
		if f.repeats != nil && f.repeats[i] {
			e.repeats++
		}
	}
	for i, k := range ofRow {
		if k >= 0 && !all[k].isShared() {
			uncovered.Add(i)
		}
	}
	for k := range all {
		if all[k].isShared() {
			t.entries = append(t.entries, &all[k])
		}
	}
	slices.SortFunc(t.entries, func(a, b *keyed) int { return slices.Compare(a.key[:], b.key[:]) })
	t.weigh(frequency, f.weight)
	// The share of lone keys is the chance that the next row has a new one (Good and Turing).
	t.complete = (t.covered.rows == t.rows || !uncovered.Enough()) && 1000*t.lone <= t.rows
	return t
}

// voteByKey returns the keys, and the place among them of each row's, or −1 if it has a blank.
// It returns nothing if there are too many.
func (f *finder) voteByKey(columns []int, keyOf func(row []float64) [2]float64) (all []keyed, ofRow []int32) {
	var firsts, seconds, keys numbering.Index
	ofRow = make([]int32, f.table.Frame.Rows)
	for i := range ofRow {
		ofRow[i] = -1
		if !f.load(i, columns) || slices.ContainsFunc(columns, func(j int) bool { return isBlank(f.row[j]) }) {
			continue
		}
		key := keyOf(f.row)
		ofRow[i] = firsts.Number(numbering.Key(key[0]))
		if len(columns) > 2 {
			ofRow[i] = keys.Number(uint64(ofRow[i])<<32 | uint64(seconds.Number(numbering.Key(key[1]))))
		}
		if int(ofRow[i]) == len(all) {
			all = append(all, keyed{key: key})
		}
		if len(all) > maxEntries {
			return nil, nil
		}
		all[ofRow[i]].vote(f.row[columns[len(columns)-1]])
	}
	return all, ofRow
}

func (e *keyed) isShared() bool { return e.subjects != nil && e.subjects.Enough() }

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
func (t *tabulation) weigh(frequency []int, weight float64) {
	byValue, commonest := make([]int, len(frequency)), 0
	for _, e := range t.entries {
		t.covered.rows += e.rows
		t.covered.broken += e.rows - e.agreed
		if e.rows == 1 {
			t.lone++
		}
		byValue[e.valueNumber] += e.agreed
		commonest = max(commonest, byValue[e.valueNumber])
		chance := float64(frequency[e.valueNumber]) / float64(t.rows)
		t.evidence -= float64(max(0, float64(weight*float64(e.agreed-e.repeats))-1) * portable.Log(chance))
	}
	t.unusual = t.covered.rows - commonest
	// The rows that disagree could have been any.
	rate, trials := t.covered.rate(), weight*float64(t.covered.rows)
	t.evidence += float64(trials * (entropyTerm(rate, 1) + entropyTerm(1-rate, 1)))
}

// convinces reports whether the entries cover some share of the rows, and are no accident.
func (t *tabulation) convinces(coverage, candidates float64) bool {
	return t.rows > 0 && float64(t.covered.rows-t.lone) >= coverage*float64(t.rows) && t.covered.rate() <= mostBroken &&
		10*t.covered.broken < t.unusual && t.evidence >= needed(candidates)
}
