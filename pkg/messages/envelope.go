// Package messages defines what Ebb's processes say to each other: the
// core subjects, the wire types, their encoding and their limits.
//
// Every message and stored record has one form:
//
//	bytes 0–2   "ebb"
//	byte  3     the format version
//	bytes 4–7   the length of the header, a little-endian uint32
//	header      a msgpack map, then zeros up to a multiple of 8 bytes
//	body        raw little-endian numbers, as the header describes them
//
// Decoding trusts nothing: it allocates in proportion to the bytes present, and
// what it returns has passed the header's own validation.
package messages

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/vmihailenco/msgpack/v5"
)

// Version is the format version of messages and stored records.
const Version = 1

const (
	magic      = "ebb"
	prefixSize = 8
	alignment  = 8
)

// Errors that [Decode] wraps.
var (
	ErrMalformed = errors.New("malformed message")
	ErrVersion   = errors.New("message of another release")
)

// A Header is the structured part of a message.
type Header interface {
	// Validate reports whether the header is within Ebb's limits.
	Validate() error
}

// Encode returns a message whose body is the given parts, one after another.
func Encode(header Header, body ...[]byte) []byte {
	size := 256
	for _, part := range body {
		size += len(part)
	}
	buffer := bytes.NewBuffer(make([]byte, 0, size))
	buffer.WriteString(magic)
	buffer.Write([]byte{Version, 0, 0, 0, 0})

	encoder := msgpack.GetEncoder()
	defer msgpack.PutEncoder(encoder)
	encoder.Reset(buffer)
	encoder.SetCustomStructTag("json")
	encoder.SetSortMapKeys(true)
	encoder.UseCompactInts(true)
	if err := encoder.Encode(header); err != nil {
		panic(fmt.Sprintf("messages: %T is not plain data: %v", header, err))
	}
	binary.LittleEndian.PutUint32(buffer.Bytes()[4:], uint32(buffer.Len()-prefixSize))

	buffer.Write(make([]byte, padded(buffer.Len())-buffer.Len()))
	for _, part := range body {
		buffer.Write(part)
	}
	return buffer.Bytes()
}

// Decode fills the header, which must be a pointer, and returns the body, which
// shares the memory of data.
func Decode(data []byte, header Header) (body []byte, err error) {
	if len(data) < prefixSize || string(data[:len(magic)]) != magic {
		return nil, fmt.Errorf("%w: it does not start with %q", ErrMalformed, magic)
	}
	if data[3] != Version {
		return nil, fmt.Errorf("%w: it has format %d and this release reads format %d", ErrVersion, data[3], Version)
	}
	size := uint64(binary.LittleEndian.Uint32(data[4:]))
	if size > uint64(len(data)) || padded(prefixSize+int(size)) > len(data) {
		return nil, fmt.Errorf("%w: it ends inside its header", ErrMalformed)
	}
	end := prefixSize + int(size)
	if err := decodeHeader(data[prefixSize:end], header); err != nil {
		return nil, fmt.Errorf("%w: %w", ErrMalformed, err)
	}
	return data[padded(end):], nil
}

func decodeHeader(text []byte, header Header) error {
	if err := checkLengths(text); err != nil {
		return err
	}
	decoder := msgpack.GetDecoder()
	defer msgpack.PutDecoder(decoder)
	decoder.Reset(bytes.NewReader(text))
	decoder.SetCustomStructTag("json")
	if err := decoder.Decode(header); err != nil {
		return err
	}
	return header.Validate()
}

func padded(n int) int { return (n + alignment - 1) / alignment * alignment }
