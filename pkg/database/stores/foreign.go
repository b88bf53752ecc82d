package stores

import (
	"context"
	"errors"

	"github.com/ebb-sampler/ebb/internal/advice"
	"github.com/ebb-sampler/ebb/internal/lazy"
	"github.com/ebb-sampler/ebb/pkg/database"
	"github.com/ebb-sampler/ebb/pkg/table"
)

// foreign matches the start of the URLs that other tools take for databases. Taken for a
// path, such a name would be shown with its password.
var foreign = lazy.Regexp(`(?i)^(jdbc:)?(postgres|mysql|mariadb|mssql|sqlserver|oracle|sqlite|mongodb)[\w+]*://`)

var errForeign = advice.Mark(table.ErrUnknownFormat, errors.New("the URL is of no known kind: start that of PostgreSQL with postgres://, and name a SQLite file by its path"))

func isForeign(name string) bool { return foreign().MatchString(name) }

func readForeign(context.Context, string, table.ReadOptions) (*database.Database, error) {
	return nil, errForeign
}

func createForeign(context.Context, string, *database.Catalog, WriteOptions) (database.Sink, error) {
	return nil, errForeign
}
