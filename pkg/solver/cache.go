package solver

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"

	"github.com/ebb-sampler/ebb/internal/raw"
	"github.com/ebb-sampler/ebb/pkg/diffusion"
)

// A Cache keeps fitted grids in a folder. It only saves time: an entry that is
// missing, damaged or cannot be written is fitted again, to the same levels.
type Cache struct {
	Dir string // "" keeps nothing
}

// cacheVersion is that of an entry's format and of the fit itself.
const cacheVersion = 4

// UserCache returns the cache in $EBB_CACHE, or else in the user's cache folder.
func UserCache() Cache {
	if dir, set := os.LookupEnv("EBB_CACHE"); set {
		return Cache{dir}
	}
	dir, err := os.UserCacheDir()
	if err != nil {
		return Cache{}
	}
	return Cache{filepath.Join(dir, "ebb", "grids")}
}

// Fit is [Fit] for the denoiser that model identifies, as by a hash of its file
// and options. Nothing is kept for the model "".
func (c Cache) Fit(ctx context.Context, model string, r Request, info diffusion.Info, d diffusion.Denoiser, given []float32) (Request, error) {
	s, err := newSetup(r, info)
	if err != nil {
		return Request{}, err
	}
	if _, err := s.plan(); err != nil {
		return Request{}, err
	}
	r = s.Request
	r.Verdict = Verdict{Clipped: s.clipped()}
	f := newFitter(s, d, given)
	if f == nil {
		return r, nil
	}
	// A fit that is not refined, nor checked on a dear model, is too quick to be worth a file.
	keep := c.Dir != "" && model != "" && (f.usualSize().rounds > 0 || f.inDoubt() && info.Cost > cheapCost)
	key := digest(cacheVersion, Numerics, model, r, s.lean, s.forTails, s.stepsAsked, info, raw.Bytes(f.given))
	path := filepath.Join(c.Dir, key+".json")
	var e entry
	if !keep || !e.read(path, key) {
		if e.Fit, err = f.fit(ctx); err != nil {
			return Request{}, fmt.Errorf("fitting the grid: %w", err)
		}
		if keep {
			_ = e.write(path, key)
		}
	}
	r.Steps, r.Verdict.Coarse, r.Verdict.Enough = len(e.Fit.Sigmas)-1, e.Fit.Verdict.Coarse, e.Fit.Verdict.Enough
	if s.grid.name == auto.name {
		r.Sigmas, r.Leans = scaled(e.Fit.Sigmas, s.unit), e.Fit.Leans
	}
	return r, r.Validate()
}

type entry struct {
	Fit fit
	Sum string // of the key and the fit
}

func digest(values ...any) string {
	text, _ := json.Marshal(values) // they are checked, so finite
	sum := sha256.Sum256(text)
	return hex.EncodeToString(sum[:])
}

// read reports whether the file holds a whole entry for the key.
func (e *entry) read(path, key string) bool {
	text, err := os.ReadFile(path)
	return err == nil && json.Unmarshal(text, e) == nil && e.Sum == digest(key, e.Fit)
}

// write need not be atomic: a torn entry fails its sum.
func (e *entry) write(path, key string) error {
	e.Sum = digest(key, e.Fit)
	text, err := json.Marshal(e)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return os.WriteFile(path, text, 0o600)
}
