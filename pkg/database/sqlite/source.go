package sqlite

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/ebb-sampler/ebb/pkg/database"
	"github.com/ebb-sampler/ebb/pkg/database/internal/sqldb"
	"github.com/ebb-sampler/ebb/pkg/database/internal/sqltext"
	"github.com/ebb-sampler/ebb/pkg/table"
)

// Read returns one snapshot of a file, with the keys that it declares and no links yet.
// It writes neither to the file nor beside it.
func Read(ctx context.Context, path string, o table.ReadOptions) (*database.Database, error) {
	header, err := readHeader(path)
	if err != nil {
		return nil, err
	}
	if path, err = filepath.EvalSymlinks(path); err != nil {
		return nil, err
	}
	before, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	const versionAt, walVersion = 19, 2
	if _, err := os.Stat(path + "-wal"); header[versionAt] != walVersion || err == nil {
		return read(ctx, path, "mode=ro", o)
	}
	// Nobody has the file open. A reader that took part in locking would make a log, and could not remove it.
	d, err := read(ctx, path, "mode=ro&immutable=1", o)
	if after, statErr := os.Stat(path); statErr == nil && (!after.ModTime().Equal(before.ModTime()) || after.Size() != before.Size()) {
		return nil, errors.New("the file changed while it was read: try again")
	}
	return d, err
}

func read(ctx context.Context, path, parameters string, o table.ReadOptions) (*database.Database, error) {
	db, err := open(ctx, path, parameters, "PRAGMA trusted_schema = OFF", "BEGIN")
	if err != nil {
		return nil, err
	}
	defer db.Close()
	c, err := readCatalog(ctx, db, o.Note)
	if err != nil {
		return nil, err
	}
	return sqldb.Read(ctx, reader{db}, c, o)
}

// A reader is the [sqldb.Reader] of a file.
type reader struct{ *conn }

func (r reader) Size(ctx context.Context, t *database.Table) (int64, error) {
	return sqldb.Count(ctx, r, "SELECT count(*) FROM "+sqltext.Quote(t.Name))
}

// Survey finds the columns that hold blobs, whatever their types say.
func (r reader) Survey(ctx context.Context, t *database.Table) error {
	least := make([]string, len(t.Columns))
	for j, c := range t.Columns {
		least[j] = fmt.Sprintf("min(nullif(typeof(%s), 'null'))", sqltext.Quote(c.Name)) // "blob" comes first
	}
	rows, err := sqldb.Strings(ctx, r, "SELECT "+strings.Join(least, ", ")+" FROM "+sqltext.Quote(t.Name))
	if err != nil {
		return err
	}
	for j, storage := range rows[0] {
		switch c := &t.Columns[j]; {
		case c.Class == database.JSON:
		case storage == "blob":
			c.Class, c.Filler, c.Length = database.Bytes, new(""), 0
		case storage != "" && c.Class == database.Bytes:
			c.Class, c.Filler = "", nil
		}
	}
	return nil
}

func (reader) Cell(c *database.Column) string {
	if c.Class == database.Bytes {
		return fmt.Sprintf("CASE WHEN %s IS NOT NULL THEN lower(hex(%[1]s)) END", sqltext.Quote(c.Name))
	}
	return "+" + sqltext.Quote(c.Name) // an expression has no type, so the driver leaves dates as they are
}

func (reader) From(t *database.Table) string { return sqltext.Quote(t.Name) + " NOT INDEXED" }
