package model

import (
	"bytes"
	"encoding/binary"
	"errors"
	"slices"
	"testing"

	"github.com/nlpodyssey/safetensors"
)

func TestAnyZeroedPageIsRefused(t *testing.T) {
	const page = 4096
	file := NewFile("test")
	file.SetEntry("levels", slices.Repeat([]string{"level"}, 2000)) // a header of several pages
	SetTensor(file, "a", slices.Repeat([]float32{0.1}, 9000), 9000)
	SetTensor(file, "b", slices.Repeat([]uint8{7}, 5000), 50, 100)
	data, err := file.MarshalBinary()
	if err != nil {
		t.Fatal(err)
	}
	body := 8 + int(binary.LittleEndian.Uint64(data))
	for at := 0; at < len(data); at += page {
		damaged := slices.Clone(data)
		clear(damaged[at:min(at+page, len(data))])
		if _, err := ParseFile(damaged); err == nil || at >= body && !errors.Is(err, ErrDamaged) {
			t.Errorf("with the page at %d zeroed, the error is %v", at, err)
		}
	}
}

func TestNoFlippedBitChangesWhatAFileSays(t *testing.T) {
	data := sampleFile(t)
	for bit := range 8 * len(data) {
		damaged := slices.Clone(data)
		damaged[bit/8] ^= 1 << (bit % 8)
		file, err := ParseFile(damaged)
		if err != nil {
			continue
		}
		if again, err := file.MarshalBinary(); err != nil || !bytes.Equal(again, data) {
			t.Errorf("bit %d of byte %d went unnoticed in %q", bit%8, bit/8, damaged)
		}
	}
}

func TestAFileOfTheFirstFormatOpensAndIsSavedWithAChecksum(t *testing.T) {
	want := sampleFile(t)
	file, err := ParseFile(want)
	if err != nil {
		t.Fatal(err)
	}
	old, err := safetensors.Serialize(file.tensors, map[string]string{"ebb.format": "1", "ebb.kind": "test", "ebb.size": "3"})
	if err != nil {
		t.Fatal(err)
	}
	if file, err = ParseFile(old); err != nil {
		t.Fatal(err)
	}
	if got, err := file.MarshalBinary(); err != nil || !bytes.Equal(got, want) {
		t.Errorf("saved again as %q, error %v", got, err)
	}
}
