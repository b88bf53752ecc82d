package rules

import "slices"

// A Breach is a rule that a row breaks.
type Breach struct {
	Sentence string  // with its rate
	Columns  []int   // that it names
	Rate     float64 // the share of real rows that break it; 0 for a rule that new rows always keep
}

// Breaches appends the rules that a row breaks to dst. It skips those that name a cell which is not known.
func (s *Set) Breaches(dst []Breach, row []float64, known []bool) []Breach {
	for _, e := range s.Rules {
		if e.isStated() && e.canJudge(row, known) && e.rule.judge(row) == broken {
			dst = append(dst, Breach{e.sentenceWithRate(), e.columns, e.Broken})
		}
	}
	return dst
}

func (e *entry) canJudge(row []float64, known []bool) bool {
	return !slices.ContainsFunc(e.columns, func(j int) bool { return !known[j] }) && (e.Lookup == nil || !isBlank(e.Lookup.decide(row)))
}

// A Source says what a hidden column follows from.
type Source struct {
	Columns []int // of the table
	Flag    bool  // it says whether a near rule holds
	Rhythm  bool  // it is a part of a date, which leaves the date many ranges and not one
}

// SourceOf describes hidden column k, counted from 0.
func (s *Set) SourceOf(k int) Source {
	e := s.hidden[k]
	own := slices.DeleteFunc(slices.Clone(e.columns), func(j int) bool { return j >= s.width })
	return Source{Columns: own, Flag: e.Near, Rhythm: !e.Near && e.Part != nil}
}
