package table

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/ebb-sampler/ebb/internal/advice"
	"github.com/ebb-sampler/ebb/internal/lists"
	"github.com/ebb-sampler/ebb/internal/wording"
)

// Index finds a column by its name or, failing that, its position counted from 1.
func (s *Schema) Index(name string) (int, error) {
	names := s.Names()
	if j := matchNames(names, []string{name})[0]; j >= 0 {
		return j, nil
	}
	if n, err := strconv.Atoi(name); err == nil && n >= 1 && n <= len(names) {
		return n - 1, nil
	}
	return 0, advice.Mark(ErrUnknownColumn, fmt.Errorf("there is no column %q: the columns are %s", name, wording.ListSome(names, 30)))
}

// Match returns the place in s of each column of other, or −1 where s lacks it.
// Columns are matched by name, or else by a name that differs only in case. If
// that leaves some out, two schemas of one width are matched by position, provided
// that one of them has no header.
func (s *Schema) Match(other *Schema) []int {
	places := slices.Repeat([]int{-1}, other.Width())
	if len(s.Columns) > 0 && len(other.Columns) > 0 {
		places = matchNames(s.Names(), other.Names())
	}
	unnamed := func(s *Schema) bool { return s.Headerless || len(s.Columns) == 0 }
	if slices.Contains(places, -1) && s.Width() == other.Width() && (unnamed(s) || unnamed(other)) {
		return lists.UpTo[int](len(places))
	}
	return places
}

// matchNames returns the place in names of each that is wanted, or −1. No place is given twice.
func matchNames(names, wanted []string) []int {
	places, taken := slices.Repeat([]int{-1}, len(wanted)), make([]bool, len(names))
	for _, key := range []func(string) string{strings.Clone, strings.ToLower} {
		free := make(map[string]int, len(names))
		for k, name := range slices.Backward(names) {
			if !taken[k] {
				free[key(name)] = k
			}
		}
		for j, name := range wanted {
			if k, ok := free[key(name)]; ok && places[j] < 0 && !taken[k] {
				places[j], taken[k] = k, true
			}
		}
	}
	return places
}

// Locate returns where s has each of a model's columns. It must have them all.
func (s *Schema) Locate(model *Schema) ([]int, error) {
	from := s.Match(model)
	if j := slices.Index(from, -1); j >= 0 {
		return nil, fmt.Errorf("the model has a column %q, and the rows do not", model.Name(j))
	}
	return from, nil
}
