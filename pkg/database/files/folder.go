package files

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ebb-sampler/ebb/internal/atomicfile"
	"github.com/ebb-sampler/ebb/internal/lazy"
	"github.com/ebb-sampler/ebb/internal/wording"
	"github.com/ebb-sampler/ebb/pkg/database"
	"github.com/ebb-sampler/ebb/pkg/table"
	"github.com/ebb-sampler/ebb/pkg/table/formats"
	"github.com/ebb-sampler/ebb/pkg/table/parquet"
)

var (
	// serial matches what tells the parts of one table apart.
	serial = lazy.Regexp(`[\da-f]{8,}(-[\da-f]{4,})*|\d+`)
	prose  = lazy.Regexp(`(?i)^(readme|licen[cs]e|copying|changelog|changes|notice|notes?|requirements)\.txt$`)
)

// IsFolder reports whether a path is a folder of tables, and not of the Parquet parts of one table.
func IsFolder(path string) bool {
	entries, _, err := list(path)
	if err != nil || len(entries) == 0 || slices.ContainsFunc(entries, func(name string) bool { return strings.Contains(name, "=") }) {
		return false
	}
	if slices.ContainsFunc(entries, func(name string) bool { return !isParquet(filepath.Join(path, name)) }) {
		return true
	}
	first := serial().ReplaceAllString(entries[0], "")
	if !slices.ContainsFunc(entries, func(name string) bool { return serial().ReplaceAllString(name, "") != first }) {
		return false // numbered parts, even if their columns differ
	}
	_, err = parquet.OpenFolder(context.Background(), path, &table.ReadOptions{})
	return err != nil
}

func isParquet(path string) bool {
	format, _ := formats.FormatOf(path) // a part may have no extension
	return format == formats.Parquet || format == ""
}

// list returns the names of a folder's tables, and of the other things that are not hidden.
func list(folder string) (tables, others []string, err error) {
	entries, err := os.ReadDir(folder)
	for _, entry := range entries {
		name := entry.Name()
		format, unknown := formats.FormatOf(name)
		info, statErr := os.Stat(filepath.Join(folder, name)) // of what a link points to
		switch {
		case name == "_delta_log":
			return nil, nil, errors.New("the folder is a Delta table")
		case name[0] == '.', strings.HasPrefix(name, "~$"), name[0] == '_' && unknown != nil:
		case statErr != nil:
			return nil, nil, statErr
		case info.IsDir() && hasParquet(filepath.Join(folder, name)),
			info.Mode().IsRegular() && unknown == nil && format != formats.NPY && !prose().MatchString(name):
			tables = append(tables, name)
		default:
			others = append(others, name)
		}
	}
	return tables, others, err
}

func hasParquet(folder string) (found bool) {
	_ = filepath.WalkDir(folder+string(filepath.Separator), func(path string, _ os.DirEntry, _ error) error { // what cannot be read has none
		if format, _ := formats.FormatOf(path); format == formats.Parquet {
			found = true
			return filepath.SkipAll
		}
		return nil
	})
	return found
}

// ReadFolder returns a table for each file in a folder, for each sheet of a workbook
// that has several, and for each folder of Parquet parts.
func ReadFolder(ctx context.Context, folder string, o table.ReadOptions) (*database.Database, error) {
	names, others, err := list(folder)
	if err != nil {
		return nil, err
	}
	if len(others) > 0 {
		wording.Note(o.Note, "%s: left out what is not named as a table is: %s", folder, wording.ListSome(others, 5))
	}
	var all []File
	for _, name := range names {
		if path := filepath.Join(folder, name); IsWorkbook(path) {
			sheets, err := sheetsOf(ctx, path)
			if err != nil {
				return nil, err
			}
			all = append(all, sheets...)
		} else {
			all = append(all, File{Table: tableName(name), Path: path})
		}
	}
	return Read(ctx, all, o)
}

// TakesFolder reports whether a destination is a folder: it is one already, or its name ends in a slash or has no extension.
func TakesFolder(path string) bool {
	if info, err := os.Stat(path); err == nil {
		return info.IsDir()
	}
	return path != "" && path != "-" && !strings.Contains(path, "://") && filepath.Ext(path) == ""
}

// CreateFolder returns a sink that writes a file for each table, as CSV if no format is given. The
// folder must be new or empty, and appears only when it is whole.
func CreateFolder(path string, c *database.Catalog, format formats.Format) (database.Sink, error) {
	format, err := parseFormat(format)
	if err != nil {
		return nil, err
	}
	folder, err := atomicfile.CreateFolder(path)
	if err != nil {
		return nil, err
	}
	names := distinct(c, longestFile, fileName)
	var open []*atomicfile.File
	s := &sink{catalog: c}
	s.open = func(ctx context.Context, t int, schema *table.Schema) (table.Sink, error) {
		file, err := folder.Create(names[t] + "." + string(format))
		if err != nil {
			return nil, err
		}
		open = append(open, file)
		return formats.NewSink(file.Writer(ctx), format, schema, -1)
	}
	s.commit = func(ctx context.Context) error {
		for _, file := range open {
			if err := file.Commit(ctx); err != nil {
				return err
			}
		}
		return folder.Commit()
	}
	s.discard = func() {
		for _, file := range open {
			file.Discard()
		}
		folder.Discard()
	}
	return s, nil
}
