package infer

import (
	"strconv"

	"github.com/ebb-sampler/ebb/internal/lists"
	"github.com/ebb-sampler/ebb/internal/madeup"
	"github.com/ebb-sampler/ebb/pkg/table"
)

// ask sets the kind that the user names. A style asks for an identifier.
func (b *builder) ask(name table.Kind) (err error) {
	b.kind, err = table.ParseKind(string(name))
	if name.IsStyle() {
		b.kind, b.style = table.Identifier, madeup.Style(name)
	}
	return err
}

// identifierOfWords returns a column, whose levels are its words, as an identifier.
func (b *builder) identifierOfWords(c *table.Column) table.Column {
	distinct := len(c.Levels)
	if b.words.full() {
		distinct = b.rows
	}
	c.Look.Style = b.style
	return c.AsIdentifier(c.Levels, distinct)
}

// identifierOfNumbers returns a column of whole numbers as an identifier.
func (b *builder) identifierOfNumbers(c *table.Column) table.Column {
	const enough = 2000
	values := b.numbers().distinct
	sample := lists.Evenly(values, enough, func(v float64) string { return strconv.FormatInt(int64(v), 10) })
	c.Numeric = true
	return c.AsIdentifier(sample, len(values))
}
