package privacy

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
)

// Limits of the search for columns that recur together.
const (
	maxAnchors = 24  // columns that a search starts from
	maxJoined  = 3   // columns that are joined to tell subjects apart
	leastPairs = 20  // of rows, on which columns are seen to go together
	maxChance  = 0.7 // that two rows agree, in a column that says anything
	// leastRecurring is the least share of rows that recur. Beside a date of birth, one person is enough.
	leastRecurring = 0.1
)

// addGroups adds the subjects that have no key. It starts from a column whose
// values recur, splits its classes by the column that goes with it best, and looks
// at each step for other columns that are constant in every class.
func (t *Table) addGroups() {
	var traits []*column
	for j := range t.columns {
		c := &t.columns[j]
		if !c.public && !c.derived && !c.isKey() && c.values.chance <= maxChance && c.values.repeats() > 0 {
			traits = append(traits, c)
		}
	}
	slices.SortStableFunc(traits, func(a, b *column) int { return cmp.Compare(b.values.classes(), a.values.classes()) })
	anchors := slices.DeleteFunc(slices.Clone(traits), func(c *column) bool { return !c.birth && c.values.recurring() < leastRecurring })
	for _, anchor := range anchors[:min(maxAnchors, len(anchors))] {
		found := slices.ContainsFunc(t.kinds, func(k *kind) bool { return slices.Contains(k.columns, anchor.index) })
		if found || anchor.values.classes() < t.MinSubjects {
			continue
		}
		if k := t.growGroup(anchor, traits); k != nil && !slices.ContainsFunc(t.kinds, k.repeats) {
			t.kinds = append(t.kinds, k)
		}
	}
}

// repeats reports whether k's subjects are about those of another kind.
func (k *kind) repeats(other *kind) bool {
	return other.only == nil && 2*k.classes() > other.classes() && k.follows(other.pairs())
}

// splitsAKey reports whether k does little but cut up the subjects of a key, as a date of
// birth with the length of a visit does.
func (t *Table) splitsAKey(k *kind) bool {
	return !k.keyed && slices.ContainsFunc(t.kinds, func(key *kind) bool {
		return key.keyed && key.only == nil && key.need == k.need && key.follows(k.pairs())
	})
}

func (t *Table) growGroup(anchor *column, traits []*column) *kind {
	joined := []*column{anchor}
	p := anchor.values.apart(func(i int) bool { return math.IsNaN(t.Frame.At(i, anchor.index)) })
	for {
		pairs := p.pairs()
		if len(pairs) < leastPairs && (!anchor.birth || p.repeats() < t.MinSubjects-1) {
			return nil
		}
		var constant []*column
		var next *column
		best := 0.0
		for _, c := range traits {
			chance := c.values.chance
			switch excess := (c.values.agreement(pairs) - chance) / math.Sqrt(chance); {
			case slices.Contains(joined, c):
			case c.values.follows(pairs) && (len(pairs) >= leastPairs || chance < 0.1):
				constant = append(constant, c)
			case excess > best:
				next, best = c, excess
			}
		}
		if t.arePeople(p, joined, constant) {
			k := &kind{partition: p, named: p.classes(), need: t.MinSubjects}
			for _, c := range append(joined, constant...) {
				k.columns = append(k.columns, c.index)
			}
			slices.Sort(k.columns)
			return k
		}
		if next == nil || len(joined) == maxJoined {
			return nil
		}
		finer := p.refine(next.values)
		if !beyondChance(p, finer, next.values, anchor.birth) {
			return nil
		}
		p, joined = finer, append(joined, next)
	}
}

// beyondChance reports whether rows still recur, in the split of p by q, far more than
// they would if the two were unrelated. It can ask that of a few rows, or of most.
func beyondChance(p, split, q partition, few bool) bool {
	// Chance gives at most a class for each row.
	if 4*split.classes() > 3*len(p.of) && !few {
		return false
	}
	random := p.refine(shuffled(q))
	expected := max(float64(random.repeats()), float64(p.repeats())*q.chance)
	return 4*split.classes() <= 3*random.classes() || few && float64(split.repeats()) > 4*expected
}

// shuffled gives the classes of p to other rows. Only its field "of" is set.
func shuffled(p partition) partition {
	of := slices.Clone(p.of)
	rand.New(rand.NewPCG(1, 1)).Shuffle(len(of), func(i, j int) { of[i], of[j] = of[j], of[i] })
	return partition{of: of}
}
