package cli

import (
	"context"

	"github.com/ebb-sampler/ebb/internal/atomicfile"
	"github.com/ebb-sampler/ebb/pkg/report"
)

// reportFlags are those of the commands that end in a report.
type reportFlags struct {
	JSON bool   `help:"Print one JSON object."`
	HTML string `placeholder:"FILE" help:"Also write a report with charts, as one self-contained page."`
}

// createPage starts the HTML file, if one is wanted, so that a bad path fails before any work.
func (f reportFlags) createPage(inputs ...string) (*atomicfile.File, error) {
	if f.HTML == "" {
		return nil, nil
	}
	return atomicfile.Create(f.HTML, inputs...)
}

func discardPage(file *atomicfile.File) {
	if file != nil {
		file.Discard()
	}
}

// present writes the page to the file, if there is one, and prints the result.
func (f reportFlags) present(ctx context.Context, c *console, file *atomicfile.File, result any, page *report.Page) error {
	if file != nil {
		if err := page.WriteHTML(file.Writer(ctx)); err != nil {
			return err
		}
		if err := file.Commit(ctx); err != nil {
			return err
		}
	}
	if f.JSON {
		return printJSON(pipe{ctx, c.stdout}, result)
	}
	return page.WriteText(pipe{ctx, c.stdout})
}
