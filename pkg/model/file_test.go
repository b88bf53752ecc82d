package model

import (
	"bytes"
	"strings"
	"testing"
)

func sampleFile(t testing.TB) []byte {
	file := NewFile("test")
	file.SetEntry("size", 3)
	SetTensor(file, "a", []float32{1, 2, 3, 4}, 2, 2)
	SetTensor(file, "b", []float64{5}, 1)
	data, err := file.MarshalBinary()
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestACutOrLaterFileIsRefused(t *testing.T) {
	data := sampleFile(t)
	for end := range len(data) {
		if _, err := ParseFile(data[:end]); err == nil || !strings.Contains(err.Error(), "truncated") {
			t.Fatalf("cut to %d bytes: error %v", end, err)
		}
	}
	later := bytes.Replace(data, []byte(`"ebb.format":"2"`), []byte(`"ebb.format":"3"`), 1)
	if _, err := ParseFile(later); err == nil || !strings.Contains(err.Error(), "upgrade") {
		t.Errorf("a later format: error %v", err)
	}
}

func FuzzParseFile(f *testing.F) {
	f.Add(sampleFile(f))
	f.Fuzz(func(t *testing.T, data []byte) {
		file, err := ParseFile(data)
		if err != nil {
			return
		}
		if values, shape, err := Tensor[float32](file, "a", -1, -1); err == nil && len(values) != shape[0]*shape[1] {
			t.Errorf("a tensor of shape %v has %d values", shape, len(values))
		}
	})
}
