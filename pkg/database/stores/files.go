package stores

import (
	"context"
	"os"
	"path/filepath"

	"github.com/ebb-sampler/ebb/internal/advice"
	"github.com/ebb-sampler/ebb/pkg/database"
	"github.com/ebb-sampler/ebb/pkg/database/files"
)

func createFolder(_ context.Context, name string, c *database.Catalog, o WriteOptions) (database.Sink, error) {
	if err := checkFiles(name, o); err != nil {
		return nil, err
	}
	return files.CreateFolder(name, c, o.Format)
}

func createWorkbook(_ context.Context, name string, c *database.Catalog, o WriteOptions) (database.Sink, error) {
	if err := checkFiles(name, o); err != nil {
		return nil, err
	}
	return files.CreateWorkbook(name, c, o.Sources)
}

// checkFiles refuses to append, and to write to a source or into one that is a folder.
func checkFiles(name string, o WriteOptions) error {
	if o.Append {
		return advice.Errorf("%s is for SQLite and PostgreSQL: name a new folder or workbook", advice.Field("Append"))
	}
	for _, source := range o.Sources {
		if isSame(source, name) || isSame(source, filepath.Dir(filepath.Clean(name))) {
			return advice.Mark(database.ErrIsSource, advice.Errorf("that would change the source, %s: write somewhere else", source))
		}
	}
	return nil
}

func isSame(a, b string) bool {
	first, err := os.Stat(a)
	second, otherErr := os.Stat(b)
	return err == nil && otherErr == nil && os.SameFile(first, second)
}

// ReadFiles is [Read] for files that are named one by one, or are in memory.
func ReadFiles(ctx context.Context, all []files.File, o ReadOptions) (*database.Database, error) {
	d, err := files.Read(ctx, all, o.Tables)
	if err != nil {
		return nil, err
	}
	return relate(d, o)
}
