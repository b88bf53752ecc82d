package messages

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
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

// OwnBlob returns the name of a blob that belongs to one job. It follows from the
// job's id and not from the content, so no other job can come to need that blob.
func OwnBlob(job string, size int64) Blob {
	return Blob{Hash: BlobOf([]byte("the input of job " + job)).Hash, Size: size}
}

func (b Blob) validate(what string) error {
	if b == (Blob{}) {
		return nil
	}
	var err error
	if !spelt(b.Hash, 2*sha256.Size, "0123456789abcdef") {
		err = errors.New("the hash of " + what + " is not a SHA-256")
	}
	return cmp.Or(err, within("the size in bytes of "+what, b.Size, 1, maxBlobSize))
}
