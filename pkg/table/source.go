package table

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
)

// A source is a file that can be read more than once.
type source struct {
	name    string
	file    *os.File
	size    int64
	gzipped bool
	remove  bool              // file is a temporary copy that still has a name
	current *io.SectionReader // under the latest reader
}

func openSource(path string, stdin io.Reader) (*source, error) {
	if path == "-" {
		if stdin == nil {
			stdin = os.Stdin
		}
		return spool("standard input", stdin)
	}
	file, err := os.Open(path)
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, fmt.Errorf("%s: %w", path, failure.Err)
	}
	info, err := file.Stat()
	if err == nil && info.Mode().IsRegular() {
		return &source{name: path, file: file, size: info.Size()}, nil
	}
	defer file.Close()
	if err == nil && info.IsDir() {
		return nil, fmt.Errorf("%s is a folder, not a file", path)
	}
	return spool(path, file)
}

// spool copies a stream to a temporary file, which has no name where the system
// allows that, so that no way of ending the process leaves the rows behind.
func spool(name string, stream io.Reader) (*source, error) {
	const limit = 16 << 30
	file, err := os.CreateTemp("", "ebb-input-")
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	s := &source{name: name, file: file, remove: os.Remove(file.Name()) != nil}
	if s.size, err = io.Copy(file, io.LimitReader(stream, limit+1)); err == nil && s.size > limit {
		err = errors.New("the stream is longer than the limit of 16 GiB")
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", name, err), s.close())
	}
	return s, nil
}

func (s *source) close() error {
	err := s.file.Close()
	if s.remove {
		return errors.Join(err, os.Remove(s.file.Name()))
	}
	return err
}

// reader returns the content from its start, decompressed.
func (s *source) reader() (io.Reader, error) {
	s.current = io.NewSectionReader(s.file, 0, s.size)
	r := bufio.NewReaderSize(s.current, 64<<10)
	start, _ := r.Peek(2)
	if s.gzipped = bytes.Equal(start, []byte{0x1f, 0x8b}); !s.gzipped {
		return r, nil
	}
	unzipped, err := gzip.NewReader(r)
	return unzipped, truncation(err)
}

// truncation puts an early end of input in the user's terms.
func truncation(err error) error {
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return errors.New("the file is truncated")
	}
	return err
}

// magic returns the first bytes of the content.
func (s *source) magic() ([]byte, error) {
	r, err := s.reader()
	if err != nil {
		return nil, err
	}
	start, err := io.ReadAll(io.LimitReader(r, 8))
	return start, truncation(err)
}

// expectRows returns how many rows to make room for, from the share of the file
// that those read so far took. Columns then grow two or three times, and end
// with little to spare.
func (s *source) expectRows(read int) int {
	least := read + read/4 + 16
	done, _ := s.current.Seek(0, io.SeekCurrent)
	if done == 0 {
		return least
	}
	return max(least, int(float64(read)*min(16, 1.03*float64(s.size)/float64(done))))
}
