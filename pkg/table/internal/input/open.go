package input

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/ebb-sampler/ebb/internal/advice"
	"github.com/ebb-sampler/ebb/internal/wording"
	"github.com/ebb-sampler/ebb/pkg/table"
)

// Open opens a path, or stdin for "-", which is [os.Stdin] if nil. It returns
// when ctx ends, even from a pipe that stays silent. One read of such a pipe is
// then left waiting, and tidies up when it returns.
func Open(ctx context.Context, path string, stdin io.Reader) (*File, error) {
	type result struct {
		file *File
		err  error
	}
	done := make(chan result)
	go func() {
		file, err := open(ctx, path, stdin)
		select {
		case done <- result{file, err}:
		case <-ctx.Done():
			if err == nil {
				_ = file.Close() // nobody is left to tell
			}
		}
	}()
	select {
	case r := <-done:
		return r.file, r.err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func open(ctx context.Context, path string, stdin io.Reader) (*File, error) {
	if path == "-" {
		if stdin == nil {
			stdin = os.Stdin
		}
		return spool("standard input", stoppable{ctx, stdin})
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, wording.InFile(path, err)
	}
	info, err := file.Stat()
	if err == nil && info.Mode().IsRegular() {
		return &File{Name: path, file: file, Size: info.Size()}, nil
	}
	defer file.Close()
	if err == nil && info.IsDir() {
		return nil, fmt.Errorf("%s is a folder, not a file", path)
	}
	return spool(path, stoppable{ctx, file})
}

// spool copies a stream to a temporary file, which has no name where the system
// allows that, so that no way of ending the process leaves the rows behind.
func spool(name string, stream io.Reader) (*File, error) {
	const limit = 16 << 30
	file, err := os.CreateTemp("", "ebb-input-")
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	s := &File{Name: name, file: file, remove: os.Remove(file.Name()) != nil}
	if s.Size, err = io.Copy(file, io.LimitReader(stream, limit+1)); err == nil && s.Size > limit {
		err = advice.Mark(table.ErrLimit, errors.New("the stream is longer than the limit of 16 GiB"))
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", name, err), s.Close())
	}
	return s, nil
}
