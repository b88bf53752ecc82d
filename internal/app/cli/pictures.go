package cli

import (
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/ebb-sampler/ebb/internal/app/picture"
	"github.com/ebb-sampler/ebb/internal/app/plot"
	"github.com/ebb-sampler/ebb/pkg/table"
	"github.com/ebb-sampler/ebb/pkg/table/formats"
)

// png is the format of images: a contact sheet, or a folder of them. Other rows are plotted.
const png formats.Format = "png"

// wantsFolder reports whether the output's name ends in a slash.
func (f outputFlags) wantsFolder() bool {
	return f.Output != "" && os.IsPathSeparator(f.Output[len(f.Output)-1])
}

func (f outputFlags) wantsPictures() bool {
	if f.Format != "" {
		return strings.EqualFold(f.Format, string(png))
	}
	return f.wantsFolder() || strings.EqualFold(filepath.Ext(f.Output), "."+string(png))
}

// newWriter returns a writer to w, in the output's format, of a number of rows
// that is negative if unknown.
func (o *output) newWriter(w io.Writer, schema *table.Schema, rows int64) (table.Sink, error) {
	switch {
	case o.folder != nil:
		return picture.NewFolder(o.folder.WriteFile, schema, o.pixels)
	case o.format == png && !picture.CanDraw(schema) && o.pixels == (picture.Range{}):
		return plot.NewWriter(w, schema)
	case o.format == png:
		return picture.NewSheet(w, schema, rows, o.pixels)
	}
	return formats.NewSink(w, o.format, schema, rows)
}
