package related_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/ebb-sampler/ebb/pkg/database"
	"github.com/ebb-sampler/ebb/pkg/database/files"
	"github.com/ebb-sampler/ebb/pkg/database/keys"
	"github.com/ebb-sampler/ebb/pkg/quality"
	"github.com/ebb-sampler/ebb/pkg/quality/related"
	"github.com/ebb-sampler/ebb/pkg/table"
)

// A shop has customers, whose orders depend on their income and on a taste that no column shows.
type shop struct {
	seed      uint64
	customers int
	spoil     string
}

func (s shop) read(t *testing.T, like *table.Schema) *database.Database {
	t.Helper()
	r := rand.New(rand.NewPCG(s.seed, 1))
	genres, customers, orders := "id,name\n1,rock\n2,jazz\n3,folk\n", []byte("id,income,joined\n"), []byte("id,customer_id,genre_id,price,day\n")
	id := 0
	for c := 1; c <= s.customers; c++ {
		income, taste, joined := r.NormFloat64(), r.NormFloat64(), r.IntN(300)
		customers = fmt.Appendf(customers, "%d,%.2f,%d\n", c, 50+10*income, joined)
		n := int(3 * r.ExpFloat64())
		if s.spoil == "counts" {
			n = 1 + r.IntN(4)
		}
		for range n {
			id++
			key, parent, genre := id, c, 1+r.IntN(2)+r.IntN(2)
			switch {
			case s.spoil == "shuffled":
				income = r.NormFloat64()
			case s.spoil == "tastes":
				taste = r.NormFloat64()
			case s.spoil == "genres":
				genre = 1 + r.IntN(3)
			case s.spoil == "orphan" && id == 9:
				parent = 1e6
			case s.spoil == "repeat" && id == 9:
				key = 8
			}
			orders = fmt.Appendf(orders, "%d,%d,%d,%.2f,%d\n", key, parent, genre, 20*math.Exp(0.3*income+0.3*taste+0.05*r.NormFloat64()), joined+r.IntN(200))
		}
	}
	if s.spoil == "empty" {
		orders = orders[:slices.Index(orders, '\n')+1]
	}
	all := []files.File{{Table: "genres", Content: []byte(genres)}, {Table: "customers", Content: customers}, {Table: "orders", Content: orders}}
	d, err := files.Read(t.Context(), all, table.ReadOptions{Like: like})
	if err != nil {
		t.Fatal(err)
	}
	keys.Infer(d)
	d.Link(nil)
	return d
}

func compare(t *testing.T, a, b shop, o related.Options) *related.Comparison {
	t.Helper()
	real := a.read(t, nil)
	o.MaxPoints = 50
	r, err := related.Compare(t.Context(), real, b.read(t, real.Schema()), o)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestHonestSamplesPass(t *testing.T) {
	for seed := range uint64(3) {
		r := compare(t, shop{2 * seed, 150, ""}, shop{2*seed + 1, 150 << seed, ""}, related.Options{})
		if r.Verdict.Grade != quality.Good || !r.Tables[0].Copy || r.Tables[1].Copy {
			t.Errorf("seed %d: %+v, and the genres are %+v", seed, r.Verdict, r.Tables[0])
		}
	}
}

func TestFaultsAreFound(t *testing.T) {
	for spoil, want := range map[string]string{
		"shuffled": `in "orders" beside its parent, "orders.price" and "customers.income" do not vary together`,
		"counts":   `"number of orders.customer_id" is `,
		"tastes":   `in "customers" beside its children`,
		"genres":   `in "orders", "genre_id" is "2"`,
		"orphan":   "orders.customer_id names no parent in 1 row, against 0",
		"repeat":   "orders.id repeats in 1 row",
		"empty":    `in "orders", there are no rows`,
	} {
		v := compare(t, shop{10, 300, ""}, shop{11, 300, spoil}, related.Options{}).Verdict
		if v.Passes() || !slices.ContainsFunc(v.Faults, func(f quality.Fault) bool { return strings.Contains(f.Text, want) }) {
			t.Errorf("%s: %+v", spoil, v)
		}
	}
}

func TestCopiedIdentifiersAreALeak(t *testing.T) {
	read := func(first int) *database.Database {
		text := []byte("id,email\n")
		for i := range uint64(80) {
			text = fmt.Appendf(text, "%d,p%x@example.org\n", i+1, (uint64(first)+i)*0x9e3779b97f4a7c15)
		}
		d, err := files.Read(t.Context(), []files.File{{Table: "people", Content: text}}, table.ReadOptions{})
		if err != nil {
			t.Fatal(err)
		}
		keys.Infer(d)
		d.Link(nil)
		return d
	}
	for first, want := range map[int]quality.Grade{20: quality.Bad, 100: quality.Unknown} {
		if r, err := related.Compare(t.Context(), read(0), read(first), related.Options{}); err != nil || r.Verdict.Grade != want {
			t.Errorf("from person %d: %+v, %v", first, r, err)
		}
	}
}

func TestCopiedPeopleAreALeak(t *testing.T) {
	same := shop{20, 100, ""}
	r := compare(t, same, same, related.Options{})
	if r.Tables[1].Copy || !strings.HasPrefix(r.Verdict.Sentence, `The tables give real rows away: in "customers", 100% are copies`) {
		t.Error(r.Verdict.Sentence)
	}
	if r = compare(t, same, same, related.Options{Public: []string{"customers"}}); !r.Tables[1].Copy || r.Verdict.Faults[0].Table != "orders" {
		t.Error(r.Verdict.Sentence)
	}
}
