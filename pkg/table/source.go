package table

import (
	"context"
	"fmt"
	"io"
)

// A Source gives the rows of a file or of some other store.
type Source interface {
	// Read returns all the rows. It stops with the context's error when that ends.
	Read(ctx context.Context) (*Frame, error)
}

// ReadOptions settle what a source leaves open. With the zero value everything is
// inferred, and what is ambiguous is an error. It is an [ErrAmbiguous], and
// names the field that settles it.
type ReadOptions struct {
	Points bool            // read a numeric table as a cloud of points
	Holes  bool            // let points have NaN, or blanks
	Types  map[string]Kind // by column name or position
	Drop   []string        // by column name or position
	Public []string        // columns never to take for identifiers, by name or position
	// Like gives a column that Types does not name the kind of its namesake in
	// another schema, so that two files are read alike. A name that differs
	// only in case becomes that of the other schema.
	Like *Schema

	Sheet     string   // of a workbook, by name; other formats refuse it, unless Like is set
	Header    *bool    // whether the first row holds names
	Skip      int      // lines above the table
	Delimiter rune     // between cells
	Decimal   rune     // '.' or ','
	DateOrder string   // "dmy" or "mdy", for dates such as 01/02/2024
	Encoding  string   // a WHATWG label; UTF-8 if empty. A byte-order mark overrides it.
	Blanks    []string // more spellings of a blank
	NotBlanks []string // usual spellings of a blank that are values here

	// Exact, if not nil, is filled in by a source with rows and columns, in one more pass.
	Exact *Exact

	// Content, if not nil, is read in place of the file, whose path then only names it.
	Content io.Reader

	Stdin io.Reader    // what the path "-" reads; os.Stdin if nil
	Note  func(string) // is told what was left out or renamed; may be nil
	// Advise, if set, takes over the notes that name an option, so that a front end can respell it.
	Advise func(fmt.Stringer)
}

// Tell passes on a note that names an option.
func (o *ReadOptions) Tell(note fmt.Stringer) {
	if o.Advise != nil {
		o.Advise(note)
	} else if o.Note != nil {
		o.Note(note.String())
	}
}
