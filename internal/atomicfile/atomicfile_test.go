package atomicfile

import (
	"os"
	"path/filepath"
	"testing"
)

func TestAFileIsWholeOrAsItWas(t *testing.T) {
	dir := t.TempDir()
	target, link := filepath.Join(dir, "target"), filepath.Join(dir, "link")
	if err := os.WriteFile(target, []byte("old"), 0o600); err != nil {
		t.Fatal(err)
	}
	if err := os.Symlink(target, link); err != nil {
		t.Skip(err)
	}
	for _, want := range []string{"old", "new"} {
		file, err := Create(link)
		if err != nil {
			t.Fatal(err)
		}
		if _, err = file.Write([]byte("new")); err == nil && want == "new" {
			err = file.Commit()
		}
		file.Discard()
		got, _ := os.ReadFile(target)
		entries, _ := os.ReadDir(dir)
		info, _ := os.Stat(target)
		if err != nil || string(got) != want || len(entries) != 2 || info.Mode().Perm() != 0o600 {
			t.Errorf("holds %q with mode %v among %d entries, error %v; want %q", got, info.Mode(), len(entries), err, want)
		}
	}
}
