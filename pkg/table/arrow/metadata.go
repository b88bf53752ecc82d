package arrow

import (
	"bytes"
	"encoding/base64"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/ipc"

	"github.com/ebb-sampler/ebb/internal/wording"
)

// SchemaKey is where a Parquet file keeps an Arrow schema, which says what Parquet's
// own types cannot: a zone, a duration, a category.
const SchemaKey = "ARROW:schema"

// EncodeSchema returns the value for [SchemaKey].
func EncodeSchema(s *arrow.Schema) (string, error) {
	var stream bytes.Buffer
	err := ipc.NewWriter(&stream, ipc.WithSchema(s)).Close()
	return base64.StdEncoding.EncodeToString(stream.Bytes()), err
}

// DecodeSchema is the inverse of [EncodeSchema].
func DecodeSchema(value string) (s *arrow.Schema, err error) {
	err = guard(func() error {
		stream, err := base64.StdEncoding.DecodeString(value)
		if err != nil {
			return err
		}
		reader, err := newReader(sectionOf(stream))
		if err == nil {
			s = reader.Schema()
		}
		return err
	})
	return s, err
}

// The keys of a field of an extension type.
const extensionName, extensionMetadata = "ARROW:extension:name", "ARROW:extension:metadata"

// Unread says what a field holds if what it stores is not what it means, as a month
// of pandas is stored as a count. For any other field it returns "".
func Unread(field arrow.Field) string {
	name, _ := field.Metadata.GetValue(extensionName)
	if slices.Contains([]string{"", "arrow.uuid", "arrow.json", "arrow.bool8"}, name) {
		return ""
	}
	return "values of type " + wording.Clip(name)
}
