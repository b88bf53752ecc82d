package table

import "errors"

// The common failures, for [errors.Is]. The error that is returned says more.
var (
	// ErrAmbiguous says that a file can be read in two ways, and [ReadOptions] must choose.
	ErrAmbiguous = errors.New("the file is ambiguous")
	// ErrLimit says that there are too many cells, columns, levels or bytes.
	ErrLimit = errors.New("the table is over a limit")
	// ErrEmpty says that a file has no rows.
	ErrEmpty = errors.New("the table has no rows")
	// ErrUnknownFormat says that a name, an extension or a file's content is of no format that serves.
	ErrUnknownFormat = errors.New("the format is unknown")
	// ErrUnknownColumn says that a table lacks a column that was named.
	ErrUnknownColumn = errors.New("there is no such column")
)
