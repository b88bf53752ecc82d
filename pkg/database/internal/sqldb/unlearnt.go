package sqldb

import (
	"cmp"
	"context"
	"fmt"
	"strconv"

	"github.com/ebb-sampler/ebb/internal/advice"
	"github.com/ebb-sampler/ebb/internal/lexicon"
	"github.com/ebb-sampler/ebb/internal/wording"
	"github.com/ebb-sampler/ebb/pkg/database"
	"github.com/ebb-sampler/ebb/pkg/database/internal/sqltext"
	"github.com/ebb-sampler/ebb/pkg/table"
	"github.com/ebb-sampler/ebb/pkg/table/records"
)

// settleUnlearnt decides what the columns get whose type Ebb does not learn.
func settleUnlearnt(ctx context.Context, r Reader, t *database.Table, note func(string)) error {
	for j, isKey := range inKey(t) {
		c := &t.Columns[j]
		if c.Class == database.Bytes && (isKey || lexicon.Read(c.Name).NamesKeys()) {
			c.Filler = nil
		}
		if c.Class == database.JSON { // of a real value, only whether it is an array is read
			query := fmt.Sprintf("SELECT 1 WHERE (SELECT CAST(%s AS text) FROM (SELECT * FROM %s) r WHERE %[1]s IS NOT NULL LIMIT 1) LIKE '[%%'", sqltext.Quote(c.Name), r.From(t))
			if isArray, err := Value(ctx, r, query); err != nil {
				return fmt.Errorf("table %q: %w", t.Name, err)
			} else if isArray != "" {
				c.Filler = new("[]")
			}
		}
		name := t.Name + "." + c.Name
		switch unknown := c.Class == database.Other && c.Filler == nil; {
		case unknown && c.NotNull, isKey && (unknown || c.Filler != nil):
			return advice.Errorf("column %q needs values of type %s, which Ebb cannot make up: say %s", name, c.Type, advice.Set("Drop", strconv.Quote(name)))
		case unknown:
			wording.Note(note, "column %q is of type %s, which Ebb does not learn: new rows get NULL", name, c.Type)
		case c.Filler != nil:
			wording.Note(note, "column %q is of type %s, which Ebb does not learn: new rows get %s", name, cmp.Or(c.Type, "BLOB"), sqltext.Literal(*c.Filler))
		}
	}
	return nil
}

// keepJSONValid gives a filler to each column of text that holds JSON, and would get made-up words.
func keepJSONValid(t *database.Table, rows *database.Rows, surveys []records.Survey) {
	for j, isKey := range inKey(t) {
		if empty := surveys[j].EmptyJSON; empty != "" && !isKey && rows.Frame.Schema.Columns[j].Kind == table.Identifier {
			t.Columns[j].Filler = &empty
			for i, hash := range rows.Hashes[j] { // so that it is not taken for a key
				rows.Hashes[j][i] = min(hash, 1) * table.Hash(empty)
			}
		}
	}
}
