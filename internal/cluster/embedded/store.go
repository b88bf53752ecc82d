package embedded

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/ebb-sampler/ebb/internal/wait"
)

const (
	// roomToMend is the free space that is worth a restart: a message of the largest size.
	roomToMend = maxPayload
	// mendEvery is how often a broken store is tried.
	mendEvery = time.Second
)

// lockStore keeps other servers out of a folder. The lock ends with the process.
func lockStore(dir string) (*flock.Flock, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	lock := flock.New(filepath.Join(dir, "lock"))
	locked, err := lock.TryLock()
	if err == nil && !locked {
		err = errors.New("another server is using it: stop that, or give this one another folder")
	}
	if err != nil {
		return nil, fmt.Errorf("the store %s: %w", dir, err)
	}
	return lock, nil
}

// mendStore restarts the server after a failed write, once the disk takes writes
// again. Nothing less revives the stream that failed. Until then the server stays
// up, so that clients can learn what is wrong.
func (s *Server) mendStore(ctx context.Context) {
	for {
		select {
		case <-s.failed:
		case <-ctx.Done():
			return
		}
		s.options.Log.Warn("a write to the store failed; it will be opened again once its disk has space", "store", s.options.StoreDir)
		for mended := false; !mended; {
			if wait.Sleep(ctx, mendEvery) != nil {
				return
			}
			mended = hasRoom(s.options.StoreDir) && s.restart()
		}
	}
}

func (s *Server) restart() bool {
	s.stop()
	select {
	case <-s.failed: // the old server's
	default:
	}
	if err := s.start(); err != nil {
		s.options.Log.Error("could not open the store again", "error", err)
		return false
	}
	s.options.Log.Info("opened the store again")
	return true
}

// hasRoom writes a file to find out, as that also heeds quotas.
func hasRoom(dir string) bool {
	probe, err := os.Create(filepath.Join(dir, "probe"))
	if err != nil {
		return false
	}
	_, err = io.CopyN(probe, rand.Reader, roomToMend) // a disk that compresses cannot shrink these
	return errors.Join(err, probe.Sync(), probe.Close(), os.Remove(probe.Name())) == nil
}
