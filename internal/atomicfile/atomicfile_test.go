package atomicfile

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/ebb-sampler/ebb/internal/must"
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
		if _, err = file.Writer(t.Context()).Write([]byte("new")); err == nil && want == "new" {
			err = file.Commit(t.Context())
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

func TestADanglingLinkIsWrittenThrough(t *testing.T) {
	t.Chdir(t.TempDir())
	must.Get(0, os.Mkdir("sub", 0o700))
	for link, target := range map[string]string{"first": "sub/second", "sub/second": "../file", "pictures": "sub/folder", "loop": "loop"} {
		if err := os.Symlink(target, link); err != nil {
			t.Skip(err)
		}
	}
	must.Get(0, must.Get(Create("first")).Commit(t.Context()))
	must.Get(0, must.Get(CreateFolder("pictures/")).Commit())
	if !must.Get(os.Lstat("file")).Mode().IsRegular() || !must.Get(os.Lstat("sub/folder")).IsDir() {
		t.Error("the links' targets were not made")
	}
	must.Get(os.Readlink("first"))
	must.Get(os.Readlink("pictures"))
	if _, err := Create("loop"); err == nil {
		t.Error("a loop of links was accepted")
	}
}

func TestOnlyAbandonedPartialsAreSwept(t *testing.T) {
	t.Chdir(t.TempDir())
	live := must.Get(Create("live"))
	defer live.Discard()
	must.Get(live.Writer(t.Context()).Write([]byte("rows")))
	const day = 24 * time.Hour
	cases := []struct {
		name, text string
		age        time.Duration
		stays      bool
	}{
		{hostPrefix() + "AAAAAAAA.partial", "rows", 0, false},
		{hostPrefix() + "BBBBBBBB.partial", "", 0, true},
		{hostPrefix() + "CCCCCCCC.partial", "", time.Hour, false},
		{".ebb-00000000-DDDDDDDD.partial", "rows", day, true},
		{".ebb-EEEEEEEE.partial", "rows", 8 * day, false},
		{".ebb-notes.partial", "rows", 8 * day, true},
	}
	for _, c := range cases {
		must.Get(0, os.WriteFile(c.name, []byte(c.text), 0o600))
		must.Get(0, os.Chtimes(c.name, time.Time{}, time.Now().Add(-c.age)))
	}
	must.Get(Create("other")).Discard()
	for _, c := range cases {
		if _, err := os.Stat(c.name); (err == nil) != c.stays {
			t.Errorf("%+v: error %v", c, err)
		}
	}
	if err := live.Commit(t.Context()); err != nil {
		t.Errorf("the partial of a live writer: %v", err)
	}
}
