package sqlite

import (
	"bytes"
	"encoding/hex"
	"math"
	"strconv"

	"github.com/ebb-sampler/ebb/pkg/database"
	"github.com/ebb-sampler/ebb/pkg/database/internal/sqldb"
)

// values take what SQLite stores: the arguments of a statement, or a record.
type values interface {
	Null()
	Int(n int64)
	Float(x float64)
	Text(text []byte)
	Blob(blob []byte)
}

// A field turns the cells of one column into what SQLite would store of them.
type field struct {
	*sqldb.Field
	affinity affinity
	text     []byte
}

func newFields(t *sqldb.Target) []field {
	fields := make([]field, len(t.Fields))
	for k := range fields {
		f := &fields[k]
		f.Field, f.affinity = &t.Fields[k], affinityOf(t.Fields[k].Column.Type)
		if class := f.Column.Class; f.affinity == asIs && class == database.Float { // so that numbers stay numbers
			f.affinity = asReal
		} else if f.affinity == asIs && (class == database.Integer || f.IsNumber) {
			f.affinity = asNumber
		}
	}
	return fields
}

// isWhole reports whether each cell is stored as the whole number that it is, or as NULL.
func (f *field) isWhole() bool { return f.IsWhole && f.affinity == asNumber }

// store hands on the value of a cell, and reports whether it is not NULL.
func (f *field) store(to values, v float64) (ok bool) {
	if f.IsNumber && f.affinity != asText && !math.IsNaN(v) {
		f.storeNumber(to, v)
		return true
	}
	switch f.text, ok = f.Append(f.text[:0], v); {
	case !ok:
		to.Null()
	case f.Column.Class == database.Bytes:
		n, _ := hex.Decode(f.text, f.text)
		to.Blob(f.text[:n])
	case f.affinity == asText || f.affinity == asIs || !mayBeNumber(f.text):
		to.Text(f.text)
	default:
		number := string(bytes.TrimSpace(f.text))
		if n, err := strconv.ParseInt(number, 10, 64); err == nil && f.affinity == asNumber {
			to.Int(n)
		} else if x, err := strconv.ParseFloat(number, 64); err == nil || math.IsInf(x, 0) {
			f.storeNumber(to, x)
		} else {
			to.Text(f.text)
		}
	}
	return ok
}

func (f *field) storeNumber(to values, x float64) {
	if f.affinity == asNumber && math.Abs(x) < 1<<63 && x == float64(int64(x)) {
		to.Int(int64(x))
	} else {
		to.Float(x)
	}
}

// mayBeNumber rules out words and dates quickly, and what only Go would read as a number.
func mayBeNumber(text []byte) bool {
	for i, b := range text {
		switch {
		case b-'0' <= 9, b == '.', b == 'e', b == 'E', b == ' ', b-'\t' <= '\r'-'\t':
		case b != '-' && b != '+', i > 0 && text[i-1]-'0' <= 9:
			return false
		}
	}
	return true
}
