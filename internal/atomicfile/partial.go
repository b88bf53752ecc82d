package atomicfile

import (
	"crypto/rand"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

// A partial is a hidden file or folder beside a destination. Its writer holds a
// lock on it, so one without a lock was left by a process that was killed.
type partial struct {
	name string // "" once it is in place
	lock *flock.Flock
}

var partialName = regexp.MustCompile(`^\.ebb-([0-9a-f]{8}-)?[A-Z2-7]{8}\.partial$`)

// hostPrefix starts the names of this machine's partials. Machines that share a
// folder may not share its locks.
func hostPrefix() string {
	host, _ := os.Hostname()
	return fmt.Sprintf(".ebb-%08x-", crc32.ChecksumIEEE([]byte(host)))
}

// newPartial has create make a partial, and removes the abandoned ones of its folder.
func newPartial(final string, create func(name string) error) (*partial, error) {
	dir := filepath.Dir(final)
	sweep(dir)
	name := filepath.Join(dir, hostPrefix()+rand.Text()[:8]+".partial")
	if err := create(name); err != nil {
		return nil, err
	}
	p := &partial{name, flock.New(name, flock.SetFlag(os.O_RDONLY))}
	if locksPartials {
		_, _ = p.lock.TryLock() // where this fails, so does a sweep's
	}
	return p, nil
}

// On Windows a lock would keep out the writer too. There a file that is open cannot be removed.
const locksPartials = runtime.GOOS != "windows"

func (p *partial) rename(final string) error {
	if err := os.Rename(p.name, final); err != nil {
		return err
	}
	p.name = ""
	return p.lock.Unlock()
}

func (p *partial) remove() {
	if p != nil && p.name != "" {
		_ = os.RemoveAll(p.name)
		_ = p.lock.Unlock()
	}
}

// sweep removes a folder's abandoned partials, as far as it may.
func sweep(dir string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if !partialName.MatchString(entry.Name()) {
			continue
		}
		info, err := entry.Info()
		if err != nil || time.Since(info.ModTime()) < quietFor(info) {
			continue
		}
		p := &partial{name: filepath.Join(dir, entry.Name())}
		p.lock = flock.New(p.name, flock.SetFlag(os.O_RDONLY))
		abandoned := !locksPartials
		if locksPartials {
			abandoned, _ = p.lock.TryLock()
		}
		if abandoned {
			p.remove()
		}
	}
}

// quietFor returns how long a partial with no lock must be unchanged to count as abandoned.
func quietFor(info fs.FileInfo) time.Duration {
	switch {
	case !strings.HasPrefix(info.Name(), hostPrefix()), info.IsDir() && !locksPartials:
		return 7 * 24 * time.Hour
	case info.IsDir() || info.Size() == 0:
		return time.Minute // its writer may be about to lock it
	}
	return 0
}

// follow returns the path that a chain of links ends in, whether or not anything is there.
func follow(path string) (string, error) {
	for range 40 {
		dir, base := filepath.Split(path)
		dir, err := filepath.EvalSymlinks(dir + ".")
		if err != nil {
			return "", err
		}
		target, err := os.Readlink(filepath.Join(dir, base))
		if err != nil { // it is no link
			return filepath.Join(dir, base), nil
		}
		path = strings.TrimRight(target, "/")
		if !filepath.IsAbs(target) {
			path = dir + string(filepath.Separator) + path
		}
	}
	return "", errors.New("too many links")
}
