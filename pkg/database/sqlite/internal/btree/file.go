// Package btree fills the empty tables and indexes of a SQLite file from sorted rows.
//
// It writes each page once, full and in order, which is ten times as fast as INSERT. The layout
// is that of "Database File Format", https://www.sqlite.org/fileformat2.html, sections 1.6 and 2.1.
// The file must have pages of [PageSize], no auto-vacuum, and no connection open.
package btree

import (
	"bufio"
	"encoding/binary"
	"errors"
	"io"
	"os"
)

// PageSize is the number of bytes in a page.
const PageSize = 4096

// lockPage holds the bytes that SQLite locks, and is never used.
const lockPage = 1<<30/PageSize + 1

// A File appends pages to a database.
type File struct {
	file  *os.File
	tail  *bufio.Writer
	pages uint32
	err   error // the first
}

// Open opens a database whose trees are to be filled.
func Open(path string) (*File, error) {
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return nil, err
	}
	size, err := file.Seek(0, io.SeekEnd)
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return &File{file: file, tail: bufio.NewWriterSize(file, 1<<20), pages: uint32(size / PageSize)}, nil
}

// Err returns the first error in writing.
func (f *File) Err() error { return f.err }

func (f *File) note(_ int, err error) {
	if f.err == nil {
		f.err = err
	}
}

// after returns the number of the page that is written after one.
func after(page uint32) uint32 {
	if page+1 == lockPage {
		return page + 2
	}
	return page + 1
}

// append writes a page, and returns its number.
func (f *File) append(page *[PageSize]byte) uint32 {
	const mostPages = 1<<32 - 2
	if f.pages >= mostPages {
		f.note(0, errors.New("the database is too large for SQLite"))
	}
	if f.pages+1 == lockPage {
		f.note(f.tail.Write(make([]byte, PageSize)))
	}
	f.note(f.tail.Write(page[:]))
	f.pages = after(f.pages)
	return f.pages
}

// overflow writes the end of a payload as a chain of pages, and returns the first.
func (f *File) overflow(rest []byte) (first uint32) {
	first = after(f.pages)
	for len(rest) > 0 {
		var page [PageSize]byte
		if rest = rest[copy(page[4:], rest):]; len(rest) > 0 {
			binary.BigEndian.PutUint32(page[:], after(after(f.pages)))
		}
		f.append(&page)
	}
	return first
}

// Close puts the number of pages in the file's header. Every tree must have been finished.
func (f *File) Close() error {
	const pagesAt = 28
	f.note(0, f.tail.Flush())
	f.note(f.file.WriteAt(binary.BigEndian.AppendUint32(nil, f.pages), pagesAt))
	f.note(0, f.file.Close())
	return f.err
}
