package table

import (
	"fmt"
	"io"
)

// ReadOptions settle what a file leaves open. With the zero value everything is
// inferred, and what is ambiguous is an error. Errors name the flags of the ebb
// command that set these fields.
type ReadOptions struct {
	Points bool            // read a numeric table as a cloud of points
	Types  map[string]Kind // by column name or position
	Drop   []string        // by column name or position
	// Like gives a column that Types does not name the kind of its namesake in
	// another schema, so that two files are read alike. A name that differs
	// only in case becomes that of the other schema.
	Like *Schema

	Header    *bool    // whether the first row holds names
	Skip      int      // lines above the table
	Delimiter rune     // between cells
	Decimal   rune     // '.' or ','
	DateOrder string   // "dmy" or "mdy", for dates such as 01/02/2024
	Encoding  string   // a WHATWG label; UTF-8 if empty. A byte-order mark overrides it.
	Blanks    []string // more spellings of a blank
	NotBlanks []string // usual spellings of a blank that are values here

	Stdin io.Reader    // what the path "-" reads; os.Stdin if nil
	Note  func(string) // is told what was left out or renamed; may be nil

	notes []string // held back until the file has been read
}

func (o *ReadOptions) note(format string, args ...any) {
	o.notes = append(o.notes, fmt.Sprintf(format, args...))
}
