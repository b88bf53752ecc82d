package privacy

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ebb-sampler/ebb/internal/wording"
	"github.com/ebb-sampler/ebb/pkg/table"
)

// A Report says who the subjects are, and what is made up or left out. It holds
// names of columns and counts, and no cell.
type Report struct {
	// MinSubjects is the threshold. It is 1 if protection was off, and 0 for a model
	// from before there was any.
	MinSubjects int        `json:"min_subjects"`
	Subjects    []Subjects `json:"subjects,omitempty"` // none if each row is its own
	MadeUp      []string   `json:"made_up,omitempty"`
	Withheld    []Withheld `json:"withheld,omitempty"`
	Verbatim    []string   `json:"verbatim,omitempty"` // columns whose levels appear as they are
	Public      []string   `json:"public,omitempty"`
	Points      bool       `json:"points,omitempty"` // the model is one of points
}

// Subjects are one kind of subject.
type Subjects struct {
	Table    string   `json:"table,omitempty"` // if they are its rows
	Columns  []string `json:"columns"`
	Together bool     `json:"together,omitempty"` // no column is a key, but they recur together
	Count    int      `json:"count"`
	Need     int      `json:"need"`           // how many of them share whatever is stored
	Only     []string `json:"only,omitempty"` // the columns that are about them, if not all are
}

// Withheld is what a column has that too few subjects share.
type Withheld struct {
	Column string `json:"column"`
	Levels int    `json:"levels,omitempty"`
	Blanks bool   `json:"blanks,omitempty"`
	Values bool   `json:"values,omitempty"` // all of them, so that the column is blank
}

// list notes which columns of a schema are made up, and which keep their levels.
func (r *Report) list(s *table.Schema) {
	for _, c := range s.Columns {
		if c.Kind == table.Identifier {
			r.MadeUp = append(r.MadeUp, c.Name)
		} else if len(c.Levels) > 0 {
			r.Verbatim = append(r.Verbatim, c.Name)
		}
	}
}

// Unprotected returns the report of a model from before there was protection.
func Unprotected(s *table.Schema) Report {
	var r Report
	r.list(s)
	return r
}

// Lines returns the report in a few plain lines.
func (r Report) Lines() []string {
	lines := []string{r.headline()}
	add := func(label string, items []string) {
		if len(items) > 0 {
			lines = append(lines, label+": "+some(items))
		}
	}
	var withheld []string
	for _, w := range r.Withheld {
		withheld = append(withheld, w.String())
	}
	add("made up", wording.Quoted(r.MadeUp))
	add("left out as too rare", withheld)
	add("levels that appear as they are", wording.Quoted(slices.DeleteFunc(slices.Clone(r.Verbatim), func(name string) bool { return slices.Contains(r.Public, name) })))
	add("public, and not protected", wording.Quoted(r.Public))
	return lines
}

func (r Report) headline() string {
	switch {
	case r.MinSubjects == 0 && r.Points:
		return "not protected: this model holds means and variances that can give an outlying row away; train it again before you share it or its rows"
	case r.MinSubjects == 0:
		return "not protected: this model holds real values of its training rows; train it again before you share it or its rows"
	case r.MinSubjects == 1:
		return "protection is off: the model and its rows may hold any real value that is not made up"
	}
	var kinds []string
	if !slices.ContainsFunc(r.Subjects, func(s Subjects) bool { return s.Only == nil }) {
		kinds = []string{"each row"}
	}
	for _, s := range r.Subjects {
		kinds = append(kinds, s.describe(r.MinSubjects))
	}
	return fmt.Sprintf("subjects: %s; only what %d or more share is kept", strings.Join(kinds, "; "), r.MinSubjects)
}

func (s Subjects) describe(threshold int) string {
	text := fmt.Sprintf("%d by %s", s.Count, some(wording.Quoted(s.Columns)))
	if s.Table != "" {
		text = fmt.Sprintf("%d of table %q", s.Count, s.Table)
	}
	if s.Together {
		text += " together"
	}
	if s.Only != nil {
		text += " (for " + some(wording.Quoted(s.Only)) + " only)"
	} else if s.Need < threshold {
		text += " (so few that all must share a value)"
	}
	return text
}

func (w Withheld) String() string {
	var parts []string
	if w.Values {
		parts = append(parts, "all values")
	} else if w.Levels > 0 {
		parts = append(parts, wording.Count(w.Levels, "level"))
	}
	if w.Blanks {
		parts = append(parts, "the blanks")
	}
	return fmt.Sprintf("%s of %q", strings.Join(parts, " and "), w.Column)
}

// some lists the first items, and counts the rest.
func some(items []string) string {
	const shown = 12
	if len(items) > shown+1 {
		return fmt.Sprintf("%s and %d more", strings.Join(items[:shown], ", "), len(items)-shown)
	}
	return strings.Join(items, ", ")
}
