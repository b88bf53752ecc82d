package table

import (
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
)

// A Format is a kind of output file. The name of a text format may end in ".gz".
type Format string

// The formats that can be written.
const (
	CSV       Format = "csv"
	TSV       Format = "tsv"
	JSONLines Format = "jsonl"
	Parquet   Format = "parquet"
	NPY       Format = "npy"
)

var formats = map[string]Format{
	"csv": CSV, "data": CSV, "dat": CSV, "txt": CSV, "tsv": TSV, "tab": TSV,
	"jsonl": JSONLines, "ndjson": JSONLines, "parquet": Parquet, "pq": Parquet, "npy": NPY,
}

const (
	gzipSuffix  = ".gz"
	formatNames = "csv, tsv, jsonl (each also with .gz), parquet or npy"
)

// ParseFormat returns the format with a name, such as "csv" or "jsonl.gz".
func ParseFormat(name string) (Format, error) {
	base, gzipped := strings.CutSuffix(strings.ToLower(name), gzipSuffix)
	switch f, ok := formats[base]; {
	case ok && !gzipped:
		return f, nil
	case ok && f != Parquet && f != NPY:
		return f + gzipSuffix, nil
	}
	return "", fmt.Errorf("%q is not a format: use %s", name, formatNames)
}

// FormatOf returns the format that a file's extension stands for.
func FormatOf(path string) (Format, error) {
	lower := strings.ToLower(path)
	base := strings.TrimSuffix(lower, gzipSuffix)
	f, err := ParseFormat(strings.TrimPrefix(filepath.Ext(base), ".") + lower[len(base):])
	if err != nil {
		return "", fmt.Errorf("the extension of %s names no format: use %s, or say --format", path, formatNames)
	}
	return f, nil
}

// IsData reports whether a path names rows, by its extension, rather than a
// spec or a model. Standard input, "-", and a shell's pipes count as rows.
func IsData(path string) bool {
	_, err := FormatOf(path)
	return err == nil || path == "-" || path == "/dev/stdin" || strings.HasPrefix(path, "/dev/fd/") ||
		slices.Contains([]string{gzipSuffix, ".xlsx", ".psv"}, strings.ToLower(filepath.Ext(path)))
}

// A Writer writes frames of one schema to a file.
type Writer interface {
	// Write adds rows. Plain text and .npy rows have reached the underlying
	// writer when it returns; Parquet and gzip hold back a bounded amount.
	Write(*Frame) error
	// Close ends the file. It does not close the underlying writer.
	Close() error
}

// NewWriter returns a writer of a number of rows, negative if unknown. It
// refuses what the format cannot hold, and writes nothing itself.
func NewWriter(w io.Writer, f Format, s *Schema, rows int64) (Writer, error) {
	if err := s.Validate(); err != nil {
		return nil, err
	}
	switch f {
	case CSV, TSV:
		return newDelimitedWriter(w, f.delimiter(), s), nil
	case JSONLines:
		return &textWriter{w: w, appendRow: (*Frame).AppendJSON}, nil
	case Parquet:
		return newParquetWriter(w, s)
	case NPY:
		return newNpyWriter(w, s, rows)
	}
	if plain, gzipped := f.plain(); gzipped {
		zipper := gzip.NewWriter(w)
		inner, err := NewWriter(zipper, plain, s, rows)
		return gzipWriter{inner, zipper}, err
	}
	return nil, fmt.Errorf("%q is not a format: use %s", f, formatNames)
}

// plain returns the format under any compression.
func (f Format) plain() (plain Format, gzipped bool) {
	name, gzipped := strings.CutSuffix(string(f), gzipSuffix)
	return Format(name), gzipped
}

func (f Format) delimiter() rune {
	if f == TSV {
		return '\t'
	}
	return ','
}

type gzipWriter struct {
	Writer
	zipper *gzip.Writer
}

func (g gzipWriter) Close() error { return errors.Join(g.Writer.Close(), g.zipper.Close()) }
