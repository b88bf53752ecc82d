package report

import (
	"fmt"
	"slices"

	tables "github.com/ebb-sampler/ebb/pkg/quality"
	"github.com/ebb-sampler/ebb/pkg/wasserstein/quality"
)

// A Training says how the rows of a report were made.
type Training struct {
	Source  string // the name of the real table
	Learnt  int    // its rows that were not held out
	Written int64  // new rows, of which the first were judged
	Seed    uint64
	TooRare float64  // the share of held-out rows with a level that the model left out
	Kept    []string // what the model keeps of its subjects, in lines
}

// HeldOut returns the report of new rows against real ones that their model never saw.
func HeldOut(r *quality.Assessment, t Training) *Page {
	p := comparison(r, [3]string{"Real rows, learnt", "Real rows, held out", "New rows"})
	p.Title, p.Legend = "New rows like "+t.Source, [2]string{"real rows, held out", "new rows"}
	p.Subject = fmt.Sprintf("%d rows, made by Ebb with seed %d.", t.Written, t.Seed)
	if int64(r.Sizes[1]) < t.Written {
		p.Subject += fmt.Sprintf(" The first %d were judged.", r.Sizes[1])
	}
	p.Method = fmt.Sprintf("The model learnt from %d of the %d real rows, and never saw the other %d. Columns and pairs are judged against those that it never saw. "+
		"Rules and privacy are judged against those that it learnt.", t.Learnt, t.Learnt+r.Sizes[0], r.Sizes[0])
	if t.TooRare >= 0.005 {
		p.Method += fmt.Sprintf(" %s of the held-out rows have a level that is too rare for the model to keep. No new row has those, which counts as a difference.", tables.Percent(t.TooRare))
	}
	privacy := &p.Sections[slices.IndexFunc(p.Sections, func(s Section) bool { return s.Title == "Privacy" })]
	for _, line := range t.Kept {
		privacy.Lines = append(privacy.Lines, capital(line)+".")
	}
	return p
}
