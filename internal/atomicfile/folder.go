package atomicfile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// A Folder is filled beside its destination, and renamed into place by Commit.
type Folder struct {
	name    string // as the user gave it
	final   string
	partial *partial
}

// CreateFolder fails if the destination holds anything.
func CreateFolder(path string) (*Folder, error) {
	f := &Folder{name: path, final: filepath.Clean(path)}
	entries, err := os.ReadDir(f.final)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		err = nil
	case len(entries) > 0 || f.final == ".":
		err = errors.New("the folder is in use: name a new or empty one")
	}
	if err == nil {
		f.final, err = follow(f.final)
	}
	if err == nil {
		f.partial, err = newPartial(f.final, func(name string) error { return os.Mkdir(name, 0o777) })
	}
	if err != nil {
		return nil, explain(path, err)
	}
	return f, nil
}

// Create starts a file in the folder. Commit it before the folder.
func (f *Folder) Create(name string) (*File, error) {
	file, err := Create(filepath.Join(f.partial.name, name))
	if err != nil {
		return nil, explain(filepath.Join(f.name, name), err)
	}
	file.name = filepath.Join(f.name, name)
	return file, nil
}

// WriteFile adds one of many small files to the folder. It is not synced.
func (f *Folder) WriteFile(name string, data []byte) error {
	return explain(f.name, os.WriteFile(filepath.Join(f.partial.name, name), data, 0o666))
}

// Commit puts the folder in place.
func (f *Folder) Commit() error {
	if existing, err := os.Lstat(f.final); err == nil && existing.IsDir() {
		_ = os.Remove(f.final) // only if it is still empty; otherwise the renaming fails
	}
	return explain(f.name, f.partial.rename(f.final))
}

// Discard removes a folder that has not been committed.
func (f *Folder) Discard() { f.partial.remove() }
