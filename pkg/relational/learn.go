package relational

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/ebb-sampler/ebb/internal/advice"
	"github.com/ebb-sampler/ebb/internal/columns/privacy"
	"github.com/ebb-sampler/ebb/internal/lists"
	"github.com/ebb-sampler/ebb/internal/wording"
	"github.com/ebb-sampler/ebb/pkg/database"
	"github.com/ebb-sampler/ebb/pkg/model/tabular"
	"github.com/ebb-sampler/ebb/pkg/table"
)

// Options are those of [Prepare]. They name a column as TABLE.COLUMN, and a rule as TABLE: RULE.
// For one table whose subjects recur, they name no table.
type Options struct {
	MinSubjects int
	// Subjects are columns that say who a row is about, or tables of people.
	// Public are columns that are not personal, or tables to copy.
	Subjects, Public []string
	Rules, NoRules   []string
	// Times are columns by which the rows of one parent follow each other.
	Times []string
	// Note is told if real rows break a stated rule. It may be nil.
	Note func(string)
}

// A Draft is a model whose keys, rules and protection are known, and whose networks are not trained.
type Draft struct {
	*Model
	datasets map[*step]*privacy.Table
}

// A learner plans a model from real rows.
type learner struct {
	graph
	Options
	source   *database.Database
	datasets map[*step]*privacy.Table
}

func (o *Options) minSubjects() int { return cmp.Or(o.MinSubjects, privacy.DefaultMinSubjects) }

// Prepare finds how a database's tables are related, and what may be kept of them.
func Prepare(ctx context.Context, db *database.Database, o Options) (*Draft, error) {
	return prepare(ctx, &Model{Catalog: db.Catalog}, db, o)
}

func prepare(ctx context.Context, m *Model, db *database.Database, o Options) (*Draft, error) {
	l := &learner{graph: graph{Model: m}, Options: o, source: db, datasets: map[*step]*privacy.Table{}}
	for t, r := range db.Rows {
		m.Tables = append(m.Tables, &plan{Rows: r.Len, Owner: -1, Time: -1, Origins: make([]origin, len(db.Tables[t].Columns))})
		if err := tabular.CheckColumns(len(db.Tables[t].Columns)); err != nil {
			return nil, m.inTable(t, err)
		}
		l.describeLinks(t)
	}
	if err := cmp.Or(l.checkNames(), l.chooseCopies(), l.orderTables()); err != nil {
		return nil, err
	}
	for t := range m.Tables {
		l.tables = append(l.tables, l.realRows(t))
	}
	generated := m.generated()
	for _, t := range m.Order {
		if m.Tables[t].Copy != nil {
			l.chooseOwner(t)
		}
	}
	for _, t := range generated {
		l.chooseOwner(t)
		l.measureLinks(t)
		l.findOrigins(t)
		if err := l.makeUp(t); err != nil {
			return nil, m.inTable(t, err)
		}
		l.placeRows(t)
	}
	for _, t := range generated {
		l.findAggregates(t)
		if err := l.planSteps(ctx, t); err != nil {
			return nil, m.inTable(t, err)
		}
	}
	for _, t := range generated {
		for k, d := range m.Tables[t].Links {
			if d.Late && m.Tables[m.key(t, k).Parent].Rows > 0 {
				l.planLate(t, k)
			}
		}
	}
	if err := m.bind(); err != nil {
		return nil, err
	}
	return &Draft{m, l.datasets}, nil
}

// inTable names the table of an error, unless the user knows of only one.
func (m *Model) inTable(t int, err error) error {
	if m.Joined || err == nil {
		return err
	}
	return fmt.Errorf("table %q: %w", m.Catalog.Tables[t].Name, err)
}

// realRows returns the variables of a real table. The cell of an identifier is its class.
func (l *learner) realRows(t int) *rows {
	source, p := l.source.Rows[t], l.Tables[t]
	if p.Copy != nil {
		p.Parents = source.Parents
		r := copiedRows(p.copied, p.Parents)
		p.columns = r.columns
		return r
	}
	r := newRows(source.Len, map[variable]*table.Column{}, len(p.Links))
	if source.Len == 0 {
		return r
	}
	r.parents = source.Parents
	for j := range p.Origins {
		c, cells := &source.Frame.Schema.Columns[j], source.Frame.AppendColumn(nil, j)
		if !l.Joined {
			c = l.source.Column(t, j)
		}
		for i := 0; i < r.n && c.Kind == table.Identifier; i++ {
			if class, ok := source.Frame.Class(i, j); ok {
				cells[i] = float64(class)
			} else if !math.IsNaN(cells[i]) {
				cells[i] = float64(math.MaxInt32 + int64(i))
			}
		}
		r.set(cell(j), c, cells)
	}
	for _, c := range l.children(t) {
		counts := make([]float64, r.n)
		for _, parent := range l.source.Rows[c.table].Parents[c.link] {
			if parent >= 0 {
				counts[parent]++
			}
		}
		r.set(count(c), whole, counts)
	}
	return r
}

// columnsOf returns the columns of a table that some options name.
func (l *learner) columnsOf(t int, names []string) []string {
	var found []string
	for _, c := range l.Catalog.Tables[t].Columns {
		if slices.Contains(names, l.Catalog.Tables[t].Name+"."+c.Name) || l.Joined && slices.Contains(names, c.Name) {
			found = append(found, c.Name)
		}
	}
	return found
}

// rulesOf returns those of some stated or dropped rules that are for a table.
func (l *learner) rulesOf(t int, texts []string) []string {
	if l.Joined {
		return texts
	}
	var found []string
	for _, text := range texts {
		if rule, ok := strings.CutPrefix(text, l.Catalog.Tables[t].Name+":"); ok {
			found = append(found, strings.TrimSpace(rule))
		}
	}
	return found
}

// checkNames refuses an option that names nothing in the database.
func (l *learner) checkNames() error {
	var tables []string
	for _, t := range l.Catalog.Tables {
		tables = append(tables, t.Name)
	}
	inSome := func(of func(int, []string) []string, name string) bool {
		return slices.ContainsFunc(lists.UpTo[int32](len(tables)), func(t int32) bool { return len(of(int(t), []string{name})) > 0 })
	}
	for _, name := range slices.Concat(l.Subjects, l.Public, l.Times) {
		if !l.Joined && !slices.Contains(tables, name) && !inSome(l.columnsOf, name) {
			return advice.Mark(table.ErrUnknownColumn, fmt.Errorf("%q is neither a table nor TABLE.COLUMN: the tables are %s", wording.Clip(name), wording.ListSome(tables, 30)))
		}
	}
	for _, text := range slices.Concat(l.Rules, l.NoRules) {
		if !inSome(l.rulesOf, text) {
			return fmt.Errorf("the rule %q does not start with its table and a colon: the tables are %s", wording.Clip(text), wording.ListSome(tables, 30))
		}
	}
	return nil
}

// Train learns the networks of every step. Progress counts thousandths of a step.
func (d *Draft) Train(ctx context.Context, o tabular.Options) (*Model, error) {
	const scale = 1000
	progress, done, total := o.Progress, 0, 0
	for _, p := range d.Tables {
		total += scale * len(p.steps())
	}
	for _, t := range d.Order {
		for _, s := range d.Tables[t].steps() {
			if progress != nil {
				o.Progress = func(updates, all int) { progress(done+scale*updates/all, total) }
			}
			var err error
			s.model, err = tabular.Train(ctx, s.table, d.datasets[s], o)
			if err != nil {
				return nil, d.inTable(t, err)
			}
			delete(d.datasets, s)
			done += scale
		}
	}
	return d.Model, nil
}
