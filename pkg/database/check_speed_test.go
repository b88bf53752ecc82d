//go:build !race

package database_test

import (
	"testing"

	"github.com/ebb-sampler/ebb/pkg/database"
)

func TestChecksDoNotAllocate(t *testing.T) {
	described, s, rows := goods("sqlite")
	check, err := database.ParseCheck(described, "(email LIKE '%@%') + (round(price * n, 1) < '3') + (lower(Sort) IN ('a', 'b')) + (sold > '2024') + new")
	if err != nil {
		t.Fatal(err)
	}
	all := func() {
		for _, row := range rows {
			check.Holds(s, row)
		}
	}
	if n := testing.AllocsPerRun(10, all); n > 0 {
		t.Errorf("%v allocations", n)
	}
}
