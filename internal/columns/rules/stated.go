package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ebb-sampler/ebb/internal/advice"
	"github.com/ebb-sampler/ebb/pkg/table"
)

// addStated keeps the user's rules. They hold in every new row, whatever real rows do.
func (f *finder) addStated(texts []string, note func(string)) error {
	for _, text := range texts {
		e, err := parse(text, f.columns)
		if err != nil {
			return advice.Errorf("%s: %w", advice.Set("Rules", fmt.Sprintf("%.80q", text)), err)
		}
		if k := slices.IndexFunc(e.columns, func(j int) bool { return f.sample[j] == nil }); k >= 0 {
			return advice.Errorf("the rule %s names column %q, whose rules %s drops", e.rule.sentence(), f.columns[e.columns[k]].Name, advice.Field("NoRules"))
		}
		computes := e.Formula != nil && e.Formula.Fit.isEquality()
		if computes {
			f.chooseRounding(e, len(f.rows))
			f.settleZero(e)
		}
		c, _ := f.verify(e)
		e.Near, e.Broken = false, 0
		if c.broken > 0 && note != nil {
			note(fmt.Sprintf("%d of %d real rows break the rule %s; no new row will", c.broken, c.rows, e.rule.sentence()))
		}
		if computes && f.mayDecide(e.columns) {
			f.addDecider(e)
		} else {
			f.found = append(f.found, e)
		}
	}
	return nil
}

// namesColumn reports whether any of some texts is a column's name.
func namesColumn(texts []string, c *table.Column) bool {
	return slices.Contains(texts, c.Name) || slices.Contains(texts, spellName(c.Name))
}

// drop takes out the rules that some texts state. Those that name a column have had their effect.
func (f *finder) drop(texts []string) error {
	for _, text := range texts {
		if slices.ContainsFunc(f.columns, func(c table.Column) bool { return namesColumn([]string{text}, &c) }) {
			continue
		}
		k := slices.IndexFunc(f.found, func(e *entry) bool { return e.isMeantBy(text, f.columns) })
		if k < 0 {
			return advice.Errorf("%s is neither a rule of the table nor a column", advice.Set("NoRules", fmt.Sprintf("%.80q", text)))
		}
		if last := f.found[k].columns[len(f.found[k].columns)-1]; f.decided[last] == f.found[k] {
			f.decided[last] = nil
		}
		f.found = slices.Delete(f.found, k, k+1)
	}
	return nil
}

// isMeantBy reports whether a text is the rule's sentence, with or without what follows a
// comma, or an order or formula of the same columns.
func (e *entry) isMeantBy(text string, columns []table.Column) bool {
	squeeze := func(s string) string { return strings.Join(strings.Fields(s), "") }
	if strings.HasPrefix(squeeze(e.sentenceWithRate())+",", squeeze(text)+",") {
		return true
	}
	meant, err := parse(text, columns)
	return err == nil && (meant.Order != nil && e.Order != nil || meant.Formula != nil && e.Formula != nil) &&
		slices.Equal(distinct(meant.columns), distinct(e.columns))
}
