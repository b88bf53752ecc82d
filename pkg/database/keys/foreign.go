package keys

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ebb-sampler/ebb/pkg/database"
	"github.com/ebb-sampler/ebb/pkg/table"
)

// A hint is what the names say for a link.
type hint int

const (
	noHint  hint = iota
	byRole       // seller_id, of users
	akin         // cust_id, of customers
	inPart       // billing_address_id, of addresses
	inWhole      // address_id, of addresses
)

// A link is a column that may refer to another.
type link struct {
	child, parent *column
	hint          hint
	fit
}

func (s *sheet) findForeignKeys(all []*sheet) {
	var found []*link
	for _, c := range s.columns {
		if c.refers() {
			continue
		}
		if l := c.bestLink(all); l != nil {
			found = append(found, l)
		}
	}
	slices.SortStableFunc(found, func(a, b *link) int { return cmp.Or(int(b.parent.claim-a.parent.claim), int(b.hint-a.hint)) })
	var kept []*link
	for _, l := range found {
		if !slices.ContainsFunc(kept, l.repeats) {
			kept = append(kept, l)
		}
	}
	slices.SortFunc(kept, func(a, b *link) int { return a.child.place - b.child.place })
	for _, l := range kept {
		l.parent.of.addKey(l.parent)
		s.ForeignKeys = append(s.ForeignKeys, database.ForeignKey{
			Columns: []int{l.child.place}, Parent: l.parent.of.place, ParentColumns: []int{l.parent.place}, Inferred: true,
		})
	}
}

func (c *column) bestLink(all []*sheet) (best *link) {
	var tied *link // with the best, where nothing but numbers speaks for either
	for _, s := range all {
		for _, p := range s.columns {
			if p == c || !p.unique() && p != s.own || c.unique() && s != c.of && !p.isSeniorTo(c) {
				continue
			}
			l := &link{child: c, parent: p}
			switch l.hint = l.findHint(); {
			case !l.holds():
			case best != nil && best.hint == noHint && l.hint == noHint && p.isRun() && slices.Equal(p.numbers, best.parent.numbers):
				tied = best
			case best == nil || l.beats(best):
				best = l
			}
		}
	}
	if best == tied {
		return nil
	}
	return best
}

// isSeniorTo settles which of two unique columns is the parent.
func (c *column) isSeniorTo(other *column) bool {
	if other.claim == certain && !other.name.endsWith(c.of.name.stem) && len(other.name.stem) > 0 {
		return false
	}
	return cmp.Or(len(c.distinct)-len(other.distinct), int(c.claim-other.claim), other.of.place-c.of.place) > 0 || c.claim > other.claim && other.name.endsWith(c.of.name.stem)
}

func (l *link) beats(other *link) bool {
	return cmp.Or(int(l.hint-other.hint), int(l.parent.claim-other.parent.claim), cmp.Compare(l.covered, other.covered),
		cmp.Compare(other.chance, l.chance), len(l.parent.distinct)-len(other.parent.distinct)) > 0
}

func (l *link) findHint() hint {
	c, p, parent := l.child.name, l.parent.name, l.parent.of
	sameName := len(p.stem) > 0 && slices.Equal(c.stem, p.stem) && c.keyed() == p.keyed()
	if l.parent != parent.own { // it takes the names of both the table and the column, as in customer_email
		tail := len(c.stem) - len(p.stem)
		if tail > 0 && slices.Equal(c.stem[tail:], p.stem) && (name{stem: c.stem[:tail]}).endsWith(parent.name.stem) && c.keyed() == p.keyed() ||
			sameName && l.parent.claim > noClaim && l.child.numbers == nil && parent != l.child.of {
			return inPart
		}
		return noHint
	}
	stem := c.stem
	if n := len(stem); n > 1 && (strings.Trim(stem[n-1], "0123456789") == "" || stem[n-1] == "via" || stem[n-1] == "from") {
		stem = stem[:n-1]
	}
	c.stem = stem
	switch {
	case len(stem) == 0:
		return noHint
	case parent == l.child.of && above().MatchString(c.words):
		return akin
	case sameThing(stem, parent.name.stem), sameName,
		sameThing(slices.Concat([]string{strings.TrimSuffix(l.child.of.name.last(), "s")}, stem), parent.name.stem): // status_id, of order_statuses
		return inWhole
	case c.endsWith(parent.name.stem), p.key && c.key && len(p.stem) > 0 && c.endsWith(p.stem):
		return inPart
	case len(p.stem) > 0 && (name{stem: stem[:len(stem)-1]}).endsWith(parent.name.stem) && c.last() == p.last(): // country_name
		return inPart
	case isShortFor(c.last(), parent.name.last()) && (c.keyed() || len(stem) < len(l.child.name.stem) || isPlural(c.last(), parent.name.last())):
		return akin
	case c.hasRoleFor(parent.name):
		return byRole
	}
	return noHint
}

// holds reports whether the values bear out what the names suggest.
func (l *link) holds() bool {
	c, p := l.child, l.parent
	switch {
	case c.Kind == table.Date && !c.name.key, l.hint == noHint && p.claim == noClaim, c.of == p.of && c.unique() && c.filled == c.of.rows.Len:
		return false
	case !l.measure():
		return false
	case c.of == p.of && !l.isTree():
		return false
	case l.hint >= inPart && (c.name.key || p.numbers == nil && p.claim >= likely) && l.covered >= 0.5:
		return true
	case l.covered < 0.95:
		return false
	case p.numbers == nil: // texts do not agree by chance
		return l.hint > noHint || p == p.of.own && p.claim >= likely && len(c.distinct) >= 3 || c.isIssued() && p.isIssued()
	case c.name.words == p.name.words && l.hint > noHint:
		return l.reach >= 1.0/3
	}
	return l.numbersHold()
}

// numbersHold is holds for whole numbers that lie among the parent's.
func (l *link) numbersHold() bool {
	c, p := l.child, l.parent
	counts := !c.name.keyed() && strings.HasSuffix(c.name.last(), "s") && c.name.last() == p.of.name.last() // as "orders" does
	switch {
	case c.name.measures() && l.hint < inWhole || counts:
		return false
	case c.of == p.of && l.hint == akin, l.hint == byRole && c.name.last() == "by":
		return true
	case l.hint > noHint && c.name.key, l.hint == byRole, l.hint == akin:
		return l.reach >= 1.0/3
	case l.hint == inWhole && c.of != p.of:
		return l.reach >= 1.0/3 && l.even
	case l.scattered():
		return true
	case c.of == p.of:
		return len(c.distinct) >= 20 && l.reach >= 0.1 && l.looksBack()
	case c.unique() && c.isRun() || p.claim < likely:
		return false
	case l.hint > noHint:
		return l.chance <= 0.2 && l.even && len(c.distinct) >= 10
	case c.name.key:
		return l.chance <= 0.05 && l.even
	}
	return l.chance <= 0.02 && l.even && !isLimit(p.numbers[len(p.numbers)-1])
}

// isLimit reports whether measures often end at a number.
func isLimit(n int64) bool {
	round := func(n int64) bool { return n%50 == 0 || n <= 120 && n%10 == 0 }
	return round(n) || round(n+1) || slices.Contains([]int64{52, 53, 255, 256, 359, 360, 365, 366}, n)
}

// repeats reports whether l only copies a cell of the row that another link names.
func (l *link) repeats(other *link) bool {
	if l.parent.of != other.parent.of || l.parent == other.parent {
		return false
	}
	rowOf, _ := other.parent.of.rows.Index([]int{other.parent.place})
	same := 0
	for i, hash := range l.child.hashes {
		if row, ok := rowOf[other.child.hashes[i]]; ok && hash != 0 && l.parent.hashes[row] == hash {
			same++
		}
	}
	return 2*same > l.child.filled
}
