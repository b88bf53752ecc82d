// Package formats reads and writes files of rows, in every format that Ebb knows.
//
// [Read] tells the format from a file's content, and infers its columns. [NewSink]
// writes rows. [Open] and [File.Gaps] copy a file with its blanks filled.
package formats

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ebb-sampler/ebb/internal/advice"
	"github.com/ebb-sampler/ebb/internal/wording"
	"github.com/ebb-sampler/ebb/pkg/table"
	"github.com/ebb-sampler/ebb/pkg/table/arrow"
	"github.com/ebb-sampler/ebb/pkg/table/csv"
	"github.com/ebb-sampler/ebb/pkg/table/internal/format"
	"github.com/ebb-sampler/ebb/pkg/table/jsonl"
	"github.com/ebb-sampler/ebb/pkg/table/npy"
	"github.com/ebb-sampler/ebb/pkg/table/parquet"
	"github.com/ebb-sampler/ebb/pkg/table/xlsx"
)

// all lists the formats. A new one is a package, and a line here.
var all = []*format.Format{
	csv.CSV,
	csv.TSV,
	jsonl.Format,
	parquet.Format,
	arrow.File,
	arrow.Stream,
	xlsx.Format,
	npy.Format,
}

// A Format names a kind of output file. The name of a text format may end in ".gz".
type Format string

// The formats that can be written.
const (
	CSV         Format = "csv"
	TSV         Format = "tsv"
	JSONLines   Format = "jsonl"
	Parquet     Format = "parquet"
	Arrow       Format = "arrow"
	ArrowStream Format = "arrows"
	Excel       Format = "xlsx"
	NPY         Format = "npy"
)

const gzipSuffix = ".gz"

// find returns the format under any compression, or nil if there is none.
func (f Format) find() (found *format.Format, gzipped bool) {
	name, gzipped := strings.CutSuffix(string(f), gzipSuffix)
	for _, known := range all {
		if (known.Name == name || slices.Contains(known.Aliases, name)) && (known.Text || !gzipped) {
			return known, gzipped
		}
	}
	return nil, false
}

// detect returns the format of a file that starts with magic. What no format claims is text.
func detect(magic []byte) *format.Format {
	for _, known := range all {
		if known.Detect != nil && known.Detect(magic) {
			return known
		}
	}
	return csv.CSV
}

// choices lists the formats for a message.
func choices() string {
	var text, binary []string
	for _, known := range all {
		if known.Text {
			text = append(text, known.Name)
		} else {
			binary = append(binary, known.Name)
		}
	}
	return strings.Join(text, ", ") + " (each also with .gz), " + wording.Join(binary, "or", len(binary))
}

func unknown(name string) error {
	return advice.Mark(table.ErrUnknownFormat, fmt.Errorf("%q is not a format: use %s", name, choices()))
}

// ParseFormat returns the format with a name, such as "csv" or "jsonl.gz".
func ParseFormat(name string) (Format, error) {
	switch found, gzipped := Format(strings.ToLower(name)).find(); {
	case found == nil:
		return "", unknown(name)
	case gzipped:
		return Format(found.Name + gzipSuffix), nil
	default:
		return Format(found.Name), nil
	}
}

// FormatOf returns the format that a file's extension stands for.
func FormatOf(path string) (Format, error) {
	lower := strings.ToLower(path)
	base := strings.TrimSuffix(lower, gzipSuffix)
	f, err := ParseFormat(strings.TrimPrefix(filepath.Ext(base), ".") + lower[len(base):])
	if err != nil {
		return "", advice.Mark(table.ErrUnknownFormat,
			advice.Errorf("the extension of %s names no format: use %s, or say %s", path, choices(), advice.Field("Format")))
	}
	return f, nil
}

// IsData reports whether a path names rows, by its extension, rather than a
// spec or a model. Standard input, "-", folders and a shell's pipes count as rows.
func IsData(path string) bool {
	_, err := FormatOf(path)
	return err == nil || path == "-" || isFolder(path) || path == "/dev/stdin" || strings.HasPrefix(path, "/dev/fd/") ||
		slices.Contains([]string{gzipSuffix, ".xls", ".xlsm", ".ods", ".psv"}, strings.ToLower(filepath.Ext(path)))
}
