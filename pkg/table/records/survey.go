package records

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"unicode/utf8"

	"github.com/ebb-sampler/ebb/pkg/table/internal/infer"
)

// A Survey sums up the cells of a column.
type Survey struct {
	Longest   int  // in characters
	Words     bool // some cell is no number, nor a usual spelling of a blank
	Fractions bool // some number has a point or an exponent
	Several   bool // some number is neither 0 nor 1
	// EmptyJSON is {} or [], as the first cell is, if every cell is an object or an array of JSON.
	EmptyJSON string

	notJSON bool
	numbers []string // the first few that differ
}

// fewNumbers that are stored as text are codes.
const fewNumbers = 20

func (s *Survey) add(cell []byte) {
	if len(cell) > s.Longest {
		s.Longest = max(s.Longest, utf8.RuneCount(cell))
	}
	if !s.notJSON && len(cell) > 0 && string(cell) != infer.EmptyText {
		empty := map[byte]string{'{': "{}", '[': "[]"}[cell[0]]
		if s.EmptyJSON, s.notJSON = cmp.Or(s.EmptyJSON, empty), empty == "" || !json.Valid(cell); s.notJSON {
			s.EmptyJSON = ""
		}
	}
	if s.Words || len(cell) == 0 {
		return
	}
	whole, ok := plainNumber(cell)
	if !ok {
		s.Words = !infer.IsBlank(string(cell)) && !infer.IsInfinity(string(cell))
		return
	}
	s.Fractions, s.Several = s.Fractions || !whole, s.Several || len(cell) > 1 || cell[0] > '1'
	if len(s.numbers) <= fewNumbers && !slices.Contains(s.numbers, string(cell)) {
		s.numbers = append(s.numbers, string(cell))
	}
}

// plainNumber reports whether a cell is a number as a database spells one, and whether it is whole.
func plainNumber(cell []byte) (whole, ok bool) {
	digits := func() (n int) {
		for n < len(cell) && cell[n]-'0' <= 9 {
			n++
		}
		cell = cell[n:]
		return n
	}
	skip := func(signs string) bool {
		found := len(cell) > 0 && bytes.ContainsAny(cell[:1], signs)
		if found {
			cell = cell[1:]
		}
		return found
	}
	skip("-")
	zero := bytes.HasPrefix(cell, []byte("0"))
	if n := digits(); n == 0 || zero && n > 1 {
		return false, false
	}
	if len(cell) == 0 {
		return true, true
	}
	ok = !skip(".") || digits() > 0
	if skip("eE") {
		skip("+-")
		ok = ok && digits() > 0
	}
	return false, ok && len(cell) == 0
}

func (s *Survey) storage(t Type) infer.Storage {
	switch {
	case t == Seconds:
		return infer.StoredDuration
	case t == Time && s.Words:
		return infer.StoredTime
	case t == Code, t == Text && (s.Words || len(s.numbers) <= fewNumbers), t == Any && s.Words:
		return infer.StoredText
	case t == Text, s.Words: // as in a CSV
		return infer.Untyped
	case t == Float, s.Fractions:
		return infer.StoredFloat
	}
	return infer.StoredInteger
}
