package formats

import (
	"bufio"
	"cmp"
	"compress/gzip"
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/ebb-sampler/ebb/pkg/table"
	"github.com/ebb-sampler/ebb/pkg/table/internal/fill"
	"github.com/ebb-sampler/ebb/pkg/table/internal/format"
	"github.com/ebb-sampler/ebb/pkg/table/internal/infer"
)

// Gaps are the blanks of a file that rows of some model can fill: those in
// columns that both have, and that are not identifiers.
type Gaps struct {
	// Rows lists, rising, the rows of the file's frame that have such a blank.
	Rows []int
	// Cells counts the blanks, and Left names the columns that keep theirs.
	Cells int
	Left  []string

	found  *fill.Gaps
	format *format.Format // of the file
}

// Gaps finds the blanks that rows of the model's schema can fill.
func (f *File) Gaps(model *table.Schema) (*Gaps, error) {
	found, err := fill.Find(f.name, f.source, f.Frame, model)
	if err != nil {
		return nil, err
	}
	return &Gaps{Rows: found.Rows, Cells: found.Cells, Left: found.Left, found: found, format: f.format}, nil
}

// NewSink returns a sink that takes g.Rows as a model has completed them, once
// for each draw, and keeps only their blank cells. On Close it copies the file
// to w with those cells filled. Several draws are stacked, with a last column
// that numbers them.
//
// One draw of a text file, in its own format, keeps every other byte of the text.
func (g *Gaps) NewSink(w io.Writer, f Format, draws int) (table.Sink, error) {
	filling := fill.NewFilling(g.found, draws)
	to, gzipped := f.find()
	if to == nil || to.Copier == nil || !to.Copier.Takes(filling) {
		return nil, fmt.Errorf("a filled table cannot be written as %s: use csv or tsv, or the file's own format if that is Parquet or Arrow, or xlsx for one draw of a workbook", f)
	}
	head := filling.Sheet.Heading()
	if j := slices.Index(head.Stored, infer.StoredOther); j >= 0 && to.Text {
		return nil, fmt.Errorf("column %q holds %s, which %s would lose: %s", head.Names[j], head.Declared[j].Holds, f, g.cure())
	}
	return &filledSink{Filling: filling, w: w, copier: to.Copier, gzipped: gzipped}, nil
}

// cure says how to keep a column that text cannot hold.
func (g *Gaps) cure() string {
	if g.format.Copier == nil {
		return "remove it from the file"
	}
	return "write the filled table as " + g.format.Name
}

type filledSink struct {
	*fill.Filling
	w       io.Writer
	copier  fill.Copier
	gzipped bool
}

func (s *filledSink) Close(ctx context.Context) error {
	if err := s.CheckComplete(); err != nil {
		return err
	}
	out, end := bufio.NewWriterSize(s.w, 64<<10), func() error { return nil }
	if s.gzipped {
		zipper := gzip.NewWriter(s.w)
		out.Reset(zipper)
		end = zipper.Close
	}
	return cmp.Or(s.copier.Copy(ctx, out, s.Filling), out.Flush(), end())
}
