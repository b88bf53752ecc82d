package keys_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/ebb-sampler/ebb/pkg/database"
	"github.com/ebb-sampler/ebb/pkg/database/files"
	"github.com/ebb-sampler/ebb/pkg/database/keys"
	"github.com/ebb-sampler/ebb/pkg/table"
)

// A cell gives the value of a column in row i.
type cell func(r *rand.Rand, i int) any

func serial(_ *rand.Rand, i int) any { return i + 1 }
func upTo(n int) cell                { return func(r *rand.Rand, _ int) any { return 1 + r.IntN(n) } }
func each(n int) cell                { return func(_ *rand.Rand, i int) any { return 1 + i/n } }
func within(n int) cell              { return func(_ *rand.Rand, i int) any { return 1 + i%n } }

func spelled(format string, c cell) cell {
	return func(r *rand.Rand, i int) any { return fmt.Sprintf(format, c(r, i)) }
}

func code(c cell) cell {
	return func(r *rand.Rand, i int) any {
		n := 53 * c(r, i).(int)
		return fmt.Sprintf("%c%c%c", 'A'+n%26, 'A'+n/26%26, 'A'+n/676)
	}
}

func sparse(c cell) cell {
	return func(r *rand.Rand, i int) any { n := c(r, i).(int); return 7*n + n*n%5 }
}

func earlier(r *rand.Rand, i int) any {
	if i < 2 {
		return ""
	}
	return 1 + r.IntN(i)
}

// file returns a table of n rows, from names and cells in turn.
func file(name string, n int, columns ...any) files.File {
	r := rand.New(rand.NewPCG(uint64(n), uint64(len(name))))
	var text []byte
	for i := -1; i < n; i++ {
		for pair := range slices.Chunk(columns, 2) {
			value := pair[0]
			if f, ok := pair[1].(func(*rand.Rand, int) any); ok && i >= 0 {
				value = f(r, i)
			} else if i >= 0 {
				value = pair[1].(cell)(r, i)
			}
			text = fmt.Append(text, value, ",")
		}
		text[len(text)-1] = '\n'
	}
	return files.File{Table: name, Content: text}
}

// describe lists the keys of a catalog.
func describe(c *database.Catalog) string {
	var all []string
	for _, t := range c.Tables {
		for _, key := range t.Keys() {
			all = append(all, t.Spell(key))
		}
		for _, key := range t.ForeignKeys {
			all = append(all, t.Spell(key.Columns)+"="+c.Tables[key.Parent].Spell(key.ParentColumns))
		}
	}
	return strings.Join(all, " ")
}

func TestInfer(t *testing.T) {
	type all = []files.File
	for name, test := range map[string]struct {
		files all
		want  string
	}{
		"spellings": {all{
			file("categories", 9, "id", serial), file("tbl_people", 60, "PersonID", serial), file("addresses", 40, "id", serial), file("departments", 7, "id", serial),
			file("x", 300, "category", upTo(9), "personid", upTo(60), "billing_address_id", upTo(40), "dept_no", upTo(7)),
		}, "categories.id tbl_people.PersonID addresses.id departments.id " +
			"x.category=categories.id x.personid=tbl_people.PersonID x.billing_address_id=addresses.id x.dept_no=departments.id"},
		"small numbers": {all{
			file("orders", 400, "id", serial, "quantity", upTo(100), "store_id", upTo(3), "sort_order", upTo(9), "order_status_id", upTo(5), "score", upTo(400)),
			file("customers", 100, "id", serial, "orders", upTo(300), "age", upTo(90), "rabatt", upTo(100), "order_count", upTo(20)),
			file("shippers", 3, "id", serial, "rank", serial),
		}, "orders.id customers.id shippers.id"},
		"trees": {all{
			file("employees", 80, "id", serial, "manager_id", earlier, "grade", upTo(6)), file("nodes", 200, "id", serial, "ylempi", earlier),
			file("sales", 500, "id", serial, "sales_rep_id", upTo(70)),
		}, "employees.id employees.manager_id=employees.id nodes.id nodes.ylempi=nodes.id sales.id sales.sales_rep_id=employees.id"},
		"by values": {all{
			file("asiakkaat", 137, "tunnus", serial), file("tuotteet", 50, "koodi", spelled("T-%05d", serial)), file("myymälät", 40, "id", sparse(serial)),
			file("tilaukset", 900, "tunnus", serial, "ostaja", upTo(137), "tavara", spelled("T-%05d", upTo(50)), "paikka", sparse(upTo(40)), "kpl", upTo(12)),
		}, "asiakkaat.tunnus tuotteet.koodi myymälät.id tilaukset.tunnus " +
			"tilaukset.ostaja=asiakkaat.tunnus tilaukset.tavara=tuotteet.koodi tilaukset.paikka=myymälät.id"},
		"composite": {all{
			file("orders", 50, "order_id", serial), file("tags", 4, "id", serial),
			file("lines", 150, "order_id", each(3), "line", within(3)), file("order_tags", 100, "order_id", each(2), "tag_id", within(4)),
			file("returns", 40, "id", serial, "order_id", upTo(50), "line", upTo(3)),
		}, "orders.order_id tags.id lines.order_id,line lines.order_id=orders.order_id order_tags.order_id,tag_id " +
			"order_tags.order_id=orders.order_id order_tags.tag_id=tags.id returns.id returns.order_id,line=lines.order_id,line"},
		"codes, of which some are unknown": {all{
			file("airports", 300, "faa", code(serial)), file("planes", 80, "tailnum", spelled("N%dAA", serial)),
			file("flights", 900, "tailnum", spelled("N%dAA", upTo(100)), "origin", code(upTo(3)), "dest", code(upTo(305))),
		}, "airports.faa planes.tailnum flights.tailnum=planes.tailnum flights.origin=airports.faa flights.dest=airports.faa"},
		"scales that end where a table does": {all{
			file("irises", 150, "id", serial), file("stadiums", 20, "id", serial), file("survey", 900, "wellbeing", upTo(150), "shirt_no", upTo(20)),
		}, "irises.id stadiums.id"},
		"one to one, and a copied cell": {all{
			file("profiles", 50, "user_id", serial), file("users", 50, "id", serial, "email", spelled("u%d@example.org", serial)),
			file("logins", 200, "user_id", each(4), "user_email", spelled("u%d@example.org", each(4))),
		}, "profiles.user_id profiles.user_id=users.id users.id users.email logins.user_id=users.id"},
	} {
		d, err := files.Read(t.Context(), test.files, table.ReadOptions{Header: new(true)})
		if err != nil {
			t.Fatal(err)
		}
		keys.Infer(d)
		if got := describe(d.Catalog); got != test.want {
			t.Errorf("%s:\n got %s\nwant %s", name, got, test.want)
		}
	}
}
