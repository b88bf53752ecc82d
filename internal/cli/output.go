package cli

import (
	"context"
	"errors"
	"io"
	"iter"
	"os"
	"syscall"

	"github.com/ebb-sampler/ebb/internal/atomicfile"
	"github.com/ebb-sampler/ebb/internal/command"
	"github.com/ebb-sampler/ebb/pkg/client"
	"github.com/ebb-sampler/ebb/pkg/model"
	"github.com/ebb-sampler/ebb/pkg/table"
)

// outputFlags are those of every command that writes rows.
type outputFlags struct {
	Output string `short:"o" placeholder:"FILE" help:"File to write; its extension picks the format. The default is standard output."`
	Format string `placeholder:"F" help:"Format, whatever the extension: csv, tsv, jsonl, parquet or npy."`
}

// An output is where rows go. A file appears only when commit is called.
type output struct {
	io.Writer
	format table.Format
	name   string
	file   *atomicfile.File // nil for standard output

	summary model.Summary // if not nil, sees every row, and is printed at the end
}

// open fails at once if the output cannot be written, or is one of the
// command's inputs. The caller defers discard.
func (f outputFlags) open(ctx context.Context, c *console, inputs ...string) (*output, error) {
	out := &output{Writer: pipe{ctx, c.stdout}, format: table.CSV}
	toFile := f.Output != "" && f.Output != "-"
	var err error
	if f.Format != "" {
		out.format, err = table.ParseFormat(f.Format)
	} else if toFile && f.Output != os.DevNull {
		out.format, err = table.FormatOf(f.Output)
	}
	if err != nil {
		return nil, command.Usage("%w", err)
	}
	if toFile {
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
	_, err := table.NewWriter(io.Discard, o.format, schema, rows)
	return err
}

func (o *output) commit() error {
	if o.file == nil {
		return nil
	}
	return o.file.Commit()
}

func (o *output) discard() {
	if o.file != nil {
		o.file.Discard()
	}
}

// writeJob writes all the rows of a job, and commits the output.
func (o *output) writeJob(ctx context.Context, c *console, task string, job *client.Job) error {
	return o.write(c, task, job, int64(job.Record().Rows), job.Rows(ctx))
}

// write writes chunks of a job's rows, showing progress, and commits the output.
// Their total is 0 if it is not known.
func (o *output) write(c *console, task string, job *client.Job, total int64, chunks iter.Seq2[client.Chunk, error]) error {
	promised := total
	if total == 0 {
		promised = -1
	}
	writer, err := table.NewWriter(o, o.format, job.Schema(), promised)
	if err != nil {
		return err
	}
	bar := c.progress(task, "rows")
	bar.hidden = bar.hidden || o.file == nil && isTerminal(c.stdout) // the rows show the progress
	defer bar.stop()
	job.OnWait = bar.waiting

	var rows int64
	for chunk, err := range chunks {
		if err != nil {
			return err
		}
		if chunk.Missed > 0 {
			bar.note("missed %d rows before row %d: they were delivered and deleted", chunk.Missed, chunk.FirstRow)
		}
		if err := writer.Write(chunk.Frame); err != nil {
			return err
		}
		if o.summary != nil {
			o.summary.Add(chunk.Frame)
		}
		rows += int64(chunk.Rows)
		bar.set(rows, total)
	}
	if err := writer.Close(); err != nil {
		return err
	}
	if err := o.commit(); err != nil {
		return err
	}
	if took := bar.stop(); o.file != nil {
		c.note("wrote %d rows to %s in %v", rows, o.name, took)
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
