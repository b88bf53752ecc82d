// Package input makes a file, a pipe or standard input into something that a
// format can read more than once, gzipped or not.
package input

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/ebb-sampler/ebb/internal/advice"
	"github.com/ebb-sampler/ebb/pkg/table"
)

// MaxCells is the most cells that a file may hold.
const MaxCells = 1_000_000_000

// What any format may find wrong with a file.
var (
	ErrEmpty   = advice.Mark(table.ErrEmpty, errors.New("the file is empty"))
	ErrTooMany = advice.Mark(table.ErrLimit, fmt.Errorf("the file has more than the limit of %d cells", MaxCells))
)

// A File is an input that can be read more than once.
type File struct {
	Name    string // for messages
	file    io.ReaderAt
	Size    int64 // as stored
	Gzipped bool  // known once it has been read from

	remove  bool              // file is a temporary copy that still has a name
	current *io.SectionReader // under the latest reader
}

// FromBytes returns a file that is held in memory.
func FromBytes(name string, content []byte) *File {
	return &File{Name: name, file: bytes.NewReader(content), Size: int64(len(content))}
}

// Close releases the file.
func (f *File) Close() error {
	stored, ok := f.file.(*os.File)
	if !ok {
		return nil
	}
	err := stored.Close()
	if f.remove {
		return errors.Join(err, os.Remove(stored.Name()))
	}
	return err
}

// ReadAt reads the bytes as they are stored.
func (f *File) ReadAt(p []byte, offset int64) (int, error) { return f.file.ReadAt(p, offset) }

// Reader returns the content from its start, decompressed. It fails once ctx ends.
func (f *File) Reader(ctx context.Context) (io.Reader, error) {
	f.current = io.NewSectionReader(f.file, 0, f.Size)
	r := bufio.NewReaderSize(stoppable{ctx, f.current}, 64<<10)
	start, _ := r.Peek(2)
	if f.Gzipped = bytes.Equal(start, []byte{0x1f, 0x8b}); !f.Gzipped {
		return r, nil
	}
	unzipped, err := gzip.NewReader(r)
	return unzipped, Truncation(err)
}

// Truncation puts an early end of input in the user's terms.
func Truncation(err error) error {
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return errors.New("the file is truncated")
	}
	return err
}

// Magic returns the first bytes of the content.
func (f *File) Magic(ctx context.Context) ([]byte, error) {
	r, err := f.Reader(ctx)
	if err != nil {
		return nil, err
	}
	start, err := io.ReadAll(io.LimitReader(r, 8))
	return start, Truncation(err)
}

// ExpectRows returns how many rows to make room for, from the share of the file
// that those read so far took. Columns then grow two or three times, and end
// with little to spare.
func (f *File) ExpectRows(read int) int {
	least := read + read/4 + 16
	done, _ := f.current.Seek(0, io.SeekCurrent)
	if done == 0 {
		return least
	}
	return max(least, int(float64(read)*min(16, 1.03*float64(f.Size)/float64(done))))
}

// A stoppable reader fails once its context ends.
type stoppable struct {
	ctx context.Context
	r   io.Reader
}

func (s stoppable) Read(p []byte) (int, error) {
	if err := s.ctx.Err(); err != nil {
		return 0, err
	}
	return s.r.Read(p)
}
