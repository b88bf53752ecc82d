package messages

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"regexp"
)

// A Blob names stored bytes by their content. The zero Blob is none.
type Blob struct {
	Hash string `json:"hash"` // SHA-256, in hexadecimal
	Size int64  `json:"size"`
}

// BlobOf returns the name of data.
func BlobOf(data []byte) Blob {
	if len(data) == 0 {
		return Blob{}
	}
	sum := sha256.Sum256(data)
	return Blob{Hash: hex.EncodeToString(sum[:]), Size: int64(len(data))}
}

var hashForm = regexp.MustCompile(`^[0-9a-f]{64}$`)

func (b Blob) validate(what string) error {
	if b == (Blob{}) {
		return nil
	}
	var err error
	if !hashForm.MatchString(b.Hash) {
		err = errors.New("the hash of " + what + " is not a SHA-256")
	}
	return cmp.Or(err, within("the size in bytes of "+what, b.Size, 1, maxBlobSize))
}
