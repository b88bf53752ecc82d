package onnx

import (
	"errors"
	"iter"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"
)

// An ONNX file is a protocol buffer. Ebb reads the few fields that it needs by
// their numbers in onnx.proto, so that a client needs no ONNX Runtime.

var errMalformed = errors.New("the file is truncated or is not an ONNX model")

// A field is one field of a message.
type field struct {
	number  protowire.Number
	whole   []byte // with its tag
	content []byte // of a string or a message; nil for a number
	value   uint64 // of a varint
}

// fields yields the fields of a message. An error is the last thing that it yields.
func fields(message []byte) iter.Seq2[field, error] {
	return func(yield func(field, error) bool) {
		for len(message) > 0 {
			number, kind, size := protowire.ConsumeField(message)
			// Another parser could read an oversized number, or a group, differently.
			if size < 0 || !number.IsValid() || kind == protowire.StartGroupType {
				yield(field{}, errMalformed)
				return
			}
			f := field{number: number, whole: message[:size]}
			_, _, tag := protowire.ConsumeTag(message)
			switch kind {
			case protowire.BytesType:
				f.content, _ = protowire.ConsumeBytes(f.whole[tag:])
			case protowire.VarintType:
				f.value, _ = protowire.ConsumeVarint(f.whole[tag:])
			}
			message = message[size:]
			if !yield(f, nil) {
				return
			}
		}
	}
}

// all returns the fields at the end of a path of field numbers. It takes a
// malformed message to end at the damage.
func all(message []byte, path ...protowire.Number) (found []field) {
	for f, err := range fields(message) {
		switch {
		case err != nil || f.number != path[0]:
		case len(path) == 1:
			found = append(found, f)
		default:
			found = append(found, all(f.content, path[1:]...)...)
		}
	}
	return found
}

// one returns the field at the end of a path, which is the last if it is
// repeated and the zero field if it is absent.
func one(message []byte, path ...protowire.Number) field {
	if found := all(message, path...); len(found) > 0 {
		return found[len(found)-1]
	}
	return field{}
}

func appendField(message []byte, number protowire.Number, content []byte) []byte {
	return protowire.AppendBytes(protowire.AppendTag(message, number, protowire.BytesType), content)
}

func textField(number protowire.Number, text string) []byte {
	return appendField(nil, number, []byte(text))
}

func numberField(number protowire.Number, value uint64) []byte {
	return protowire.AppendVarint(protowire.AppendTag(nil, number, protowire.VarintType), value)
}

// replace returns a message that has, in place of each field of some number, the
// fields that with gives for it.
func replace(message []byte, number protowire.Number, with func(field) []byte) []byte {
	var parts [][]byte
	for f, err := range fields(message) {
		if err == nil && f.number == number {
			f.whole = with(f)
		}
		parts = append(parts, f.whole)
	}
	return slices.Concat(parts...)
}
