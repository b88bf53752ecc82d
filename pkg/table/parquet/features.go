package parquet

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/ebb-sampler/ebb/internal/advice"
	"github.com/ebb-sampler/ebb/pkg/table"
)

// unsupported refuses a sound file for something in it that the library cannot read.
func unsupported(feature string) error {
	return advice.Mark(table.ErrUnknownFormat,
		fmt.Errorf("the Parquet file uses %s, which Ebb does not read: write it again, as with pyarrow's defaults", feature))
}

// explainFooter names the feature for which a file did not open, or else returns the error.
func explainFooter(r io.ReaderAt, cause, err error) error {
	magic := make([]byte, 8)
	if _, failure := r.ReadAt(magic, 0); failure == nil && isEncrypted(magic) {
		return unsupported("encryption")
	}
	// In the footer, only a pair of metadata has a second field that is required and is text.
	if missing, ok := errors.AsType[*thrift.MissingField](cause); ok && missing.Field.ID == 2 && missing.Field.Type == thrift.BINARY {
		return unsupported("a key of metadata without a value")
	}
	return err
}

func (f *part) chunks(yield func(*format.ColumnMetaData) bool) {
	for _, group := range f.file.Metadata().RowGroups {
		for j := range group.Columns {
			if !yield(&group.Columns[j].MetaData) {
				return
			}
		}
	}
}

func (f *part) checkFeatures() error {
	if f.file.Metadata().EncryptionAlgorithm.Value != nil {
		return unsupported("encryption")
	}
	for chunk := range f.chunks {
		switch chunk.Codec {
		case format.Lz4:
			return unsupported("the deprecated LZ4 compression (not LZ4_RAW)")
		case format.LZO:
			return unsupported("LZO compression")
		}
	}
	return nil
}

// explain names the feature for which a page was not read, or else returns the error.
func (f *part) explain(err error) error {
	for chunk := range f.chunks {
		empty := false
		_ = damage(func() error { empty = f.hasEmptyPage(chunk); return nil }) // err has told of any damage
		if empty {
			return unsupported(fmt.Sprintf("a compressed page of version 2 with no bytes, in column %q", strings.Join(chunk.PathInSchema, ".")))
		}
	}
	return err
}

func (f *part) hasEmptyPage(chunk *format.ColumnMetaData) bool {
	start := chunk.DataPageOffset
	pages := bufio.NewReader(io.NewSectionReader(f.file, start, chunk.TotalCompressedSize))
	decoder := thrift.NewDecoder(new(thrift.CompactProtocol).NewReader(pages))
	for values := chunk.NumValues; values > 0 && chunk.Codec != format.Uncompressed; {
		var header format.PageHeader
		if decoder.Decode(&header) != nil {
			return false
		}
		page := header.DataPageHeaderV2.V
		compressed := header.DataPageHeaderV2.Valid && (!page.IsCompressed.Valid || page.IsCompressed.V)
		if compressed && header.CompressedPageSize == page.DefinitionLevelsByteLength+page.RepetitionLevelsByteLength {
			return true
		}
		if _, err := pages.Discard(int(header.CompressedPageSize)); err != nil {
			return false
		}
		values -= int64(page.NumValues)
	}
	return false
}
