package model

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/nlpodyssey/safetensors"

	"github.com/ebb-sampler/ebb/internal/raw"
)

// The versions of the model file. This release reads both, and writes the second.
const (
	formatPlain   = "1"
	formatChecked = "2" // adds the checksum
)

// MaxFileSize is the size of the largest model file.
const MaxFileSize = 2 << 30

const (
	formatKey   = "ebb.format"
	kindKey     = "ebb.kind"
	checksumKey = "ebb.sha256"
)

// A File is a stored model of any kind: a safetensors file whose metadata holds
// the format version, the kind, a checksum, and the kind's own entries as JSON.
type File struct {
	Kind     string
	metadata map[string]string
	tensors  map[string]safetensors.TensorView
	err      error // the first failure of SetEntry or SetTensor
}

// NewFile returns an empty file of a kind.
func NewFile(kind string) *File {
	return &File{Kind: kind, metadata: map[string]string{}, tensors: map[string]safetensors.TensorView{}}
}

// ParseFile reads a model file and checks it against its checksum. Its tensors share the memory of data.
func ParseFile(data []byte) (*File, error) {
	headerSize, header, err := safetensors.ReadMetadata(data)
	if err != nil {
		return nil, fmt.Errorf("the model file is truncated, damaged or not a safetensors file (%w)", err)
	}
	f := NewFile(header.Metadata()[kindKey])
	maps.Copy(f.metadata, header.Metadata())
	switch version := f.metadata[formatKey]; version {
	case formatPlain, formatChecked:
	case "":
		return nil, errors.New("the safetensors file is not an Ebb model: its metadata has no " + formatKey)
	default:
		return nil, fmt.Errorf("the model file has format %q and this release reads up to format %s: upgrade Ebb", version, formatChecked)
	}
	body := data[8+headerSize:]
	for name, t := range header.Tensors() {
		if t.DataOffsets[1] > uint64(len(body)) {
			return nil, fmt.Errorf("tensor %q runs past the end of the model file", name)
		}
		f.tensors[name], err = safetensors.NewTensorView(t.DType, t.Shape, body[t.DataOffsets[0]:t.DataOffsets[1]])
		if err != nil {
			return nil, fmt.Errorf("tensor %q: %w", name, err)
		}
	}
	if err := f.verify(); err != nil {
		return nil, err
	}
	return f, nil
}

// MarshalBinary returns the file's bytes, which depend on its content alone.
func (f *File) MarshalBinary() ([]byte, error) {
	if f.err != nil {
		return nil, f.err
	}
	metadata := maps.Clone(f.metadata)
	metadata[formatKey], metadata[kindKey] = formatChecked, f.Kind
	metadata[checksumKey] = checksum(metadata, f.tensors)
	return safetensors.Serialize(f.tensors, metadata)
}

// SetEntry stores v as JSON under the metadata key "ebb."+name.
func (f *File) SetEntry(name string, v any) {
	text, err := json.Marshal(v)
	f.metadata["ebb."+name], f.err = string(text), errors.Join(f.err, err)
}

// HasEntry reports whether something is stored under a name.
func (f *File) HasEntry(name string) bool { return f.metadata["ebb."+name] != "" }

// Entry reads what SetEntry stored into v.
func (f *File) Entry(name string, v any) error {
	text, ok := f.metadata["ebb."+name]
	if !ok {
		return fmt.Errorf("the model file has no entry %q", name)
	}
	if err := json.Unmarshal([]byte(text), v); err != nil {
		return fmt.Errorf("entry %q of the model file: %w", name, err)
	}
	return nil
}

// An element is a type that a tensor can hold.
type element interface{ uint8 | float32 | float64 }

func dtype[T element]() safetensors.DType {
	return map[int]safetensors.DType{1: safetensors.U8, 4: safetensors.F32, 8: safetensors.F64}[raw.Size[T]()]
}

// SetTensor stores row-major values under a name, without copying them.
func SetTensor[T element](f *File, name string, values []T, shape ...int) {
	sizes := make([]uint64, len(shape))
	for i, n := range shape {
		sizes[i] = uint64(n)
	}
	view, err := safetensors.NewTensorView(dtype[T](), sizes, raw.Bytes(values))
	f.tensors[name], f.err = view, errors.Join(f.err, err)
}

// Tensor returns the values and shape of a tensor, which must hold T and have
// the shape want. A size of −1 in want stands for any.
func Tensor[T element](f *File, name string, want ...int) (values []T, shape []int, err error) {
	view, ok := f.tensors[name]
	if !ok {
		return nil, nil, fmt.Errorf("the model file has no tensor %q", name)
	}
	for _, n := range view.Shape() {
		shape = append(shape, int(n))
	}
	fits := slices.EqualFunc(shape, want, func(have, want int) bool { return have >= 0 && (want < 0 || have == want) })
	if !fits || view.DType() != dtype[T]() {
		return nil, nil, fmt.Errorf("tensor %q is %v%v, not %v%v", name, view.DType(), shape, dtype[T](), want)
	}
	return raw.Numbers[T](view.Data()), shape, nil
}

// PeekKind returns the kind that a model file states, or nothing if it cannot tell. It reads only the header.
func PeekKind(file io.Reader) string {
	var header struct {
		Metadata map[string]string `json:"__metadata__"`
	}
	if _, err := io.CopyN(io.Discard, file, 8); err != nil || json.NewDecoder(io.LimitReader(file, MaxFileSize)).Decode(&header) != nil {
		return ""
	}
	return header.Metadata[kindKey]
}
