package database_test

import (
	"database/sql"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	_ "modernc.org/sqlite"

	"github.com/ebb-sampler/ebb/pkg/database"
	"github.com/ebb-sampler/ebb/pkg/table"
)

// goods returns a table, and some rows of it.
func goods(dialect string) (*database.Table, *table.Schema, [][]float64) {
	t := &database.Table{Name: "goods", Dialect: dialect, Columns: []database.Column{
		{Name: "n", Type: "integer", Class: database.Integer}, {Name: "price", Type: "numeric", Class: database.Decimal},
		{Name: "x", Type: "double precision", Class: database.Float}, {Name: "Sort", Type: "varchar(9)", Class: database.Text},
		{Name: "sold", Type: "date", Class: database.Date}, {Name: "new", Type: "boolean", Class: database.Boolean},
		{Name: "email", Type: "text", Class: database.Text},
	}}
	s := &table.Schema{Columns: []table.Column{
		{Kind: table.Integer}, {Kind: table.Real, Decimals: 2}, {Kind: table.Real, Decimals: 2},
		{Kind: table.Category, Levels: []string{"", " a", "2", "A_b", "a", "éa%"}},
		{Kind: table.Date, Layout: "2006-01-02"}, {Kind: table.Boolean, Levels: []string{"0", "1"}},
		{Kind: table.Identifier, Look: table.Look{Style: "email"}},
	}}
	values := [][]float64{{-3, 0, 1, 2, 7}, {0, 0.1, 0.3, 2, 2.5}, {-1.5, 0, 0.1, 2}, {0, 1, 2, 3, 4, 5}, {1704067200, 1706659200}, {0, 1}, {1, 2, 3}}
	r, rows := rand.New(rand.NewPCG(1, 2)), make([][]float64, 40)
	for i := range rows {
		for _, some := range values {
			rows[i] = append(rows[i], append(some, math.NaN())[r.IntN(len(some)+1)])
		}
	}
	return t, s, rows
}

// filling returns the SQL that makes the table of goods, with a first column that numbers its rows.
func filling(described *database.Table, s *table.Schema, rows [][]float64) string {
	create := "CREATE TEMPORARY TABLE goods (place integer"
	for _, c := range described.Columns {
		create += fmt.Sprintf(", %q %s", c.Name, c.Type)
	}
	statements := []string{create + ")"}
	for i, row := range rows {
		insert := fmt.Sprint("INSERT INTO goods VALUES (", i)
		for j, v := range row {
			if math.IsNaN(v) {
				insert += ", NULL"
			} else {
				insert += ", '" + s.Columns[j].Format(v) + "'"
			}
		}
		statements = append(statements, insert+")")
	}
	return strings.Join(statements, ";")
}

var forms = strings.Split(`@ = @;@ <> @;@ < @;@ >= @;@ + @;@ - @;@ * @;@ / @;@ % @;@ AND @;@ OR @;(NOT @);(@);(@);- @;@ IS NULL;@ NOT NULL;@ IS NOT @;(@ IS TRUE);`+
	`@ IN (@, @);@ NOT IN ('a', 2, NULL);(@) BETWEEN (@) AND @;(@) NOT BETWEEN 0 AND 2;length(Sort);(Sort LIKE 'a%');([sort] NOT LIKE '_!_B' ESCAPE '!');`+
	`(email GLOB '*[^a-m].*@example.???');abs(@);round(@, 1);coalesce(@, @);lower(Sort || n);trim(Sort);substr(Sort, n, 2);instr(email, 'a');typeof(@);`+
	`CAST(@ AS INTEGER);CAST(@ AS REAL);CAST(n AS TEXT);CASE WHEN @ THEN @ ELSE @ END;CASE @ WHEN @ THEN @ END`, ";")

var leaves = strings.Fields(`n n price x Sort sold new "n" 0 1 2 0.3 2.5 NULL 'a' '2' '2024-01-15' "other" TRUE`)

func expression(r *rand.Rand, depth int) string {
	if depth == 0 {
		return leaves[r.IntN(len(leaves))]
	}
	parts := strings.Split(strings.Replace(forms[r.IntN(len(forms))], "*@e", "*\x00e", 1), "@")
	for k := range parts[1:] {
		parts[k] += expression(r, r.IntN(depth))
	}
	return strings.Replace(strings.Join(parts, ""), "\x00", "@", 1)
}

func TestChecksAgreeWithSQLite(t *testing.T) {
	db, err := sql.Open("sqlite", ":memory:")
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	described, s, rows := goods("sqlite")
	db.SetMaxOpenConns(1)
	if _, err := db.Exec(filling(described, s, rows)); err != nil {
		t.Fatal(err)
	}
	r, failing := rand.New(rand.NewPCG(3, 4)), 0
	for range 2000 {
		text := expression(r, 1+r.IntN(4))
		var want string
		if err := db.QueryRow("SELECT group_concat((NOT (" + text + ")) IS NOT 1, '' ORDER BY place) FROM goods").Scan(&want); err != nil {
			t.Fatalf("%s: %v", text, err)
		}
		check, err := database.ParseCheck(described, text)
		if err != nil {
			t.Fatal(err)
		}
		failing += strings.Count(want, "0")
		for i, row := range rows {
			if check.Holds(s, row) != (want[i] == '1') {
				t.Errorf("%s: SQLite says %c of %v", text, want[i], row)
				break
			}
		}
	}
	if failing < 10_000 {
		t.Errorf("only %d verdicts were against a row", failing)
	}
}

func TestChecksNameTheirColumnsOrAreRefused(t *testing.T) {
	described, _, _ := goods("sqlite")
	if check, err := database.ParseCheck(described, `x > N AND length("sort") < x`); err != nil || !slices.Equal(check.Columns(), []int{0, 2, 3}) {
		t.Errorf("got %v, %v", check, err)
	}
	for _, text := range []string{"", "n >", "m > 0", "sold < CURRENT_DATE", "date(sold) = sold", "json_valid(Sort)", "n IN (SELECT 1)", "n & 1", "Sort LIKE email", strings.Repeat("(", 5000)} {
		if _, err := database.ParseCheck(described, text); err == nil {
			t.Errorf("%.30s is accepted", text)
		}
	}
}

func FuzzParseCheck(f *testing.F) {
	r := rand.New(rand.NewPCG(5, 6))
	for range 30 {
		f.Add(expression(r, 3), false)
	}
	f.Add(`((("Sort")::text = ANY ((ARRAY['a'::character varying])::text[])) AND ((sold + '1 day'::interval) > '2024-01-02'::date))`, true)
	f.Add(`((price)::numeric(4,1) > ('-1'::integer)::numeric) OR (POSITION(('@'::text) IN (email)) > 1) OR (email ~* '^a'::text)`, true)
	f.Fuzz(func(_ *testing.T, text string, postgres bool) {
		described, s, rows := goods(map[bool]string{false: "sqlite", true: "postgres"}[postgres])
		if check, err := database.ParseCheck(described, text); err == nil {
			for _, row := range rows {
				check.Holds(s, row)
			}
		}
	})
}

func TestDamagedCatalogs(t *testing.T) {
	for name, damage := range map[string]func(c *database.Catalog){
		"":           func(*database.Catalog) {},
		"no tables":  func(c *database.Catalog) { c.Tables = nil },
		"dialect":    func(c *database.Catalog) { c.Dialect = "x" },
		"two tables": func(c *database.Catalog) { c.Tables = append(c.Tables, c.Tables[0]) },
		"two col":    func(c *database.Catalog) { c.Tables[0].Columns[1].Name = "n" },
		"a key":      func(c *database.Catalog) { c.Tables[0].Unique = [][]int{{}} },
		"no table":   func(c *database.Catalog) { c.Tables[0].ForeignKeys[0].Parent = 1 },
		"its parent": func(c *database.Catalog) { c.Tables[0].ForeignKeys[0].ParentColumns = []int{0, 1} },
		"its col":    func(c *database.Catalog) { c.Tables[0].ForeignKeys[0].Columns = []int{-1} },
	} {
		described, _, _ := goods("")
		described.ForeignKeys = []database.ForeignKey{{Columns: []int{1}, ParentColumns: []int{0}}}
		c := &database.Catalog{Tables: []database.Table{*described}}
		damage(c)
		if err := c.Validate(); (err == nil) != (name == "") || !strings.Contains(fmt.Sprint(err), name) {
			t.Errorf("%q: %v", name, err)
		}
	}
}
