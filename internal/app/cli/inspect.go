package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/ebb-sampler/ebb"
	"github.com/ebb-sampler/ebb/internal/wording"
	"github.com/ebb-sampler/ebb/pkg/relational"
	"github.com/ebb-sampler/ebb/pkg/table"
)

type inspectCommand struct {
	File string `arg:"" help:"A data file, a database, a model file, a spec or a built-in model."`
	JSON bool   `help:"Print JSON, with every level."`
	privacyFlags
	relationFlags
	dataFlags
}

func (*inspectCommand) Help() string {
	return "Examples:\n\n  ebb inspect orders.csv --type quantity=category\n  ebb inspect orders.safetensors --json"
}

func (i *inspectCommand) Run(ctx context.Context, c *console) error {
	read, readErr := i.optionsFor(i.File)
	train, err := i.trainOptions(i.File)
	if err := cmp.Or(readErr, err, i.relate(i.File, &train)); err != nil {
		return err
	}
	report, err := c.newEngine().Inspect(ctx, i.File, ebb.OpenOptions{Read: read, Keys: i.Key, Train: train})
	if err != nil {
		return err
	}
	if report.Untrainable != nil {
		c.note("this cannot be trained on: %v", report.Untrainable)
	}
	out := pipe{ctx, c.stdout}
	if i.JSON {
		return printJSON(out, report)
	}
	return printInspection(out, report)
}

func printInspection(out io.Writer, r *ebb.Inspection) error {
	if r.Tables != nil {
		return printTables(out, r.Tables)
	}
	w := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	what := fmt.Sprintf("%d columns", len(r.Columns))
	if len(r.Shape) > 0 {
		what = fmt.Sprintf("%s points of shape %v", r.Element, r.Shape)
	} else if !r.Header {
		what += ", no header"
	}
	if m := r.Model; m == nil {
		fmt.Fprintf(w, "%d rows: %s\n", r.Rows, what)
	} else if fmt.Fprintf(w, "%s model: %s\n", m.Kind, what); m.Training != nil {
		fmt.Fprintf(w, "%d layers of %d, %d weights, from %d updates on %d rows (%d held out)\n",
			m.Depth, m.Width, m.Weights, m.Training.Updates, m.Training.Rows, m.Training.HeldOut)
	}
	line := func(name, kind, blanks, values string) {
		if r.Model != nil { // blanks are counted in a file
			fmt.Fprintf(w, "%s\t%s\t%s\n", name, kind, values)
		} else {
			fmt.Fprintf(w, "%s\t%s\t%s\t%s\n", name, kind, blanks, values)
		}
	}
	if len(r.Columns) > 0 {
		fmt.Fprintln(w)
		line("COLUMN", "KIND", "BLANKS", "VALUES")
	}
	for _, column := range r.Columns {
		blanks := ""
		if column.Blanks != nil && *column.Blanks > 0 {
			blanks = strings.TrimSpace(fmt.Sprintf("%.3g%% %s", 100*float64(*column.Blanks)/float64(r.Rows), column.Blank))
		}
		line(wording.Printable(column.Name), string(column.Kind), wording.Printable(blanks), wording.Printable(describeValues(column)))
	}
	if len(r.Rules) > 0 {
		fmt.Fprintln(w, "\nRULES")
	}
	for _, text := range r.Rules {
		fmt.Fprintln(w, wording.Printable(text))
	}
	if r.Privacy != nil {
		fmt.Fprintln(w)
		for _, text := range append(r.Privacy.Lines(), r.Recurrence...) {
			fmt.Fprintln(w, wording.Printable(text))
		}
	}
	return w.Flush()
}

// describeValues describes a column's cells in a few words.
func describeValues(c ebb.ColumnSummary) string {
	const shown, longest = 5, 40
	switch {
	case c.Kind == table.Identifier:
		return "never learnt; made up as " + c.Format(0) + ", " + c.Format(1) + ", …"
	case c.HasLevels() && len(c.Levels) == 0:
		return "only blanks"
	case c.HasLevels():
		var some []string
		for _, level := range c.Levels[:min(shown, len(c.Levels))] {
			if short := fmt.Sprintf("%.*s", longest, level); short != level {
				level = short + "…"
			}
			some = append(some, level)
		}
		if c.Constant {
			return "constant: " + some[0]
		} else if len(c.Levels) > shown {
			some = append(some, "…")
		}
		return fmt.Sprintf("%d levels: %s", len(c.Levels), strings.Join(some, ", "))
	case c.Constant:
		return "constant: " + c.Min
	}
	var parts []string
	if c.Min != "" {
		parts = append(parts, c.Min+" to "+c.Max)
	} else if c.Kind == table.Date {
		parts = append(parts, "written as "+c.Format(1706715045))
	} else if c.Kind == table.Duration {
		parts = append(parts, "written as "+c.Format(5400))
	}
	if c.Kind == table.Real && c.Decimals > 0 {
		parts = append(parts, "in steps of "+strconv.FormatFloat(c.Step(), 'f', -1, 64))
	}
	return strings.Join(parts, ", ")
}

// printTables describes each table of a database in a paragraph.
func printTables(out io.Writer, tables []relational.Summary) error {
	var text strings.Builder
	for k, t := range tables {
		if k > 0 {
			text.WriteString("\n")
		}
		fmt.Fprintf(&text, "%s: %s", wording.Printable(t.Name), wording.Count(t.Rows, "row"))
		if t.Copied {
			text.WriteString(", copied as they are")
		}
		lines := slices.Concat(t.Keys, t.Structure)
		for _, rule := range t.Rules {
			lines = append(lines, "rule: "+rule)
		}
		if t.Privacy != nil {
			lines = append(lines, t.Privacy.Lines()...)
		}
		for _, line := range lines {
			text.WriteString("\n  " + wording.Printable(line))
		}
		text.WriteString("\n")
	}
	_, err := io.WriteString(out, text.String())
	return err
}
