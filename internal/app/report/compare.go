package report

import (
	"fmt"

	"github.com/ebb-sampler/ebb/internal/app/plot"
	"github.com/ebb-sampler/ebb/pkg/wasserstein"
	"github.com/ebb-sampler/ebb/pkg/wasserstein/quality"
)

// Comparison returns the report of a sample b against a reference a.
func Comparison(r *quality.Report, a, b string) *Page {
	units := "in the first file's standardised columns"
	if r.Points {
		units = "in the points' own units"
	}
	column := worstColumns(&r.Figures)[0]
	p := &Page{
		Title:   "Comparison",
		Subject: fmt.Sprintf("%s (%d rows) against %s (%d rows)", b, r.Sizes[1], a, r.Sizes[0]),
		Legend:  [2]string{a, b},
		Figures: []Figure{
			{"W₂", number(r.W2, 4), method(r.Measurement) + ", " + units},
			floor(r.Measurement, "the first file"),
			{"Shape", percent(r.Shape), fmt.Sprintf("mean error of a column; worst: %s, %s", plot.ClipTo(column.Name, 40), percent(column.Shape))},
		},
		Remarks:  matched(r.Measurement),
		Sections: columnSections(&r.Figures),
	}
	if len(r.Pairs) > 0 {
		pair, of := worstPairs(&r.Figures)[0], "a pair"
		if r.SomePairs {
			of = fmt.Sprintf("%d random pairs", len(r.Pairs))
		}
		p.Figures = append(p.Figures, Figure{"Trend", percent(r.Trend), fmt.Sprintf("mean error of %s; worst: %s and %s, %s",
			of, plot.ClipTo(r.Columns[pair.Columns[0]].Name, 40), plot.ClipTo(r.Columns[pair.Columns[1]].Name, 40), percent(pair.Trend))})
	}
	p.Figures = append(p.Figures, Figure{"Copies", percent(100 * r.Copies), "rows that are also in the first file"})
	return p
}

func method(m wasserstein.Measurement) string {
	if m.Method == wasserstein.Subsampled {
		return fmt.Sprintf("estimated from %d and %d random rows", m.Rows[0], m.Rows[1])
	}
	return fmt.Sprintf("exact between %d and %d rows", m.Rows[0], m.Rows[1])
}

func floor(m wasserstein.Measurement, of string) Figure {
	return Figure{"Floor", number(m.Floor, 4), fmt.Sprintf("W₂ between two parts of %s, of %d and %d rows", of, m.FloorRows[0], m.FloorRows[1])}
}

// matched says what to hold against a floor of another size, if it has one.
func matched(m wasserstein.Measurement) []string {
	if m.FloorRows == m.Rows {
		return nil
	}
	return []string{fmt.Sprintf("Fewer rows raise the floor. At the floor's sizes, W₂ is %s.", number(m.Matched, 4))}
}
