package cli

import (
	"context"
	"time"

	"github.com/ebb-sampler/ebb"
	"github.com/ebb-sampler/ebb/internal/app/command"
	"github.com/ebb-sampler/ebb/internal/app/picture"
	"github.com/ebb-sampler/ebb/internal/atomicfile"
	"github.com/ebb-sampler/ebb/pkg/table/formats"
)

// outputFlags are those of every command that writes rows.
type outputFlags struct {
	Output string        `short:"o" placeholder:"FILE" help:"File to write; its extension picks the format. A name that ends in / is a folder of PNG files. The default is standard output."`
	Format string        `group:"Output" placeholder:"F" help:"Format, whatever the extension: csv, tsv, jsonl, parquet, arrow, arrows, xlsx, npy or png."`
	Pixels picture.Range `group:"Output" placeholder:"BLACK..WHITE" help:"Values drawn black and white in PNG, as in --pixels=-1..1. By default the first images decide."`
}

// An output is an [ebb.Output] that may also be pictures.
type output struct {
	ebb.Output
	name     string
	pictures *pictures // nil for a format of tables
}

// newOutput returns a file, or standard output for no path.
func newOutput(ctx context.Context, c *console, path, format string) ebb.Output {
	if path == "" || path == "-" {
		return ebb.Output{Writer: pipe{ctx, c.stdout}, Format: formats.Format(format)}
	}
	return ebb.Output{Path: path, Format: formats.Format(format)}
}

// open fails at once if the output cannot be written, or is one of the
// command's inputs. The caller defers discard.
func (f outputFlags) open(ctx context.Context, c *console, inputs ...string) (_ *output, err error) {
	out := &output{Output: newOutput(ctx, c, f.Output, f.Format)}
	out.name, c.showsRows = out.Path, out.Path == "" && isTerminal(c.stdout)
	if f.wantsPictures() {
		out.pictures = &pictures{asked: f.Pixels}
		out.NewSink = out.pictures.newSink
	} else if f.Pixels != (picture.Range{}) {
		return nil, command.Usage("--pixels is for PNG output")
	}
	if f.wantsPictures() && f.wantsFolder() {
		out.Path = ""
		out.pictures.folder, err = atomicfile.CreateFolder(f.Output)
		return out, err
	}
	return out, out.Open(inputs...)
}

func (o *output) discard() {
	o.Discard()
	if o.pictures != nil && o.pictures.folder != nil {
		o.pictures.folder.Discard()
	}
}

func (o *output) notePixels(c *console) {
	if p := o.pictures; p != nil && p.images != nil && p.images.Range != p.asked {
		c.note("drew black to white as --pixels=%v", p.images.Range)
	}
}

// report says what a verb has written, unless it failed.
func (o *output) report(c *console, r ebb.Result, err error) error {
	if err != nil {
		return err
	}
	if o.name != "" {
		c.note("wrote %d rows to %s in %v", r.Rows, o.name, r.Took.Round(10*time.Millisecond))
	}
	o.notePixels(c)
	if r.Summary != "" {
		c.note("%s", r.Summary)
	}
	return nil
}
