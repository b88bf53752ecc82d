package parquet

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ebb-sampler/ebb/internal/advice"
	"github.com/ebb-sampler/ebb/pkg/table"
	"github.com/ebb-sampler/ebb/pkg/table/internal/infer"
)

// OpenFolder returns the rows of the Parquet files under a folder, in the order of their
// names. A folder within it that is named key=value gives its rows a column. Names that
// start with a dot or an underscore are left out, as Spark and pyarrow keep notes there.
func OpenFolder(ctx context.Context, folder string, o *table.ReadOptions) (table.Source, error) {
	p := &sheet{}
	err := fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || name == ".":
			return err
		case entry.Name() == "_delta_log":
			return errors.New("the folder is a Delta table, whose parts include deleted rows: export the table as Parquet")
		case isHidden(entry) && entry.IsDir():
			return fs.SkipDir
		case isHidden(entry) || entry.IsDir():
			return ctx.Err()
		}
		if err := p.addFile(folder, name); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		return ctx.Err()
	})
	if err != nil {
		return nil, err
	}
	if len(p.parts) == 0 {
		return nil, advice.Mark(table.ErrEmpty, errors.New("the folder has no Parquet file"))
	}
	return infer.New(p, o), nil
}

func isHidden(entry fs.DirEntry) bool {
	name := entry.Name()
	return name[0] == '.' || name[0] == '_' && !strings.Contains(name, "=")
}

func (p *sheet) addFile(folder, name string) error {
	file := closedFile(filepath.Join(folder, name))
	info, err := os.Stat(string(file))
	if err != nil {
		return err
	}
	magic := make([]byte, min(8, info.Size()))
	if info.Mode().IsRegular() {
		if _, err := file.ReadAt(magic, 0); err != nil {
			return err
		}
	}
	if !detect(magic) {
		return advice.Mark(table.ErrUnknownFormat, errors.New("it is not Parquet, and a folder is read as the parts of one Parquet table: name a file"))
	}
	next, err := newPart(file, info.Size())
	if err != nil {
		return err
	}
	next.name = name
	for level := range strings.SplitSeq(path.Dir(name), "/") {
		if key, value, ok := strings.Cut(level, "="); ok && !slices.Contains(next.heading().Names, unescape(key)) {
			next.keys, next.values = append(next.keys, unescape(key)), append(next.values, unescape(value))
		}
	}
	return p.add(next)
}

func unescape(text string) string {
	if text == "__HIVE_DEFAULT_PARTITION__" {
		return ""
	}
	if plain, err := url.PathUnescape(text); err == nil {
		return plain
	}
	return text
}

// A closedFile is a path that is open only while it is read, as a folder may have
// more parts than a process may have files.
type closedFile string

func (c closedFile) ReadAt(p []byte, offset int64) (int, error) {
	file, err := os.Open(string(c))
	if err != nil {
		return 0, err
	}
	defer file.Close()
	return file.ReadAt(p, offset)
}
