// Package codec maps the user's columns to a model's coordinates and back.
package codec

// A Codec maps one model's rows to the user's columns.
type Codec struct{}
