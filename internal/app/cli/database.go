package cli

import (
	"context"
	"time"

	"github.com/ebb-sampler/ebb"
	"github.com/ebb-sampler/ebb/internal/app/command"
	"github.com/ebb-sampler/ebb/internal/wording"
	"github.com/ebb-sampler/ebb/pkg/database/stores"
	"github.com/ebb-sampler/ebb/pkg/table/formats"
)

// relationFlags say how rows are related, to every command that trains or inspects.
type relationFlags struct {
	Key         []string `group:"Related rows" sep:"none" placeholder:"CHILD.COLUMN=PARENT.COLUMN" help:"A foreign key, in place of what is declared or inferred. Nothing after = removes one. May be repeated."`
	OrderBy     []string `group:"Related rows" sep:"none" placeholder:"COLUMN" help:"The column by which the rows of one parent or subject follow each other. By default Ebb finds it."`
	Independent bool     `group:"Related rows" help:"Make each new row of a table a subject of its own, though real subjects recur."`
}

// relate adds the flags to the options for the data with a name.
func (f relationFlags) relate(name string, o *ebb.TrainOptions) error {
	o.OrderBy, o.Independent = f.OrderBy, f.Independent
	if givenToModel(name, f) {
		return command.Usage("--key, --order-by and --independent do not change a model: give them when it is trained")
	}
	return nil
}

// databaseFlags are those of a sample of related tables.
type databaseFlags struct {
	Scale  *float64 `group:"Related rows" placeholder:"X" help:"Size of a new database, as a multiple of the real one. The default is 1."`
	Append bool     `group:"Related rows" help:"Add to the tables of a database that have rows."`
}

var errNoDatabase = command.Usage("--scale and --append are for a database: give a table's size with -n")

func (s *sampleCommand) sampleDatabase(ctx context.Context, c *console, open ebb.OpenOptions, single ebb.SampleOptions) error {
	o := ebb.DatabaseOptions{Seed: single.Seed, SaveModel: single.SaveModel, Job: single.Job}
	if s.Scale != nil {
		o.Scale = *s.Scale
	}
	switch {
	case s.Rows != 0:
		return command.Usage("a database has no one number of rows: give its size with --scale")
	case s.FirstRow != 0 || len(s.Given) > 0 || s.Time != 0 || s.Trace != "" || s.Detach || s.Stream != "" || s.Rate != 0 || s.Live:
		return command.Usage("--first-row, --given, --time, --trace, --detach, --stream, --rate and --live are for a single table, not for a database")
	case s.Observe != "" || s.Latents || s.conditionFlags != conditionFlags{}:
		return command.Usage("--observe, --condition, --particles and --latents are for a model of points, not for a database")
	case s.Scale != nil && !(o.Scale > 0):
		return command.Usage("--scale must be above 0")
	case s.Output == "" || s.Output == "-":
		return command.Usage("related tables need -o: a SQLite file, a PostgreSQL URL, a workbook, or a folder such as new/")
	}
	e, err := openEngine(ctx, c, s.NATSFlags, &s.RuntimeFlags)
	if err != nil {
		return err
	}
	defer e.close()
	m, err := e.Open(ctx, s.Model, open)
	if err != nil {
		return err
	}
	r, err := e.SampleDatabase(ctx, m, ebb.Destination{Name: s.Output, Format: formats.Format(s.Format), Append: s.Append}, o)
	if err == nil {
		c.note("wrote %d rows in %s to %s in %v", r.Rows, wording.Count(len(r.Tables), "table"), stores.Display(s.Output), r.Took.Round(10*time.Millisecond))
	}
	return err
}
