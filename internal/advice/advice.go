// Package advice lets an error or a note name the option that would help,
// without knowing how the user sets it. A Go program reads the name of a field,
// as in DateOrder=dmy. A command respells it, as in --date-order dmy.
package advice

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// An Option is a field of some options, perhaps with a value to give it.
type Option struct {
	Field string
	Key   *string // of an entry, if the field is a map
	Value string  // as it is shown; empty if only the field is meant
}

// Field names an option.
func Field(name string) Option { return Option{Field: name} }

// Set names an option and a value for it. The caller quotes a user's text.
func Set(field string, value any) Option { return Option{Field: field, Value: fmt.Sprint(value)} }

// Entry names one entry of an option that is a map.
func Entry(field, key string, value any) Option {
	return Option{Field: field, Key: &key, Value: fmt.Sprint(value)}
}

// String spells the option for a Go program.
func (o Option) String() string {
	switch {
	case o.Key != nil:
		return fmt.Sprintf("%s[%q]=%s", o.Field, *o.Key, o.Value)
	case o.Value != "":
		return o.Field + "=" + o.Value
	}
	return o.Field
}

var wordStart = regexp.MustCompile(`([a-z])([A-Z])`)

// Words returns the words of the field in lower case, with a separator between them.
func (o Option) Words(separator string) string {
	return strings.ToLower(wordStart.ReplaceAllString(o.Field, "${1}"+separator+"${2}"))
}

// A Spelling says how some front end writes an option.
type Spelling func(Option) string

// A Text is a message whose options can still be respelled.
type Text struct {
	format string
	args   []any
}

// Sprintf is [fmt.Sprintf] for a note. Options among args take the verb %s.
func Sprintf(format string, args ...any) Text { return Text{format, args} }

// String spells the options for a Go program.
func (t Text) String() string { return t.spell(Option.String) }

func (t Text) spell(spelling Spelling) string {
	return fmt.Errorf(t.format, Respell(spelling, t.args)...).Error()
}

type failure struct {
	text Text
	err  error // the same, spelled for Go, with its causes
}

// Errorf is [fmt.Errorf] for an error that names options. They take the verb %s.
func Errorf(format string, args ...any) error {
	return &failure{Text{format, args}, fmt.Errorf(format, args...)}
}

func (f *failure) Error() string { return f.err.Error() }
func (f *failure) Unwrap() error { return f.err }

type restated struct {
	error
	change func(Option) Option
}

// Restate returns an error whose options are changed, for a caller whose own options are set in another way.
func Restate(err error, change func(Option) Option) error { return &restated{err, change} }

func (r *restated) Error() string { return Message(Option.String, r) }
func (r *restated) Unwrap() error { return r.error }

// Respell returns arguments for a format, with every option in them respelled:
// alone, in a [Text], or in an error however deeply it is wrapped.
func Respell(spelling Spelling, args []any) []any {
	args = slices.Clone(args)
	for i, arg := range args {
		switch arg := arg.(type) {
		case Option:
			args[i] = spelling(arg)
		case Text:
			args[i] = arg.spell(spelling)
		case error:
			args[i] = respelled(Message(spelling, arg))
		}
	}
	return args
}

// respelled is an error, so that it suits the verb %w.
type respelled string

func (r respelled) Error() string { return string(r) }

// Message returns the text of an error with its options respelled.
func Message(spelling Spelling, err error) string {
	var causes []error
	switch err := err.(type) { //nolint:errorlint // this walks the tree itself
	case *restated:
		return Message(func(o Option) string { return spelling(err.change(o)) }, err.error)
	case *failure:
		return err.text.spell(spelling)
	case interface{ Unwrap() error }:
		causes = []error{err.Unwrap()}
	case interface{ Unwrap() []error }:
		causes = err.Unwrap()
	}
	text := err.Error()
	for _, cause := range causes {
		if cause != nil {
			text = strings.Replace(text, cause.Error(), Message(spelling, cause), 1)
		}
	}
	return text
}
