package infer

// review looks at a column that has been read from top to bottom. Where the cells
// as a whole speak for another reading, it takes that up and marks the column stale.
func (b *builder) review() {
	switch {
	case b.stale, b.o.Points:
	case b.words != nil:
		b.reviewWords()
	case !b.started && b.spelled && b.declared.Nulls && b.stored == StoredText: // what seemed blanks are its words
		b.started, b.stale = true, true
	case !b.started:
	case b.spellings[0].guessed && !b.showsDates(), isDigits(b.spellings[0].layout) && b.values == 0 && b.kind == "":
		b.giveUp(func(s spelling) bool { return isDigits(s.layout) })
	case b.spellings[0].layout != "":
		b.chooseCentury()
	case b.spellings[0].duration != nil && b.kind == "" && !b.compound:
		b.giveUp(func(s spelling) bool { return s.duration != nil })
	case b.holdsDecimalCodes():
		b.readAsCodes()
	}
}

// reviewWords gives a second chance, once, to cells that no one spelling could read.
func (b *builder) reviewWords() {
	if b.reviewed || b.kind != "" && !b.wantsDates() {
		return
	}
	b.reviewed = true
	var values []word
	for _, w := range b.words.all {
		if !b.isBlank(w.text, isBlankNumber) && !isZeroDate(w.text) {
			values = append(values, w)
		}
	}
	if len(values) == 0 {
		return
	}
	if b.spellings = b.mixedDates(values); b.spellings == nil && b.kind == "" {
		b.spellings = b.asQuantities(values)
	}
	b.stale = len(b.spellings) > 0
}
