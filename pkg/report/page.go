// Package report presents a comparison or a bound: as lines for a terminal, or
// as one HTML file with no script and no outside resource.
//
// Names and values from the user's files reach the page only through
// html/template, which keeps them text.
package report

import (
	_ "embed"
	"fmt"
	"html/template"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/ebb-sampler/ebb/internal/portable"
	"github.com/ebb-sampler/ebb/internal/wording"
	"github.com/ebb-sampler/ebb/pkg/quality"
)

//go:embed page.html
var pageSource string

// A Page is a report.
type Page struct {
	Title, Subject string
	Verdict        *Verdict // opens the page, and ends the text
	Method         string   // how the verdict was reached
	Lines          []Check  // of the text alone
	Figures        []Figure // the headline
	Remarks        []string
	Details        []Figure
	Legend         [2]string // what the two colours stand for
	Sections       []Section
	Draw           func() []Section // more of them, which only the HTML needs
	Footer         string
}

// A Figure is a number and what it means.
type Figure struct{ Label, Value, Note string }

// A Verdict is a judgement, and the faults behind it.
type Verdict struct {
	Grade, Headline, Sentence string
	Answers                   []Answer
	Faults                    []Check
	More                      int // faults that are not listed
}

// An Answer sums up one section.
type Answer struct {
	Section, Text string
	Grade         quality.Grade
}

// A Check is a figure beside its usual range.
type Check struct {
	Label, Value, Usual, Note string
	Fails                     bool
	Heading                   bool // of the lines after it, in text
}

// A Strip is charts of one thing, to be seen side by side.
type Strip struct {
	Title, Note string
	Fails       bool
	Charts      []Chart
}

// A Section is a group of checks or charts.
type Section struct {
	Title, Text string
	Legend      bool
	Always      bool // show the text even with nothing under it
	Checks      []Check
	Lines       []string // under the checks
	Charts      []Chart
	Strips      []Strip
}

// WriteHTML writes the whole page.
func (p *Page) WriteHTML(w io.Writer) error {
	t, err := template.New("page").Parse(pageSource)
	if err != nil {
		return err
	}
	whole := *p
	if p.Draw != nil {
		whole.Sections = slices.Concat(p.Sections, p.Draw())
	}
	return t.Execute(w, whole)
}

// WriteText writes the figures, the remarks and the verdict.
func (p *Page) WriteText(w io.Writer) error {
	var text strings.Builder
	if len(p.Lines) > 0 {
		writeLines(&text, p.Lines)
	}
	for _, figures := range [][]Figure{p.Figures, p.Details} {
		table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
		for _, f := range figures {
			fmt.Fprintf(table, "%s\t%s\t%s\n", f.Label, f.Value, wording.Printable(f.Note))
		}
		if _ = table.Flush(); len(figures) > 0 {
			text.WriteString("\n")
		}
	}
	for _, remark := range p.Remarks {
		text.WriteString(wording.Printable(remark) + "\n")
	}
	if p.Verdict != nil {
		fmt.Fprintf(&text, "Verdict: %s. %s\n", p.Verdict.Grade, wording.Printable(p.Verdict.Sentence))
	}
	_, err := io.WriteString(w, strings.TrimRight(text.String(), "\n")+"\n")
	return err
}

// writeLines lays checks out in columns, which headings do not widen.
func writeLines(text *strings.Builder, lines []Check) {
	var laidOut strings.Builder
	table := tabwriter.NewWriter(&laidOut, 0, 0, 2, ' ', 0)
	fmt.Fprint(table, "\tThese rows\tReal rows\t\n")
	for _, c := range lines {
		if c.Heading {
			c = Check{}
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\n", c.Label, c.Value, c.Usual, wording.Printable(c.Note))
	}
	_ = table.Flush()
	for k, line := range strings.Split(laidOut.String(), "\n") {
		if k > 0 && k <= len(lines) && lines[k-1].Heading {
			line = wording.Printable(lines[k-1].Label)
		}
		text.WriteString(strings.TrimRight(line, " ") + "\n")
	}
}

// number spells v to some significant digits, with an exponent only far from 1.
func number(v float64, digits int) string {
	if size := math.Abs(v); size >= 1 && size < 1e6 {
		return strconv.FormatFloat(portable.Significant(v, digits), 'f', -1, 64)
	}
	return strings.NewReplacer("e+0", "e", "e+", "e", "e-0", "e-").Replace(strconv.FormatFloat(v, 'g', digits, 64))
}

func percent(v float64) string { return fmt.Sprintf("%.2f%%", v) }
