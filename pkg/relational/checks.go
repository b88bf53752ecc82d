package relational

import (
	"slices"
	"strconv"

	"github.com/ebb-sampler/ebb/internal/lazy"
	"github.com/ebb-sampler/ebb/internal/lists"
	"github.com/ebb-sampler/ebb/pkg/database"
	"github.com/ebb-sampler/ebb/pkg/table"
)

type namedCheck struct {
	*database.Check
	text string
}

// parseChecks returns those of a table's checks that can be worked out.
func parseChecks(described *database.Table) (all []namedCheck) {
	for _, text := range described.Checks {
		if check, err := database.ParseCheck(described, text); err == nil {
			all = append(all, namedCheck{check, text})
		}
	}
	return all
}

// keeps reports whether a row keeps some checks.
func (r *rows) keeps(checks []namedCheck, schema *table.Schema, i int) bool {
	if len(checks) == 0 {
		return true
	}
	row := make([]float64, schema.Width())
	for j := range row {
		row[j] = r.cells[cell(j)][i]
	}
	return !slices.ContainsFunc(checks, func(c namedCheck) bool { return !c.Holds(schema, row) })
}

var literal = lazy.Regexp(`-?\b\d{1,15}(\.\d+)?\b`)

// guesses returns, in order, some numbers that may keep a table's checks: 0, those that the checks name, and their neighbours.
func guesses(described *database.Table) []float64 {
	all := []float64{0, 1}
	for _, check := range described.Checks {
		for _, text := range literal().FindAllString(check, -1) {
			v, _ := strconv.ParseFloat(text, 64) // the pattern matches only numbers
			all = append(all, v-1, v, v+1)
		}
	}
	return slices.Compact(lists.SortedFilled(all))
}

// allows reports whether a whole number keeps the checks that name only its column.
func (l *learner) allows(t, j int, v float64) bool {
	described := &l.Catalog.Tables[t]
	schema := &table.Schema{Columns: slices.Repeat([]table.Column{*whole}, len(described.Columns))}
	row := slices.Repeat([]float64{v}, len(described.Columns))
	return !slices.ContainsFunc(parseChecks(described), func(c namedCheck) bool { return isSubset(c.Columns(), []int{j}) && !c.Holds(schema, row) })
}

// firstAllowed returns the least serial number that a column's checks are found to allow, or 1.
func (l *learner) firstAllowed(t, j int) int64 {
	for _, v := range guesses(&l.Catalog.Tables[t]) {
		if first := int64(v); first > 0 && l.allows(t, j, float64(first)) {
			return first
		}
	}
	return 1
}
