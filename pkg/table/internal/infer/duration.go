package infer

import (
	"slices"
	"strings"

	"github.com/ebb-sampler/ebb/internal/lazy"
	"github.com/ebb-sampler/ebb/internal/lexicon"
	"github.com/ebb-sampler/ebb/internal/wording"
	"github.com/ebb-sampler/ebb/pkg/table"
	"github.com/ebb-sampler/ebb/pkg/table/internal/duration"
)

// durationSpellings returns the ways in which a cell is a duration.
func durationSpellings(cell string) []spelling {
	cell, _ = plainDigits(cell)
	if len(cell) > 60 || isDigits(cell) || !strings.ContainsAny(cell, "0123456789") {
		return nil
	}
	var fit []spelling
	for _, layout := range duration.Layouts {
		if _, _, ok := layout.Read(cell); ok {
			fit = append(fit, spelling{duration: layout})
		}
	}
	return fit
}

var (
	durationName = lazy.Regexp(`(^| )(duration|elapsed|length|runtime|lap|pace|spent|worked)( |$)`)
	hoursName    = lazy.Regexp(`(^| )(hours?|hrs?|h|hh? mm)( |$)`)
	twoCounts    = lazy.Regexp(`\pN[^\pN.,][^\pN]*\pN|^-?P.*T`)
)

// isCompound reports whether a cell has more than one count, or is in the form of ISO 8601.
// A count and a letter alone, as in 100m or 30s, may be anything.
func isCompound(cell string) bool { return twoCounts().MatchString(cell) }

// suggestDurations returns the layouts that a column's first value allows. Whether
// 47:12 starts with hours or minutes is settled by the other schema, or else by the name.
func (b *builder) suggestDurations(cell string) []spelling {
	hours := hoursName().MatchString(lexicon.Words(b.name))
	if like := duration.Find(b.layout); like != nil && b.layout != "" {
		hours = like.Unit() > 1
	}
	return slices.DeleteFunc(durationSpellings(cell), func(s spelling) bool {
		twoParts := strings.Count(cell, ":") == 1
		return twoParts && hours != (s.duration.Unit() > 1)
	})
}

// describeDurations completes a column of durations from its cells.
func (b *builder) describeDurations(c *table.Column) {
	layout := b.spellings[0].duration
	c.Kind, c.Layout, c.Decimals = table.Duration, layout.Text, b.most
	if c.Decimals == 0 {
		c.Tick = commonTick(c, &b.cells.Vector, b.rows)
	}
	if strings.EqualFold(layout.Text, duration.MinutesSeconds) && c.Decimals == 0 && b.layout == "" {
		wording.Note(b.o.Note, "column %q is read as minutes and seconds; for hours and minutes, put \"hours\" in its name", b.name)
	}
}
