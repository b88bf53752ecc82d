package related

import (
	"fmt"
	"slices"

	"github.com/ebb-sampler/ebb/internal/wording"
	"github.com/ebb-sampler/ebb/pkg/quality"
)

// faults returns those of keys, of each table, and then of tables together, but with leaks first.
func (s *study) faults(r *Comparison) (all []quality.Fault) {
	broken := func(t int, key, what string, counts [2]int) {
		all = append(all, quality.Fault{
			Kind: quality.KeyFault, Table: s.Tables[t].Name, Columns: []string{key}, Size: float64(counts[1]) / float64(r.Tables[t].Rows[1]), Bad: true,
			Text: fmt.Sprintf("%s %s in %s, against %d real ones", key, what, wording.Count(counts[1], "row"), counts[0]),
		})
	}
	add := func(t int, where string, faults []quality.Fault) {
		for _, f := range faults {
			f.Table, f.Text = s.Tables[t].Name, fmt.Sprintf(where, quality.List([]string{s.Tables[t].Name}))+", "+f.Text
			all = append(all, f)
		}
	}
	for t, table := range r.Tables {
		if table.Rows[0] > 0 && table.Rows[1] == 0 {
			add(t, "in %s", []quality.Fault{{Kind: quality.EmptyFault, Columns: []string{}, Size: 1, Bad: true, Text: "there are no rows"}})
		}
		for _, key := range table.Keys {
			if key.Excess {
				broken(t, key.Columns, "repeats", key.Repeats)
			}
		}
	}
	for _, link := range r.Links {
		if link.Excess {
			broken(link.table, link.Child, "names no parent", link.Orphans)
		}
	}
	for t, table := range r.Tables {
		add(t, "in %s", table.faults)
	}
	joined := len(all)
	for _, link := range r.Links {
		if link.Across != nil {
			add(link.table, "in %s beside its parent", link.Across.Faults)
		}
	}
	for t, table := range r.Tables {
		if table.Family != nil {
			add(t, "in %s beside its children", table.Family.Faults)
		}
	}
	slices.SortStableFunc(all[joined:], quality.ByWeight)
	others := slices.DeleteFunc(slices.Clone(all), quality.Fault.IsLeak)
	return quality.BadFirst(append(slices.DeleteFunc(all, func(f quality.Fault) bool { return !f.IsLeak() }), others...))
}

func (s *study) verdict(r *Comparison) quality.Verdict {
	v := quality.Verdict{Faults: s.faults(r)}
	var judged, small, faulty []string
	for _, table := range r.Tables {
		switch own := table.Own; {
		case own == nil:
		case own.Verdict.Grade == quality.Unknown:
			small = append(small, table.Name)
		default:
			judged, v.Resolution = append(judged, table.Name), max(v.Resolution, own.Verdict.Resolution)
		}
	}
	for _, f := range v.Faults {
		if f.Bad == v.Faults[0].Bad && f.Table != v.Faults[0].Table && !slices.Contains(faulty, f.Table) {
			faulty = append(faulty, f.Table)
		}
	}
	var first string
	if len(v.Faults) > 0 {
		first = v.Faults[0].Text
	}
	if len(faulty) > 0 {
		first += "; also at fault: " + quality.List(faulty)
	}
	switch bad := len(v.Faults) > 0 && v.Faults[0].Bad; {
	case bad && v.Faults[0].IsLeak():
		v.Grade, v.Sentence = quality.Bad, "The tables give real rows away: "+first+"."
	case bad && v.Faults[0].Kind == quality.KeyFault:
		v.Grade, v.Sentence = quality.Bad, "The keys do not hold: "+first+"."
	case bad:
		v.Grade, v.Sentence = quality.Bad, "The tables differ from real ones: "+first+"."
	case len(judged) == 0:
		v.Grade, v.Sentence, v.Resolution = quality.Unknown, "The keys hold, but there is too little else to judge by.", 1
	case len(v.Faults) > 0:
		v.Grade, v.Sentence = quality.Slight, "The keys hold, and the tables are close to real ones: "+first+"."
	default:
		v.Grade = quality.Good
		v.Sentence = fmt.Sprintf("The keys hold, and the tables cannot be told from real ones, though a fault in under about %s of a table's rows could be missed.",
			quality.Percent(v.Resolution))
	}
	if v.Passes() && len(small) > 0 {
		v.Sentence += " Too small to judge: " + quality.List(small) + "."
	}
	return v
}
