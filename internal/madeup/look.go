// Package madeup makes up the values of identifiers.
package madeup

// A Style is a sort of made-up value.
type Style string

// A Look describes an identifier's values.
type Look struct {
	Style Style  `json:"style,omitempty"`
	Shape string `json:"shape,omitempty"`
}

// Describe picks the look of a column from its name and a sample of its distinct
// values, of which there are about distinct in all.
func Describe(name string, sample []string, distinct int) Look { return Look{} }
