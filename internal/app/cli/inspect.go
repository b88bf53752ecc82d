package cli

import (
	"context"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/ebb-sampler/ebb"
	"github.com/ebb-sampler/ebb/internal/app/command"
	"github.com/ebb-sampler/ebb/pkg/model"
	"github.com/ebb-sampler/ebb/pkg/model/network"
	"github.com/ebb-sampler/ebb/pkg/table"
)

type inspectCommand struct {
	File string `arg:"" help:"A data file, a model file, a spec or a built-in model."`
	JSON bool   `help:"Print JSON, with every level."`
	dataFlags
}

func (*inspectCommand) Help() string {
	return "Examples:\n\n  ebb inspect orders.csv --type quantity=category\n  ebb inspect orders.safetensors --json"
}

// An inspection is what inspect reports. It holds no cell of an identifier.
type inspection struct {
	Rows    int             `json:"rows,omitempty"` // of a data file
	Model   *modelReport    `json:"model,omitempty"`
	Header  bool            `json:"header"`
	Shape   []int           `json:"shape,omitempty"`
	Element table.Element   `json:"element,omitempty"`
	Columns []columnSummary `json:"columns,omitempty"`
}

type modelReport struct {
	Kind     string           `json:"kind"`
	Dim      int              `json:"dim"`
	Width    int              `json:"width,omitempty"`
	Depth    int              `json:"depth,omitempty"`
	Weights  int              `json:"weights,omitempty"`
	Training *network.History `json:"training,omitempty"`
}

// A columnSummary adds to a column what only its cells can tell.
type columnSummary struct {
	table.Column
	Blanks   *int   `json:"blanks,omitempty"`
	Min      string `json:"min,omitempty"`
	Max      string `json:"max,omitempty"`
	Constant bool   `json:"constant,omitempty"`
}

func (i *inspectCommand) Run(ctx context.Context, c *console) error {
	report, err := i.inspect(ctx, c.newEngine())
	if err != nil {
		return err
	}
	out := pipe{ctx, c.stdout}
	if !i.JSON {
		return report.print(out)
	}
	return printJSON(out, report)
}

func (i *inspectCommand) inspect(ctx context.Context, e *ebb.Engine) (inspection, error) {
	read, err := i.optionsFor(i.File)
	if err != nil {
		return inspection{}, err
	}
	if !ebb.IsModel(i.File) {
		rows, err := e.Read(ctx, ebb.Input{Path: i.File, Read: read})
		if err != nil {
			return inspection{}, err
		}
		return inspectRows(rows), nil
	}
	m, err := resolve(ctx, e, i.File)
	if err != nil {
		return inspection{}, err
	}
	return inspectModel(m), nil
}

func inspectSchema(s *table.Schema) inspection {
	report := inspection{Header: !s.Headerless, Shape: s.Shape, Element: s.Element}
	for _, column := range s.Columns {
		report.Columns = append(report.Columns, columnSummary{Column: column, Constant: len(column.Levels) == 1})
	}
	return report
}

func inspectModel(m model.Model) inspection {
	report := inspectSchema(m.Codec().Schema())
	report.Model = &modelReport{Kind: "served", Dim: m.Info().Dim}
	if stored, ok := m.(model.Stored); ok {
		report.Model.Kind = stored.File().Kind
	}
	if trained, ok := m.(*network.Model); ok {
		report.Model.Training = new(trained.History())
		report.Model.Width, report.Model.Depth, report.Model.Weights = trained.Size()
	}
	return report
}

func inspectRows(f *table.Frame) inspection {
	report := inspectSchema(f.Schema)
	report.Rows = f.Rows
	for j := range report.Columns {
		column, blanks, least, most := &report.Columns[j], 0, math.Inf(1), math.Inf(-1)
		for i := range f.Rows {
			if v := f.At(i, j); math.IsNaN(v) {
				blanks++
			} else {
				least, most = min(least, v), max(most, v)
			}
		}
		column.Blanks = &blanks
		if least <= most && (column.IsNumber() || column.Kind == table.Date) {
			column.Min, column.Max, column.Constant = column.Format(least), column.Format(most), least == most
		}
	}
	return report
}

func (r inspection) print(out io.Writer) error {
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
		line(command.Printable(column.Name), string(column.Kind), command.Printable(blanks), command.Printable(column.values()))
	}
	return w.Flush()
}

// values describes a column's cells in a few words.
func (c columnSummary) values() string {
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
	}
	if c.Kind == table.Real && c.Decimals > 0 {
		parts = append(parts, "in steps of "+strconv.FormatFloat(c.Step(), 'f', -1, 64))
	}
	return strings.Join(parts, ", ")
}
