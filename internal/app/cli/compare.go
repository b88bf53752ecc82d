package cli

import (
	"cmp"
	"context"
	"path/filepath"

	"github.com/ebb-sampler/ebb"
	"github.com/ebb-sampler/ebb/internal/app/command"
	"github.com/ebb-sampler/ebb/pkg/database/stores"
	"github.com/ebb-sampler/ebb/pkg/report"
)

type compareCommand struct {
	A string `arg:"" help:"The reference: a table, a database, an .npy file of points, or a mixture to draw from exactly."`
	B string `arg:"" help:"The rows or the database to judge."`
	reportFlags
	MaxPoints count  `group:"Effort" placeholder:"N" help:"Find W₂ exactly up to this many rows of each, and subsample beyond. The default is 10,000, or 2,000 in a database."`
	Seed      uint64 `group:"Effort" placeholder:"N" help:"Picks subsamples and draws. The default is 0."`

	P          int    `name:"p" group:"Transport" default:"2" placeholder:"1" help:"With 1, also measure W₁, and write the plan and potentials of W₁."`
	Plan       string `group:"Transport" placeholder:"FILE" help:"Write the optimal plan: which rows of A move onto which of B."`
	Potentials string `group:"Transport" placeholder:"FILE" help:"Write each row's Kantorovich potential."`

	Check     bool     `group:"Checks" help:"Fail if the verdict is bad, or if the rows are too few to judge."`
	MaxW2     *float64 `name:"max-w2" group:"Checks" placeholder:"X" help:"Fail if W₂ is above X."`
	MaxRatio  *float64 `group:"Checks" placeholder:"X" help:"Fail if W₂, at the floor's sizes, is above X times the floor, or the rows have collapsed X-fold."`
	MaxShape  *float64 `group:"Checks" placeholder:"PERCENT" help:"Fail if the shape error is above this."`
	MaxTrend  *float64 `group:"Checks" placeholder:"PERCENT" help:"Fail if the trend error is above this."`
	MaxCopies *float64 `group:"Checks" placeholder:"SHARE" help:"Fail if more than this share of B's rows, from 0 to 1, copy a row of A, or nearly do."`

	Key    []string `group:"Databases" sep:"none" placeholder:"CHILD.COLUMN=PARENT.COLUMN" help:"A foreign key, in place of what A declares or Ebb infers. Nothing after = removes one. May be repeated."`
	Public []string `group:"Databases" sep:"none" placeholder:"TABLE" help:"A table whose copy is no leak. May be repeated."`
	dataFlags
}

func (*compareCommand) Help() string {
	return `Examples:

  ebb compare orders.csv rows.csv --html report.html
  ebb compare orders.csv rows.csv --check
  ebb compare shop.sqlite staging.sqlite --check
  ebb compare ring8 points.npy --max-ratio 3 --json
  ebb compare before.csv after.csv --points --p 1 --plan moves.csv`
}

func (m *compareCommand) Run(ctx context.Context, c *console) error {
	limits := ebb.Limits{Verdict: m.Check, MaxW2: m.MaxW2, MaxRatio: m.MaxRatio, MaxShape: m.MaxShape, MaxTrend: m.MaxTrend, MaxCopies: m.MaxCopies}
	read, err := m.options()
	if err := cmp.Or(err, limits.Validate()); err != nil {
		return err
	}
	page, err := m.createPage(m.A, m.B)
	if err != nil {
		return err
	}
	defer discardPage(page)
	a, b := ebb.Input{Path: m.A, Read: read, Keys: m.Key}, ebb.Input{Path: m.B, Read: read}
	o := ebb.CompareOptions{MaxPoints: m.MaxPoints.int(), Seed: m.Seed, P: m.P, Plan: m.Plan+m.Potentials != ""}
	plan, potentials := ebb.To(m.Plan), ebb.To(m.Potentials)
	defer plan.Discard()
	defer potentials.Discard()
	if m.Plan != "" && filepath.Clean(m.Plan) == filepath.Clean(m.Potentials) {
		return command.Usage("--plan and --potentials each need a file of their own")
	}
	if err := cmp.Or(o.Validate(), openIfNamed(plan, m.A, m.B, m.HTML), openIfNamed(potentials, m.A, m.B, m.HTML)); err != nil {
		return err
	}
	if ebb.IsDatabase(m.A, read) || ebb.IsDatabase(m.B, read) {
		a.Read.Public = m.Public
		r, err := c.newEngine().CompareDatabases(ctx, a, b, o)
		if err != nil {
			return err
		}
		printed := m.present(ctx, c, page, r, report.Databases(r.Comparison, stores.Display(m.A), stores.Display(m.B)))
		return cmp.Or(r.Check(limits), printed)
	}
	if len(m.Key)+len(m.Public) > 0 {
		return command.Usage("--key and --public are for comparing databases")
	}
	r, err := c.newEngine().Compare(ctx, a, b, o)
	if err != nil {
		return err
	}
	if m.Plan != "" {
		err = r.WritePlan(ctx, plan)
	}
	if m.Potentials != "" && err == nil {
		err = r.WritePotentials(ctx, potentials)
	}
	if err != nil {
		return err
	}
	printed := m.present(ctx, c, page, r, report.Comparison(r.Assessment, m.A, m.B))
	return cmp.Or(r.Check(limits), printed) // a check fails whether or not anyone reads the report
}

func openIfNamed(out *ebb.Output, others ...string) error {
	if out.Path == "" {
		return nil
	}
	return out.Open(others...)
}
