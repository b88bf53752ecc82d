package jsonl

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/ebb-sampler/ebb/internal/advice"
	"github.com/ebb-sampler/ebb/internal/wording"
	"github.com/ebb-sampler/ebb/pkg/table"
	"github.com/ebb-sampler/ebb/pkg/table/internal/infer"
	"github.com/ebb-sampler/ebb/pkg/table/internal/input"
)

// maxLineBytes limits one row.
const maxLineBytes = 32 << 20

// A sheet is the [infer.Sheet] of a file with an object on each line. Its columns
// are all the keys, in the order in which they first come.
type sheet struct {
	file     *input.File
	head     infer.Heading
	position map[string]int
	rows     int
}

func open(ctx context.Context, file *input.File, o *table.ReadOptions) (table.Source, error) {
	s := &sheet{file: file, position: map[string]int{}}
	if err := s.members(ctx, s.survey, func(int) error { s.rows++; return nil }); err != nil {
		return nil, err
	}
	if len(s.head.Names) == 0 {
		return nil, input.ErrEmpty
	}
	return infer.New(s, o), nil
}

// survey notes a member's key and type.
func (s *sheet) survey(key, value string) error {
	j, known := s.position[key]
	if !known {
		key = strings.Clone(key) // and not its whole line
		j, s.position[key] = len(s.head.Names), len(s.head.Names)
		s.head.Names, s.head.Stored = append(s.head.Names, key), append(s.head.Stored, infer.Untyped)
		s.head.Declared = append(s.head.Declared, infer.Declared{Holds: "arrays or objects"})
	}
	stored := &s.head.Stored[j]
	switch first := value[0]; {
	case first == 'n':
	case first == '[' || first == '{':
		*stored = infer.StoredOther
	case first == '"' || first == 't' || first == 'f': // among numbers, a text is judged as in a CSV
		if *stored == infer.Untyped {
			*stored = infer.StoredText
		}
	case strings.ContainsAny(value, ".eE"):
		*stored = max(*stored, infer.StoredFloat)
	default:
		*stored = max(*stored, infer.StoredInteger)
	}
	return table.CheckWidth(len(s.head.Names))
}

// members visits each member of each line's object, and then the line's end.
func (s *sheet) members(ctx context.Context, visit func(key, value string) error, end func(line int) error) error {
	r, err := s.file.Reader(ctx)
	if err != nil {
		return err
	}
	lines := bufio.NewScanner(transform.NewReader(r, unicode.BOMOverride(transform.Nop)))
	lines.Buffer(nil, maxLineBytes)
	for line := 1; lines.Scan() && lines.Err() == nil; line++ {
		text := bytes.TrimSpace(lines.Bytes())
		if len(text) == 0 {
			continue
		}
		if text[0] != '{' || !json.Valid(text) {
			return fmt.Errorf("line %d is not a JSON object, and JSON Lines has one on each line: %q", line, wording.Clip(string(text)))
		}
		err := eachMember(string(text), visit)
		if err == nil {
			err = end(line)
		}
		if err != nil {
			return err
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return advice.Mark(table.ErrLimit, fmt.Errorf("a line is longer than the limit of %d MiB", maxLineBytes>>20))
	}
	return input.Truncation(lines.Err())
}

func (s *sheet) Heading() infer.Heading { return s.head }

func (s *sheet) ExpectRows(read int) int { return max(read, min(16*read, s.rows)) }

func (s *sheet) CanFill(int) bool { return true }

func (s *sheet) Scan(ctx context.Context, visit func(cells []string, line int) error) error {
	if s.rows > input.MaxCells/len(s.head.Names) {
		return input.ErrTooMany
	}
	return s.ScanExact(ctx, infer.Trimming(visit))
}

// ScanExact visits the exact text of each row. A key that a line lacks is a blank.
func (s *sheet) ScanExact(ctx context.Context, visit func(cells []string, line int) error) error {
	cells := make([]string, len(s.head.Names))
	return s.members(ctx, func(key, value string) error {
		switch cell := &cells[s.position[key]]; value[0] {
		case 'n', '[', '{':
			*cell = ""
		case '"':
			*cell = unquote(value)
		default:
			*cell = value
		}
		return nil
	}, func(line int) error {
		defer clear(cells)
		return visit(cells, line)
	})
}
