package cli

import (
	"context"
	"errors"
	"io"
	"iter"
	"os"
	"syscall"

	"github.com/ebb-sampler/ebb/internal/app/command"
	"github.com/ebb-sampler/ebb/internal/app/picture"
	"github.com/ebb-sampler/ebb/internal/atomicfile"
	"github.com/ebb-sampler/ebb/pkg/client"
	"github.com/ebb-sampler/ebb/pkg/model"
	"github.com/ebb-sampler/ebb/pkg/table"
	"github.com/ebb-sampler/ebb/pkg/table/formats"
)

// outputFlags are those of every command that writes rows.
type outputFlags struct {
	Output string        `short:"o" placeholder:"FILE" help:"File to write; its extension picks the format. A name that ends in / is a folder of PNG files. The default is standard output."`
	Format string        `placeholder:"F" help:"Format, whatever the extension: csv, tsv, jsonl, parquet, npy or png."`
	Pixels picture.Range `placeholder:"BLACK..WHITE" help:"Values drawn black and white in PNG, as in --pixels=-1..1. By default the first images decide."`
}

// An output is where rows go. A file appears only when commit is called.
type output struct {
	io.Writer
	format formats.Format
	name   string
	file   *atomicfile.File   // nil for standard output
	folder *atomicfile.Folder // in its place, for a file for each image
	pixels picture.Range

	summary model.Summary // if not nil, sees every row, and is printed at the end
}

// open fails at once if the output cannot be written, or is one of the
// command's inputs. The caller defers discard.
func (f outputFlags) open(ctx context.Context, c *console, inputs ...string) (*output, error) {
	out := &output{Writer: pipe{ctx, c.stdout}, format: formats.CSV, pixels: f.Pixels}
	toFile := f.Output != "" && f.Output != "-"
	var err error
	if f.wantsPictures() {
		out.format = png
	} else if f.Pixels != (picture.Range{}) {
		err = errors.New("--pixels is for PNG output")
	} else if f.Format != "" {
		out.format, err = formats.ParseFormat(f.Format)
	} else if toFile && f.Output != os.DevNull {
		out.format, err = formats.FormatOf(f.Output)
	}
	if err != nil {
		return nil, command.Usage("%w", err)
	}
	if out.format == png && f.wantsFolder() {
		out.folder, err = atomicfile.CreateFolder(f.Output)
		out.name = f.Output
	} else if toFile {
		out.file, err = createFile(f.Output, inputs...)
		out.Writer, out.name = out.file, f.Output
	}
	return out, err
}

// createFile starts a file that must not be one of the command's inputs.
func createFile(path string, inputs ...string) (*atomicfile.File, error) {
	if existing, err := os.Stat(path); err == nil && existing.Mode().IsRegular() {
		for _, input := range inputs {
			if other, err := os.Stat(input); err == nil && os.SameFile(existing, other) {
				return nil, command.Usage("%s is an input too, and would be lost: write to another file", path)
			}
		}
	}
	return atomicfile.Create(path)
}

// accepts reports whether the format can hold rows of a schema.
func (o *output) accepts(schema *table.Schema, rows int64) error {
	_, err := o.newWriter(io.Discard, schema, rows)
	return err
}

func (o *output) commit() error {
	if o.folder != nil {
		return o.folder.Commit()
	}
	if o.file == nil {
		return nil
	}
	return o.file.Commit()
}

func (o *output) discard() {
	if o.folder != nil {
		o.folder.Discard()
	}
	if o.file != nil {
		o.file.Discard()
	}
}

// writeJob writes all the rows of a job, and commits the output.
func (o *output) writeJob(ctx context.Context, c *console, task string, job *client.Job) error {
	return o.write(ctx, c, task, job, int64(job.Record().Rows), job.Rows(ctx))
}

// write writes chunks of a job's rows, showing progress, and commits the output.
// Their total is 0 if it is not known.
func (o *output) write(ctx context.Context, c *console, task string, job *client.Job, total int64, chunks iter.Seq2[client.Chunk, error]) error {
	promised := total
	if total == 0 {
		promised = -1
	}
	writer, err := o.newWriter(o, job.Schema(), promised)
	if err != nil {
		return err
	}
	bar := c.progress(task, "rows")
	bar.hidden = bar.hidden || o.name == "" && isTerminal(c.stdout) // the rows show the progress
	defer bar.stop()

	pictures, _ := writer.(*picture.Writer)
	rows, err := bar.follow(job, total, chunks, func(chunk client.Chunk) error {
		if pictures != nil {
			pictures.Row = chunk.FirstRow
		}
		if o.summary != nil {
			o.summary.Add(chunk.Frame)
		}
		return writer.Write(ctx, chunk.Frame)
	})
	if err != nil {
		return err
	}
	if err := writer.Close(ctx); err != nil {
		return err
	}
	if err := o.commit(); err != nil {
		return err
	}
	if took := bar.stop(); o.name != "" {
		c.note("wrote %d rows to %s in %v", rows, o.name, took)
	}
	if pictures != nil && pictures.Range != o.pixels {
		c.note("drew black to white as --pixels=%v", pictures.Range)
	}
	if o.summary != nil && o.summary.String() != "" {
		c.note("%s", o.summary)
	}
	return nil
}

// A pipe is standard output. Its reader may be slow, which must not delay an
// interrupt, or gone, which is no failure.
type pipe struct {
	ctx context.Context
	w   io.Writer
}

func (p pipe) Write(b []byte) (int, error) {
	n, err := interruptible(p.ctx, func() (int, error) { return p.w.Write(b) })
	if errors.Is(err, syscall.EPIPE) {
		err = command.ErrPipeClosed
	}
	return n, err
}
