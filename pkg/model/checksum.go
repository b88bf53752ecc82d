package model

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/nlpodyssey/safetensors"
)

// ErrDamaged is returned for a model file that is not as it was written.
var ErrDamaged = errors.New("the model file is damaged: it does not match its checksum, so copy it or train it again")

// checksum covers all that a file says. It does not depend on the order of the
// header, so it survives a copy made by another safetensors library.
func checksum(metadata map[string]string, tensors map[string]safetensors.TensorView) string {
	hash := sha256.New()
	add := func(fields ...[]byte) {
		for _, field := range fields {
			hash.Write(binary.LittleEndian.AppendUint64(nil, uint64(len(field))))
			hash.Write(field)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(metadata)) {
		if key != checksumKey {
			add([]byte(key), []byte(metadata[key]))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(tensors)) {
		t := tensors[name]
		add([]byte(name), fmt.Appendf(nil, "%v%v", t.DType(), t.Shape()), t.Data())
	}
	return hex.EncodeToString(hash.Sum(nil))
}

// verify passes a file unchecked only if it has both the first format and no
// checksum, so that damage to either entry is noticed too.
func (f *File) verify() error {
	stated, has := f.metadata[checksumKey]
	if !has && f.metadata[formatKey] == formatPlain || stated == checksum(f.metadata, f.tensors) {
		return nil
	}
	return ErrDamaged
}
