package wording

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestJoin(t *testing.T) {
	for words, want := range map[string]string{"": "", "a": "a", "a b": "a or b", "a b c": "a, b or c", "a b c d": "a, b or 2 more"} {
		if got := Join(strings.Fields(words), "or", 3); got != want {
			t.Errorf("%q gives %q, not %q", words, got, want)
		}
	}
}

func TestInFileNamesItOnce(t *testing.T) {
	name := filepath.Join(t.TempDir(), "absent")
	_, err := os.Open(name)
	if err = InFile(name, err); !errors.Is(err, fs.ErrNotExist) || strings.Count(err.Error(), name) != 1 {
		t.Error(err)
	}
}
