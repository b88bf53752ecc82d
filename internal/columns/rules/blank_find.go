package rules

import (
	"cmp"
	"math"
	"slices"

	"github.com/ebb-sampler/ebb/internal/portable"
)

// A blankGuess is a blank rule that the sample suggests.
type blankGuess struct {
	rule      *blank
	whole     bool   // whether it speaks of every class
	explained bitset // the rows that it speaks of
	evidence  float64
	broken    int
}

// findBlanks finds, for each column with blanks, the cell that decides them, or else a few that do so in part.
func (f *finder) findBlanks() {
	var parts []*partition
	var gappy []*partition
	for _, j := range f.usable {
		if slices.ContainsFunc(f.sample[j], isBlank) {
			p := f.partition(j)
			if p.sizes[p.blank()] > 0 { // blanks are kept, so what is withheld is a value
				p.known = f.rowsWhere(j, func(float64) bool { return true })
			}
			gappy = append(gappy, p)
		}
	}
	if len(gappy) == 0 {
		return
	}
	for _, j := range f.usable {
		p := f.partition(j)
		if p.sizes[p.blank()] > 0 && len(p.Values) > 0 {
			parts = append(parts, p.onlyBlanks())
		}
		if slices.Max(p.sizes) < p.known.shared(p.known) {
			parts = append(parts, p)
		}
	}
	candidates := float64(len(gappy)) * float64(len(parts))
	follows := newGraph(len(f.columns))
	// The last columns go first, so that columns that are blank together follow the first of them.
	for _, target := range slices.Backward(gappy) {
		var guesses []blankGuess
		for _, by := range inReach(parts, func(p *partition) int { return p.Column }, target.Column, f.reach) {
			if by.Column != target.Column && target.sizes[target.blank()] > 0 && !f.stopped() {
				guesses = f.guessBlank(guesses, by, target, candidates)
			}
		}
		f.keepBlanks(guesses, follows)
	}
}

// onlyBlanks returns the partition into blanks and values.
func (p *partition) onlyBlanks() *partition {
	blanks, filled := p.rows[p.blank()], slices.Clone(p.known)
	for k := range filled {
		filled[k] &^= blanks[k]
	}
	return &partition{
		classes: classes{Column: p.Column, column: p.column}, known: p.known,
		rows: []bitset{filled, blanks}, sizes: []int{filled.shared(filled), p.sizes[p.blank()]},
	}
}

// guessBlank appends the rule that one column's classes suggest for another's blanks, if any.
func (f *finder) guessBlank(guesses []blankGuess, by, target *partition, candidates float64) []blankGuess {
	blanks := target.rows[target.blank()]
	share := float64(target.sizes[target.blank()]) / float64(target.known.shared(target.known))
	var whole, part blank
	var sure []int
	var wholeEvidence, partEvidence float64
	wholeBroken, partBroken, isWhole := 0, 0, true
	for class, rows := range by.rows {
		c, chance := count{rows: rows.shared(target.known), broken: rows.shared(blanks)}, share
		wholeList, partList := &whole.Full, &part.Full
		if 2*c.broken > c.rows {
			c.broken, chance, wholeList, partList = c.rows-c.broken, 1-share, &whole.Empty, &part.Empty
		}
		if c.rate() > 2*mostBroken {
			isWhole = false
			continue
		}
		own := evidence(f.weight*float64(c.rows), c.rate(), chance)
		*wholeList, wholeEvidence, wholeBroken = append(*wholeList, class), wholeEvidence+own, wholeBroken+c.broken
		if c.rows > 0 {
			wholeEvidence -= portable.Log(2) // as either answer would have done
		}
		if c.rate() <= min(mostBroken, chance/20) && own >= needed(candidates*float64(by.count())) {
			*partList, sure = append(*partList, class), append(sure, class)
			partEvidence, partBroken = partEvidence+own, partBroken+c.broken
		}
	}
	rarer := min(share, 1-share) * float64(len(f.rows))
	if isWhole && wholeEvidence >= needed(candidates) && float64(wholeBroken) <= rarer/5 {
		whole.By, whole.Column = by.classes, target.Column
		return append(guesses, blankGuess{&whole, true, target.known, wholeEvidence, wholeBroken})
	}
	if len(sure) == 0 {
		return guesses
	}
	explained := newBitset(len(f.rows))
	for _, class := range sure {
		explained.addAll(by.rows[class])
	}
	part.By, part.Column = by.classes, target.Column
	return append(guesses, blankGuess{&part, false, explained, partEvidence, partBroken})
}

// keepBlanks keeps the best guesses for one column, for as long as each speaks of further rows.
func (f *finder) keepBlanks(guesses []blankGuess, follows *graph) {
	const most = 3
	rank := func(g blankGuess) float64 {
		if g.whole {
			return float64(g.broken)
		}
		return float64(len(f.rows)) + 1/g.evidence
	}
	slices.SortStableFunc(guesses, func(a, b blankGuess) int { return cmp.Compare(rank(a), rank(b)) })
	explained, taken := newBitset(len(f.rows)), 0
	for _, g := range guesses {
		by, column := g.rule.By.Column, g.rule.Column
		size := g.explained.shared(g.explained)
		if taken == most || 2*g.explained.shared(explained) > size || follows.reaches(column, by) {
			continue
		}
		e := &entry{Blank: g.rule}
		f.prepare(e)
		// That a cell is nearly always there, in some rows, is a tendency and no rule.
		if _, holds := f.verify(e); holds && (g.whole || len(g.rule.Empty) > 0 || !e.Near) {
			f.found, taken = append(f.found, f.exactSides(e)...), taken+1
			follows.add(by, column)
			explained.addAll(g.explained)
		}
	}
}

// exactSides returns the rules to keep for one that holds. A near rule lets new rows break
// either of its sides, so a side that no real row breaks becomes a rule of its own.
func (f *finder) exactSides(e *entry) []*entry {
	b := e.Blank
	if !e.Near || len(b.Empty) == 0 || len(b.Full) == 0 {
		return []*entry{e}
	}
	isExact := func(side *entry) bool {
		f.prepare(side)
		_, holds := f.verify(side)
		return holds && !side.Near
	}
	met := func(classes []int) []int {
		hasBlanks := slices.ContainsFunc(f.sample[b.By.Column], isBlank)
		return slices.DeleteFunc(slices.Clone(classes), func(class int) bool { return !hasBlanks && class == b.By.of(math.NaN()) })
	}
	// The other blanks are then answers that are missing, whose rate the model learns.
	if empty := (&entry{Blank: &blank{By: b.By, Column: b.Column, Empty: met(b.Empty)}}); isExact(empty) {
		return []*entry{empty}
	}
	if full := (&entry{Blank: &blank{By: b.By, Column: b.Column, Full: met(b.Full)}}); isExact(full) {
		return []*entry{full, e}
	}
	return []*entry{e}
}
