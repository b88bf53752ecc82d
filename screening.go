package ebb

import (
	"fmt"
	"strings"

	"github.com/ebb-sampler/ebb/internal/advice"
	"github.com/ebb-sampler/ebb/pkg/model/network"
)

// noteScreening says what training on points did with their extremes.
func (e *Engine) noteScreening(s network.Screening) {
	keep := advice.Set("MinSubjects", 1)
	if len(s.SetAside) > 0 {
		e.note("set aside as far from all others: %s (%s keeps them)", listRows(s.SetAside), keep)
	}
	if s.PulledIn > 0 {
		e.note("values pulled in as far from the rest of their column: %d (%s keeps them)", s.PulledIn, keep)
	}
	if s.Unmodelled > 0 {
		e.note("the points fall into %d groups of very different place or size, which %s will blur", s.Unmodelled, advice.Field("SpectralNorm"))
	}
}

// listRows names the first few rows, and counts the rest.
func listRows(numbers []int) string {
	const most = 5
	if len(numbers) == 1 {
		return fmt.Sprintf("row %d", numbers[0])
	}
	list := "rows " + strings.ReplaceAll(strings.Trim(fmt.Sprint(numbers[:min(len(numbers), most)]), "[]"), " ", ", ")
	if len(numbers) > most {
		list += fmt.Sprintf(" and %d more", len(numbers)-most)
	}
	return list
}
