// Package parquet reads and writes Parquet, and fills the blanks of a file in
// its own types. Programs use it through package formats.
package parquet

import (
	"bytes"

	"github.com/ebb-sampler/ebb/pkg/table/internal/format"
)

// Format is Parquet, for the list in package formats.
var Format = &format.Format{Name: "parquet", Aliases: []string{"pq"}, Detect: detect, Open: open, NewSink: newSink, Copier: copier{}}

// isEncrypted looks for the last bytes of a length, which text does not have.
func isEncrypted(magic []byte) bool {
	return bytes.HasPrefix(magic, []byte("PARE")) && magic[len(magic)-1] == 0
}

// detect takes the first page's first byte too, as a CSV may start with PAR1.
func detect(magic []byte) bool {
	return len(magic) > 4 && bytes.HasPrefix(magic, []byte("PAR1")) && magic[4] < ' ' || isEncrypted(magic)
}
