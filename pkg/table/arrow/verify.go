package arrow

import (
	"encoding/binary"
	"io"
	"math"

	flatbuffers "github.com/google/flatbuffers/go"
)

// The library allocates whatever a length in the metadata claims, and no program
// survives running out of memory. So the lengths are checked first. Like the library,
// these checks panic on damage, and run under [guard].

// Places in the tables of Arrow's Message.fbs, Schema.fbs and File.fbs.
const (
	messageKind, messageHeader, messageBody, messageMetadata = 6, 8, 10, 12
	footerSchema, footerDictionaries, footerBatches          = 6, 8, 10
	schemaFields, schemaMetadata                             = 6, 8
	fieldChildren, fieldMetadata                             = 14, 16
	fieldKind, fieldDictionary                               = 8, 12
	dictionaryID, dictionaryBatch, batchViewBuffers          = 4, 6, 12

	schemaMessage, dictionaryMessage, batchMessage = 1, 2, 3
	binaryView, stringView                         = 23, 24
)

// A node is a table of a flatbuffer.
type node struct {
	flatbuffers.Table
	left *int // items that the buffer may still claim
}

func rootAt(data *io.SectionReader, offset, size int64) node {
	if offset < 0 || size < 0 || size > data.Size()-offset {
		panic("metadata lies beyond the end")
	}
	b := make([]byte, size)
	if _, err := data.ReadAt(b, offset); err != nil {
		panic(err)
	}
	return node{flatbuffers.Table{Bytes: b, Pos: flatbuffers.GetUOffsetT(b)}, new(len(b))}
}

func (n node) at(position flatbuffers.UOffsetT) node {
	n.Pos = n.Indirect(position)
	return n
}

func (n node) child(place flatbuffers.VOffsetT) node {
	if n.Offset(place) == 0 {
		panic("a part of the metadata is missing")
	}
	return n.at(n.Pos + flatbuffers.UOffsetT(n.Offset(place)))
}

func (n node) claim(items int64) {
	if items < 0 || items > int64(*n.left) {
		panic("metadata claims more items than it has bytes")
	}
	*n.left -= int(items)
}

// items returns the position of each item of a vector.
func (n node) items(place flatbuffers.VOffsetT, size int) (positions []flatbuffers.UOffsetT) {
	if offset := flatbuffers.UOffsetT(n.Offset(place)); offset != 0 {
		n.claim(int64(n.VectorLen(offset)))
		for i := range n.VectorLen(offset) {
			positions = append(positions, n.Vector(offset)+flatbuffers.UOffsetT(i*size))
		}
	}
	return positions
}

// views counts the fields of type view in each dictionary, by its id, and in the [records].
type views map[int64]int

const records = math.MinInt64

// verifyFields takes a schema or a field.
func (v views) verifyFields(n node, fields, metadata flatbuffers.VOffsetT, within int64, depth int) {
	if depth > 64 {
		panic("types are nested too deeply")
	}
	n.items(metadata, 4)
	for _, position := range n.items(fields, 4) {
		field, id := n.at(position), within
		if field.Offset(fieldDictionary) != 0 {
			encoding := field.child(fieldDictionary)
			id = encoding.GetInt64Slot(dictionaryID, 0)
		}
		if kind := field.GetByteSlot(fieldKind, 0); kind == binaryView || kind == stringView {
			v[id]++
		}
		v.verifyFields(field, fieldChildren, fieldMetadata, id, depth+1)
	}
}

func (v views) verifyBatch(n node, id int64) {
	counts := n.items(batchViewBuffers, 8)
	if n.Offset(batchViewBuffers) != 0 && len(counts) < v[id] {
		panic("a batch does not count the buffers of its views")
	}
	for _, position := range counts {
		n.claim(n.GetInt64(position))
	}
}

func lengthAt(data *io.SectionReader, offset int64) int64 {
	b := make([]byte, 4)
	if n, _ := data.ReadAt(b, offset); n < len(b) {
		return 0 // which ends a stream
	}
	return int64(int32(binary.LittleEndian.Uint32(b)))
}

// verifyMessage returns where the next message starts, or −1 at the end.
func (v views) verifyMessage(data *io.SectionReader, offset int64) int64 {
	if lengthAt(data, offset) == -1 { // the mark before a length
		offset += 4
	}
	size := lengthAt(data, offset)
	if size == 0 {
		return -1
	}
	message := rootAt(data, offset+4, size)
	message.items(messageMetadata, 4)
	switch header := message.child(messageHeader); message.GetByteSlot(messageKind, 0) {
	case schemaMessage:
		v.verifyFields(header, schemaFields, schemaMetadata, records, 0)
	case dictionaryMessage:
		v.verifyBatch(header.child(dictionaryBatch), header.GetInt64Slot(dictionaryID, 0))
	case batchMessage:
		v.verifyBatch(header, records)
	default:
		panic("a message is of no known kind")
	}
	return offset + 4 + size + min(data.Size(), max(0, message.GetInt64Slot(messageBody, 0)))
}

func verifyStream(data *io.SectionReader) {
	for v, offset := (views{}), int64(0); offset >= 0; {
		offset = v.verifyMessage(data, offset)
	}
}

func verifyFile(data *io.SectionReader) {
	const trailerBytes, blockBytes = 10, 24
	size := lengthAt(data, data.Size()-trailerBytes)
	footer := rootAt(data, data.Size()-trailerBytes-size, size)
	v := views{}
	v.verifyFields(footer.child(footerSchema), schemaFields, schemaMetadata, records, 0)
	for _, block := range append(footer.items(footerDictionaries, blockBytes), footer.items(footerBatches, blockBytes)...) {
		if v.verifyMessage(data, footer.GetInt64(block)) < 0 {
			panic("a batch is missing")
		}
	}
}
