package madeup

import (
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/ebb-sampler/ebb/internal/lexicon"
)

// minShared is the number of different real values that must share whatever a
// look keeps of them.
const minShared = 5

// A column is what a look is picked from.
type column struct {
	header   string   // as [lexicon.Words] gives it
	values   []string // different, and not empty
	distinct int      // values in the whole column
	numeric  bool     // it is stored as whole numbers
}

func newColumn(r Real) *column {
	const enough = 500
	c := &column{header: lexicon.Words(r.Name), distinct: max(r.Distinct, len(r.Values)), numeric: r.Numeric}
	n := min(enough, len(r.Values))
	for k := range n {
		v := strings.Join(strings.FieldsFunc(r.Values[k*len(r.Values)/n], isGap), " ")
		if v != "" {
			c.values = append(c.values, strings.ToValidUTF8(v, "?"))
		}
	}
	slices.Sort(c.values)
	c.values = slices.Compact(c.values)
	return c
}

func isGap(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }

func count(values []string, test func(string) bool) int {
	n := 0
	for _, v := range values {
		if test(v) {
			n++
		}
	}
	return n
}

func nearlyAll(values []string, test func(string) bool) bool {
	return 10*count(values, test) >= 9*len(values)
}

// most reports whether a test holds for most values.
func (c *column) most(test func(string) bool) bool { return 2*count(c.values, test) > len(c.values) }

// shares is most for a fact that a look will keep.
func (c *column) shares(test func(string) bool) bool {
	return c.most(test) && count(c.values, test) >= minShared
}

func (c *column) isUpper() bool {
	return c.shares(func(v string) bool { return v == strings.ToUpper(v) && v != strings.ToLower(v) })
}

// largestGroup returns the commonest feature of values, and the values that have it.
// It returns nothing if they are too few. The empty string is no feature.
func largestGroup(values []string, feature func(string) string) (shared string, group []string) {
	groups := map[string][]string{}
	for _, v := range values {
		f := feature(v)
		groups[f] = append(groups[f], v)
	}
	for _, f := range slices.Sorted(maps.Keys(groups)) {
		if f != "" && len(groups[f]) >= max(minShared, len(group)+1) {
			shared, group = f, groups[f]
		}
	}
	return shared, group
}

// commonest returns the commonest feature of the values, or "" if too few share one.
func (c *column) commonest(feature func(string) string) string {
	shared, _ := largestGroup(c.values, feature)
	return shared
}

// usual returns the feature that nearly all values share, or "".
func usual(values []string, feature func(string) string) string {
	shared, _ := largestGroup(values, feature)
	if !nearlyAll(values, func(v string) bool { return feature(v) == shared }) {
		return ""
	}
	return shared
}
