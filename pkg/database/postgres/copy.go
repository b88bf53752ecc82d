package postgres

import (
	"bytes"
	"context"
	"io"
	"net/netip"

	"github.com/ebb-sampler/ebb/pkg/database"
	"github.com/ebb-sampler/ebb/pkg/database/internal/sqldb"
	"github.com/ebb-sampler/ebb/pkg/table"
)

// copyRows loads rows with one COPY. The server reads some while the next are spelled.
func copyRows(ctx context.Context, db *conn, t *sqldb.Target, rows *table.Frame) error {
	sql := "COPY " + t.SQL + " (" + t.FieldNames() + ") FROM STDIN"
	if t.Existing == nil { // nobody else sees the table, so its rows need no second visit to be marked as visible
		sql += " (FREEZE)"
	}
	_, err := db.CopyFrom(ctx, &copyText{fields: t.Fields, rows: rows}, sql)
	return brief(err)
}

// copyText reads as the text format of COPY.
type copyText struct {
	fields []sqldb.Field
	rows   *table.Frame
	next   int // row
	buffer []byte
	unread []byte
}

func (c *copyText) Read(p []byte) (int, error) {
	if len(c.unread) == 0 {
		for c.buffer = c.buffer[:0]; len(c.buffer) <= len(p)*7/8 && c.next < c.rows.Rows; c.next++ {
			c.buffer = c.appendRow(c.buffer)
		}
		if c.unread = c.buffer; len(c.unread) == 0 {
			return 0, io.EOF
		}
	}
	n := copy(p, c.unread)
	c.unread = c.unread[n:]
	return n, nil
}

func (c *copyText) appendRow(b []byte) []byte {
	for k := range c.fields {
		f, start := &c.fields[k], len(b)
		if f.Column.Class == database.Bytes {
			b = append(b, `\x`...)
		}
		var ok bool
		if b, ok = f.Append(b, c.rows.At(c.next, f.Place)); !ok {
			b = append(b[:start], `\N`...)
		} else if f.Column.Type == "cidr" {
			b = escape(b[:start+len(network(b[start:]))], start)
		} else if !f.IsNumber {
			b = escape(b, start)
		}
		b = append(b, '\t')
	}
	b[len(b)-1] = '\n'
	return b
}

// escape rewrites the end of b as COPY needs it. It drops zero bytes, which no text of PostgreSQL can hold.
func escape(b []byte, start int) []byte {
	for start < len(b) && b[start] > '\r' && b[start] != '\\' {
		start++
	}
	if start == len(b) {
		return b
	}
	rest := bytes.Clone(b[start:])
	b = b[:start]
	for _, letter := range rest {
		if k := bytes.IndexByte([]byte("\\\t\n\r"), letter); k >= 0 {
			b = append(b, '\\', `\tnr`[k])
		} else if letter != 0 {
			b = append(b, letter)
		}
	}
	return b
}

// network drops the mask of an address that has bits beyond it, as a made-up one does. It is then a network of one host.
func network(cell []byte) []byte {
	if prefix, err := netip.ParsePrefix(string(cell)); err == nil && prefix != prefix.Masked() {
		return cell[:bytes.IndexByte(cell, '/')]
	}
	return cell
}
