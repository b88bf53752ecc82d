package cli

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/ebb-sampler/ebb/internal/app/picture"
	"github.com/ebb-sampler/ebb/internal/app/plot"
	"github.com/ebb-sampler/ebb/internal/atomicfile"
	"github.com/ebb-sampler/ebb/pkg/table"
)

// png is the format of images: a contact sheet, or a folder of them. Other rows are plotted.
const png = "png"

// wantsFolder reports whether the output's name ends in a slash.
func (f outputFlags) wantsFolder() bool {
	return f.Output != "" && os.IsPathSeparator(f.Output[len(f.Output)-1])
}

func (f outputFlags) wantsPictures() bool {
	if f.Format != "" {
		return strings.EqualFold(f.Format, png)
	}
	return f.wantsFolder() || strings.EqualFold(filepath.Ext(f.Output), "."+png)
}

// pictures makes the sinks of PNG output.
type pictures struct {
	asked  picture.Range
	folder *atomicfile.Folder // for a file for each image, or nil for one file
	images *picture.Writer    // of the latest sink, unless that is a plot
}

// newSink is an [ebb.Output].NewSink.
func (p *pictures) newSink(w io.Writer, schema *table.Schema, rows int64) (_ table.Sink, err error) {
	switch {
	case p.folder != nil:
		p.images, err = picture.NewFolder(p.folder.WriteFile, schema, p.asked)
	case !picture.CanDraw(schema) && p.asked == (picture.Range{}):
		return plot.NewWriter(w, schema)
	default:
		p.images, err = picture.NewSheet(w, schema, rows, p.asked)
	}
	return imageSink{p.images, p.folder}, err
}

// An imageSink is an [ebb.NumberedSink] that puts its folder in place, if it has one.
type imageSink struct {
	*picture.Writer
	folder *atomicfile.Folder
}

func (s imageSink) SetRow(row uint64) { s.Row = row }

func (s imageSink) Close(ctx context.Context) error {
	if err := s.Writer.Close(ctx); err != nil || s.folder == nil {
		return err
	}
	return s.folder.Commit()
}
