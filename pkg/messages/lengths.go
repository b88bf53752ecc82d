package messages

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/vmihailenco/msgpack/v5"
	"github.com/vmihailenco/msgpack/v5/msgpcode"
)

const maxDepth = 16

// checkLengths walks one msgpack value and reports whether it holds all that
// its length prefixes claim. The decoder allocates whatever a prefix asks for,
// and recurses without limit, so nothing reaches it unchecked.
func checkLengths(text []byte) error {
	r := bytes.NewReader(text) // an io.ByteScanner, so the decoder does not read ahead
	if err := skipValue(msgpack.NewDecoder(r), r, 0); err != nil {
		return err
	}
	if r.Len() > 0 {
		return errors.New("bytes follow its header")
	}
	return nil
}

func skipValue(d *msgpack.Decoder, r *bytes.Reader, depth int) error {
	if depth > maxDepth {
		return fmt.Errorf("its header is nested more than %d deep", maxDepth)
	}
	code, err := d.PeekCode()
	if err != nil {
		return err
	}
	var size, children int
	switch {
	case msgpcode.IsFixedMap(code), code == msgpcode.Map16, code == msgpcode.Map32:
		children, err = d.DecodeMapLen()
		children *= 2
	case msgpcode.IsFixedArray(code), code == msgpcode.Array16, code == msgpcode.Array32:
		children, err = d.DecodeArrayLen()
	case msgpcode.IsString(code), msgpcode.IsBin(code):
		size, err = d.DecodeBytesLen()
	case msgpcode.IsExt(code):
		_, size, err = d.DecodeExtHeader()
	default:
		return d.Skip()
	}
	if err != nil {
		return err
	}
	if claimed := size + children; claimed < 0 || claimed > r.Len() {
		return errors.New("a length in its header runs past the end")
	}
	if _, err := r.Seek(int64(size), io.SeekCurrent); err != nil {
		return err
	}
	for range children {
		if err := skipValue(d, r, depth+1); err != nil {
			return err
		}
	}
	return nil
}
