package btree

import (
	"encoding/binary"
	"math"
	"math/bits"
)

// A Record is the values of one row, or of one entry of an index.
type Record struct {
	types, values []byte
}

// Reset empties a record.
func (r *Record) Reset() { r.types, r.values = r.types[:0], r.values[:0] }

// Null adds NULL.
func (r *Record) Null() { r.types = append(r.types, 0) }

// Int adds a whole number, in as few bytes as it takes.
func (r *Record) Int(n int64) {
	if n == 0 || n == 1 {
		r.types = append(r.types, 8+byte(n))
		return
	}
	needed := bits.Len64(uint64(n^n>>63)) / 8 // bytes, less one
	width := int("\x01\x02\x03\x04\x06\x06\x08\x08"[needed])
	r.types = append(r.types, "\x01\x02\x03\x04\x05\x05\x06\x06"[needed])
	r.values = binary.BigEndian.AppendUint64(r.values, uint64(n)<<(64-8*width))[:len(r.values)+width]
}

// Float adds a number with a fraction.
func (r *Record) Float(x float64) {
	r.types, r.values = append(r.types, 7), binary.BigEndian.AppendUint64(r.values, math.Float64bits(x))
}

// Text adds UTF-8.
func (r *Record) Text(text []byte) {
	r.types, r.values = appendVarint(r.types, uint64(13+2*len(text))), append(r.values, text...)
}

// Blob adds bytes.
func (r *Record) Blob(blob []byte) {
	r.types, r.values = appendVarint(r.types, uint64(12+2*len(blob))), append(r.values, blob...)
}

// headerSize counts the types, and the bytes in which that count is written.
func (r *Record) headerSize() int {
	own := 1
	for len(r.types)+own >= 1<<(7*own) {
		own++
	}
	return len(r.types) + own
}

func (r *Record) size() int { return r.headerSize() + len(r.values) }

func (r *Record) appendTo(b []byte) []byte {
	return append(append(appendVarint(b, uint64(r.headerSize())), r.types...), r.values...)
}

// appendVarint appends seven bits a byte, the highest first. A ninth byte has eight.
func appendVarint(b []byte, v uint64) []byte {
	if v < 0x80 {
		return append(b, byte(v))
	}
	shift, last := (bits.Len64(v)-1)/7*7, byte(v&0x7f)
	if v >= 1<<56 {
		shift, last = 57, byte(v)
	}
	for ; shift >= 7; shift -= 7 {
		b = append(b, byte(v>>shift)|0x80)
	}
	return append(b, last)
}
