// Package atomicfile writes files that are whole or absent.
package atomicfile

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"syscall"

	"github.com/ebb-sampler/ebb/internal/wait"
)

// A File is written beside its destination, and renamed into place by Commit.
// A destination that is a device or a pipe is written to directly, and one that
// standard output or standard error is open on is written to through that.
type File struct {
	file     *os.File // nil for a named pipe that is not open yet
	pipe     bool     // it is a named pipe, which can keep a writer waiting for ever
	partial  *partial // nil if it is written in place
	name     string   // as the user gave it
	final    string   // where it is renamed to
	borrowed bool     // it is a standard stream, and stays open
}

// ErrInput says that a destination is also one of the work's inputs.
var ErrInput = errors.New("is an input too, and would be lost: write to another file")

// Spare returns an [ErrInput] if writing to path would replace one of the inputs.
func Spare(path string, inputs ...string) error {
	if existing, err := os.Stat(path); err == nil && existing.Mode().IsRegular() {
		for _, input := range inputs {
			if other, err := os.Stat(input); err == nil && os.SameFile(existing, other) {
				return fmt.Errorf("%s %w", path, ErrInput)
			}
		}
	}
	return nil
}

// Create fails now if the file could not be committed later, or is one of the inputs.
func Create(path string, inputs ...string) (*File, error) {
	if err := Spare(path, inputs...); err != nil {
		return nil, err
	}
	f := &File{name: path}
	existing, err := os.Stat(path)
	if err == nil {
		// /dev/stdout leads to the file behind a shell's >>, which must not be replaced.
		for _, stream := range []*os.File{os.Stdout, os.Stderr} {
			if open, err := stream.Stat(); err == nil && open.Mode().IsRegular() && os.SameFile(open, existing) {
				return &File{file: stream, name: path, borrowed: true}, nil
			}
		}
		if existing.Mode().Type() == fs.ModeNamedPipe { // opening it waits for its reader
			return &File{name: path, pipe: true}, nil
		}
		// Opening it refuses a folder, and a file that its owner has protected.
		f.file, err = os.OpenFile(path, os.O_WRONLY, 0)
		if err != nil || !existing.Mode().IsRegular() {
			return f, f.explain(err)
		}
		_ = f.file.Close()
	} else if !errors.Is(err, fs.ErrNotExist) {
		return nil, f.explain(err)
	}
	f.final, err = follow(path)
	if err == nil {
		f.partial, err = newPartial(f.final, func(name string) (err error) {
			f.file, err = os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
			return err
		})
	}
	if err != nil {
		return nil, f.explain(err)
	}
	if existing != nil {
		_ = f.file.Chmod(existing.Mode().Perm()) // some file systems have no modes
	}
	return f, nil
}

// Partial returns the name of the file until it is committed, for a library that
// opens files itself. It is empty if the destination is written to directly.
func (f *File) Partial() string {
	if f.partial == nil {
		return ""
	}
	return f.partial.name
}

// Writer returns where the file's bytes go. A write that waits for the reader
// of a named pipe returns when ctx ends.
func (f *File) Writer(ctx context.Context) io.Writer { return writer{ctx, f} }

type writer struct {
	ctx context.Context
	f   *File
}

func (w writer) Write(p []byte) (n int, err error) {
	if !w.f.pipe {
		n, err = w.f.file.Write(p)
		return n, w.f.explain(err)
	}
	err = w.f.openPipe(w.ctx)
	if err == nil {
		n, err = wait.Call(w.ctx, func() (int, error) { return w.f.file.Write(p) })
	}
	return n, w.f.explain(err)
}

func (f *File) openPipe(ctx context.Context) (err error) {
	if f.pipe && f.file == nil {
		f.file, err = wait.Call(ctx, func() (*os.File, error) { return os.OpenFile(f.name, os.O_WRONLY, 0) })
	}
	return err
}

// Commit puts the file in place.
func (f *File) Commit(ctx context.Context) error {
	if err := f.openPipe(ctx); err != nil { // its reader waits for an end, even of nothing
		return f.explain(err)
	}
	if f.partial != nil { // or a power cut could leave the name without the bytes
		if err := f.file.Sync(); err != nil && !errors.Is(err, errors.ErrUnsupported) {
			return f.explain(err)
		}
	}
	err := f.close()
	if err == nil && f.partial != nil {
		err = f.partial.rename(f.final)
	}
	return f.explain(err)
}

// Discard removes a file that has not been committed.
func (f *File) Discard() {
	if f.pipe && f.file == nil { // a reader that is waiting gets its end
		f.file, _ = os.OpenFile(f.name, os.O_WRONLY|syscall.O_NONBLOCK, 0)
	}
	_ = f.close()
	f.partial.remove()
}

func (f *File) close() error {
	if f.borrowed {
		return nil
	}
	return f.file.Close()
}

func (f *File) explain(err error) error { return explain(f.name, err) }

// explain names the destination in an error, and not the temporary file.
func explain(name string, err error) error {
	if err == nil {
		return nil
	}
	if cause := errors.Unwrap(err); cause != nil {
		err = cause
	}
	return fmt.Errorf("cannot write %s: %w", name, err)
}
