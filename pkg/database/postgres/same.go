package postgres

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strconv"

	"github.com/ebb-sampler/ebb/internal/advice"
	"github.com/ebb-sampler/ebb/pkg/database"
	"github.com/ebb-sampler/ebb/pkg/database/internal/sqldb"
)

// spare refuses a destination that is one of the sources.
func spare(ctx context.Context, db *conn, sources []string) error {
	for _, url := range sources {
		if !Is(url) {
			continue
		}
		switch same, err := isSame(ctx, db, url); {
		case err != nil:
			return fmt.Errorf("cannot tell it from %s: %w", Display(url), err)
		case same:
			return advice.Mark(database.ErrIsSource, errors.New("it is the source too: write to another database"))
		}
	}
	return nil
}

// isSame reports whether a URL leads to db's database, or to a standby of it. Addresses cannot
// tell, so it asks whether a lock that db holds is taken there. Advisory locks are a database's own.
func isSame(ctx context.Context, db *conn, url string) (bool, error) {
	other, err := open(ctx, url, "BEGIN READ ONLY")
	if err != nil {
		return false, err
	}
	defer other.close()
	lock := strconv.FormatInt(rand.Int64(), 10)
	if _, err := sqldb.Value(ctx, db, "SELECT pg_advisory_xact_lock($1::bigint)", lock); err != nil {
		return false, err
	}
	answers, err := sqldb.Strings(ctx, other, "SELECT pg_try_advisory_xact_lock($1::bigint), pg_is_in_recovery()", lock)
	if err != nil {
		return false, err
	}
	if free, standby := answers[0][0] == "t", answers[0][1] == "t"; !free || !standby {
		return !free, nil
	}
	// A copy that was restored from a backup has the same identifier, but has gone on to a timeline of its own.
	const identity = `SELECT (system_identifier, timeline_id, current_database()) FROM pg_control_system(), pg_control_checkpoint()`
	here, err := sqldb.Value(ctx, db, identity)
	if err != nil {
		return false, err
	}
	there, err := sqldb.Value(ctx, other, identity)
	return here == there, err
}
