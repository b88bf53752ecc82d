// Package atomicfile writes files that are whole or absent.
package atomicfile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// A File is written beside its destination, and renamed into place by Commit.
// A destination that is a device or a pipe is written to directly, and one that
// standard output or standard error is open on is written to through that.
type File struct {
	file     *os.File
	name     string // as the user gave it
	final    string // where it is renamed to, or "" if it is in place
	borrowed bool   // it is a standard stream, and stays open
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
	f := &File{name: path, final: path}
	existing, err := os.Stat(path)
	if err == nil {
		// /dev/stdout leads to the file behind a shell's >>, which must not be replaced.
		for _, stream := range []*os.File{os.Stdout, os.Stderr} {
			if open, err := stream.Stat(); err == nil && open.Mode().IsRegular() && os.SameFile(open, existing) {
				return &File{file: stream, name: path, borrowed: true}, nil
			}
		}
		// Opening it refuses a folder, and a file that its owner has protected.
		if f.file, err = os.OpenFile(path, os.O_WRONLY, 0); err != nil || !existing.Mode().IsRegular() {
			f.final = ""
			return f, f.explain(err)
		}
		_ = f.file.Close()
		f.final, err = filepath.EvalSymlinks(path)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, f.explain(err)
	}
	temporary := beside(f.final)
	if f.file, err = os.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666); err == nil && existing != nil {
		_ = f.file.Chmod(existing.Mode().Perm()) // some file systems have no modes
	}
	return f, f.explain(err)
}

func (f *File) Write(p []byte) (int, error) {
	n, err := f.file.Write(p)
	return n, f.explain(err)
}

// Commit puts the file in place.
func (f *File) Commit() error {
	if f.final != "" { // or a power cut could leave the name without the bytes
		if err := f.file.Sync(); err != nil && !errors.Is(err, errors.ErrUnsupported) {
			return f.explain(err)
		}
	}
	err := f.close()
	if err == nil && f.final != "" {
		if err = os.Rename(f.file.Name(), f.final); err == nil {
			f.final = ""
		}
	}
	return f.explain(err)
}

// Discard removes a file that has not been committed.
func (f *File) Discard() {
	_ = f.close()
	if f.final != "" {
		_ = os.Remove(f.file.Name())
	}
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
