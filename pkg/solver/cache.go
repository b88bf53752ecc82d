package solver

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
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
const cacheVersion = 1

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
	f := newFitter(s, d, given)
	if f == nil {
		return r, nil
	}
	// A fit that is not refined is too quick to be worth a file.
	keep := c.Dir != "" && model != "" && f.refinementRows() > 0
	key := digest(cacheVersion, Numerics, model, r, info, raw.Bytes(f.given))
	path := filepath.Join(c.Dir, key+".json")
	if keep {
		if r.Sigmas = readEntry(path, key); r.Sigmas != nil {
			return r, nil
		}
	}
	sigmas, err := f.fit(ctx)
	if err != nil {
		return Request{}, err
	}
	r.Sigmas = scaled(sigmas, s.unit)
	if keep {
		_ = writeEntry(path, entry{r.Sigmas, digest(key, r.Sigmas)})
	}
	return r, r.Validate()
}

type entry struct {
	Sigmas []float64 `json:"sigmas"`
	Sum    string    `json:"sum"` // of the key and the levels
}

func digest(values ...any) string {
	text, _ := json.Marshal(values) // they are checked, so finite
	sum := sha256.Sum256(text)
	return hex.EncodeToString(sum[:])
}

func readEntry(path, key string) []float64 {
	var e entry
	text, err := os.ReadFile(path)
	if err != nil || json.Unmarshal(text, &e) != nil || e.Sum != digest(key, e.Sigmas) {
		return nil
	}
	return e.Sigmas
}

// writeEntry need not be atomic: a torn entry fails its sum.
func writeEntry(path string, e entry) error {
	text, err := json.Marshal(e)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return os.WriteFile(path, text, 0o600)
}
