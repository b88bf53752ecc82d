package table

import (
	"bytes"
	"errors"
)

func isParquet(magic []byte) bool { return bytes.HasPrefix(magic, []byte("PAR1\x15")) }

func openParquet(*source) (sheet, error) { return nil, errors.New("reading Parquet is not supported") }
