package quality

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/ebb-sampler/ebb/internal/wording"
)

const (
	// tolerance is the share of rows under which a difference is slight. Enough rows show one in any sample.
	tolerance = 0.03
	// Past these resolutions, finding nothing says little, and then nothing.
	coarse, coarsest = 0.25, 0.75
)

// A Grade sums a verdict up.
type Grade string

// The grades.
const (
	Good    Grade = "good"    // nothing was found
	Slight  Grade = "slight"  // what was found is small
	Bad     Grade = "bad"     // some fault is bad
	Unknown Grade = "unknown" // the rows are too few to show a fault
)

// A Verdict says whether B's rows can stand in for real ones.
type Verdict struct {
	Grade    Grade   `json:"grade"`
	Sentence string  `json:"sentence"`
	Faults   []Fault `json:"faults"` // the bad ones first
	// Resolution is about the share of rows by which a column must be off to be found.
	Resolution float64 `json:"resolution"`
}

// Passes reports whether the rows were enough to judge, and have no bad fault.
func (v *Verdict) Passes() bool { return v.Grade == Good || v.Grade == Slight }

// Coarse reports whether the rows are so few that a large fault could be missed.
func (v *Verdict) Coarse() bool { return v.Resolution > coarse }

// A FaultKind says which check found a fault.
type FaultKind string

// The kinds of fault.
const (
	CopyFault   FaultKind = "copies"     // rows equal real ones, or nearly do
	RareFault   FaultKind = "rare"       // cells that few subjects share come back
	RuleFault   FaultKind = "rule"       // rows break a rule
	RepeatFault FaultKind = "repeats"    // rows repeat each other
	ColumnFault FaultKind = "column"     // a column's values differ
	PairFault   FaultKind = "pair"       // two columns vary together otherwise
	JointFault  FaultKind = "classifier" // a classifier tells the rows apart
	KeyFault    FaultKind = "key"        // rows of a database are orphans, or repeat a key
	EmptyFault  FaultKind = "empty"      // a table of a database has no rows
)

// A Fault is a difference from real rows that chance does not explain.
type Fault struct {
	Kind    FaultKind `json:"kind"`
	Table   string    `json:"table,omitempty"` // of a database
	Columns []string  `json:"columns"`
	Size    float64   `json:"size"` // about the least share of B's rows that would have to change
	Bad     bool      `json:"bad"`
	Text    string    `json:"text"`
}

// ByWeight sorts the largest differences first. A rule says most about a cause, and the classifier least.
func ByWeight(f, g Fault) int {
	rank := func(f Fault) float64 {
		switch f.Kind {
		case RuleFault:
			return 2 * f.Size
		case JointFault:
			return -1
		}
		return f.Size
	}
	return cmp.Compare(rank(g), rank(f))
}

// verdict puts leaks first, and then the largest differences.
func (s *study) verdict(leaks, differences []Fault) Verdict {
	slices.SortStableFunc(differences, ByWeight)
	all := slices.Concat(leaks, differences)
	v := Verdict{Faults: BadFirst(all), Resolution: min(2.2*math.Sqrt(1/s.worth[0]+1/s.worth[1]), 1)}
	bad := slices.DeleteFunc(all, func(f Fault) bool { return !f.Bad })
	switch {
	case len(bad) > 0:
		v.Grade, v.Sentence = Bad, badSentence(bad)
	case v.Resolution > coarsest:
		v.Grade, v.Sentence = Unknown, fmt.Sprintf("There is too little to judge by: %s against %d.", wording.Count(s.Sizes[1], "row"), s.Sizes[0])
	case len(v.Faults) > 0:
		v.Grade, v.Sentence = Slight, fmt.Sprintf("The rows are close to real ones, and %s: %s.", extent(v.Faults), summary(v.Faults))
	case v.Coarse():
		v.Grade, v.Sentence = Good, fmt.Sprintf("Nothing was found, but the rows are too few to be sure: a fault in under about %s of them could be missed.", Percent(v.Resolution))
	default:
		v.Grade, v.Sentence = Good, fmt.Sprintf("The rows cannot be told from real ones, though a fault in under about %s of them could be missed.", Percent(v.Resolution))
	}
	return v
}

// BadFirst returns faults with the bad ones first, and otherwise in their order.
func BadFirst(faults []Fault) []Fault {
	sorted := []Fault{}
	for _, bad := range []bool{true, false} {
		sorted = append(sorted, slices.DeleteFunc(slices.Clone(faults), func(f Fault) bool { return f.Bad != bad })...)
	}
	return sorted
}

// IsLeak reports whether a fault gives real rows away.
func (f Fault) IsLeak() bool { return f.Kind == CopyFault || f.Kind == RareFault }

func badSentence(faults []Fault) string {
	others := slices.DeleteFunc(slices.Clone(faults), Fault.IsLeak)
	switch {
	case len(others) == len(faults):
		return fmt.Sprintf("The rows differ from real ones, and %s: %s.", extent(faults), summary(faults))
	case len(others) == 0:
		return fmt.Sprintf("The rows give real ones away: %s.", faults[0].Text)
	}
	return fmt.Sprintf("The rows give real ones away: %s; and %s: %s.", faults[0].Text, extent(others), summary(others))
}

func extent(faults []Fault) string {
	size := slices.MaxFunc(faults, func(f, g Fault) int { return cmp.Compare(f.Size, g.Size) }).Size
	switch {
	case size > 0.995:
		return "all are off"
	case size < tolerance && !faults[0].Bad:
		return fmt.Sprintf("under %g%% are off", 100*tolerance)
	}
	return "about " + Percent(size) + " or more are off"
}

// summary states the first fault, and names the columns of the others.
func summary(faults []Fault) string {
	text, named := faults[0].Text, faults[0].Columns
	if hub, partners := hubOf(faults); faults[0].Kind == PairFault && len(partners) > 1 {
		text, named = quote(hub)+" does not vary with "+List(partners)+" as in real rows", append(partners, hub)
	}
	var others []string
	for _, f := range faults[1:] {
		for _, name := range f.Columns {
			if f.Kind != JointFault && !slices.Contains(named, name) && !slices.Contains(others, name) {
				others = append(others, name)
			}
		}
	}
	if len(others) > 0 {
		text += "; also at fault: " + List(others)
	}
	return text
}

// hubOf returns the column of the first fault that is in more faulty pairs, and the other columns of those.
func hubOf(faults []Fault) (hub string, partners []string) {
	for _, name := range faults[0].Columns {
		var others []string
		for _, f := range faults {
			if k := slices.Index(f.Columns, name); f.Kind == PairFault && k >= 0 && !slices.Contains(others, f.Columns[1-k]) {
				others = append(others, f.Columns[1-k])
			}
		}
		if len(others) > len(partners) {
			hub, partners = name, others
		}
	}
	return hub, partners
}
