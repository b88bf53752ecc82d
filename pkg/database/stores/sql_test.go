package stores_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/ebb-sampler/ebb/pkg/database"
	"github.com/ebb-sampler/ebb/pkg/database/stores"
	"github.com/ebb-sampler/ebb/pkg/table"
)

// across runs a test for each pair of dialects, with a source that some statements have made.
func across(t *testing.T, script string, test func(t *testing.T, d *database.Database, to engine)) {
	each(t, inSQL, func(t *testing.T, from engine) {
		d := read(t, from.with(t, script))
		each(t, inSQL, func(t *testing.T, to engine) { test(t, d, to) })
	})
}

func TestNamesAndTextsStayAsTheyAre(t *testing.T) {
	const name, column = `"it's ""t""; --"`, `"a ? $1 %s, [b]"`
	texts := []string{"", "NA", "NULL", `\N`, " a ", "'); SELECT 1; --", "a\tb\nc\r\\", `\.`, "'=1+2", "e\u0301\u00a0", "007", "1.50", "Infinity"}
	script := "CREATE TABLE " + name + " (n INTEGER PRIMARY KEY, " + column + " TEXT NOT NULL UNIQUE, na TEXT NOT NULL);"
	for i, text := range texts {
		script += fmt.Sprintf("INSERT INTO %s VALUES (%d, '%s', 'NA');", name, i, strings.ReplaceAll(text, "'", "''"))
	}
	across(t, script, func(t *testing.T, d *database.Database, to engine) {
		if slices.Contains(slices.Concat(d.Rows[0].Hashes...), 0) {
			t.Error("a text is read as a blank")
		}
		copied := to.fresh(t)
		mustSave(t, d, copied)
		to.expect(t, copied, "SELECT "+column+" FROM "+name+" WHERE na = 'NA' ORDER BY n", strings.Join(texts, ";"))
	})
}

// counted is a query for the numbers 1 to 60, as n.
const counted = "WITH RECURSIVE s (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM s WHERE n < 60) SELECT"

func TestEmptyTextsAmongOtherValuesComeBack(t *testing.T) {
	script := `CREATE TABLE t (day TEXT NOT NULL, remark TEXT NOT NULL, amount TEXT, doc TEXT);
		INSERT INTO t ` + counted + ` CASE WHEN n % 2 = 0 THEN '' ELSE (1950 + n) || '-01-31' END,
			CASE WHEN n % 2 = 0 THEN '' ELSE 'please ring twice at door ' || n END, n || '.25', '{"n": ' || n || '}' FROM s`
	each(t, inSQL, func(t *testing.T, e engine) {
		d, name := read(t, e.with(t, script)), e.fresh(t)
		columns := d.Rows[0].Frame.Schema.Columns
		if got := fmt.Sprintf("%s %s %s", columns[0].Kind, columns[1].Kind, columns[2].Kind); got != "date identifier real" {
			t.Errorf("the kinds are %s", got)
		}
		d.Rows[0].Verbatim = d.Rows[0].Frame
		mustSave(t, d, name)
		e.expect(t, name, "SELECT count(*), min(amount) FROM t WHERE day = '' AND remark = ''", "30|10.25")
		e.expect(t, name, "SELECT count(*) FROM t WHERE remark LIKE 'please%' OR doc <> '{}'", "0")
	})
}

func TestGeneratedColumnsAreComputed(t *testing.T) {
	script := `CREATE TABLE t (a INTEGER, twice INTEGER GENERATED ALWAYS AS (a * 2) STORED NOT NULL, b TEXT);
		CREATE INDEX doubled ON t (twice); INSERT INTO t (a, b) VALUES (3, 'x'), (4, 'y')`
	each(t, inSQL, func(t *testing.T, from engine) {
		d := read(t, from.with(t, script))
		each(t, inSQL, func(t *testing.T, to engine) {
			name := to.fresh(t)
			mustSave(t, d, name)
			to.expect(t, name, "SELECT * FROM t WHERE twice > 0 ORDER BY a", "3|6|x;4|8|y")
			if from.name == to.name {
				to.must(t, name, "UPDATE t SET a = 5")
				to.expect(t, name, "SELECT twice FROM t", "10;10")
			}
		})
	})
}

func TestCyclesLoad(t *testing.T) {
	d := read(t, lite.with(t, `CREATE TABLE teams (id INTEGER PRIMARY KEY, head INTEGER NOT NULL REFERENCES staff);
		CREATE TABLE staff (id INTEGER PRIMARY KEY, team INTEGER NOT NULL REFERENCES teams);
		INSERT INTO teams VALUES (1, 7); INSERT INTO staff VALUES (7, 1), (8, 1)`))
	each(t, inSQL, func(t *testing.T, e engine) {
		name := e.fresh(t)
		mustSave(t, d, name)
		e.must(t, name, map[string]string{"sqlite": "DELETE FROM teams; DELETE FROM staff", "postgres": "TRUNCATE teams, staff"}[e.name])
		mustSave(t, d, name)
		if got := structure(read(t, name).Catalog); got != structure(d.Catalog) {
			t.Errorf("the catalog is\n%s", got)
		}
		e.expect(t, name, "SELECT count(*) FROM staff JOIN teams ON team = teams.id", "2")
	})
}

func TestUniqueIndexesOfExpressionsGiveKeys(t *testing.T) {
	script := `CREATE TABLE t (login TEXT, owner INTEGER, main INTEGER);
		CREATE UNIQUE INDEX logins ON t (lower(login)); CREATE UNIQUE INDEX mains ON t (owner) WHERE main = 1;
		INSERT INTO t VALUES ('a', 1, 1), ('B', 1, 0)`
	across(t, script, func(t *testing.T, d *database.Database, to engine) {
		if got := fmt.Sprint(d.Tables[0].Unique); got != "[[0]]" {
			t.Errorf("the unique keys are %s", got)
		}
		name := to.fresh(t)
		mustSave(t, d, name)
		for _, row := range []string{"('b', 2, 0)", "('c', 1, 1)"} {
			if _, err := to.run(t, name, "INSERT INTO t VALUES "+row); err == nil {
				t.Errorf("%s is accepted", row)
			}
		}
	})
}

func TestUndeclaredKeysAreInferred(t *testing.T) {
	script := `CREATE TABLE customers (id INTEGER, age INTEGER); CREATE TABLE orders (id INTEGER PRIMARY KEY, customer_id INTEGER);
		INSERT INTO customers ` + counted + ` n, 20 + n % 7 FROM s; INSERT INTO orders ` + counted + ` n, 1 + n / 2 FROM s`
	across(t, script, func(t *testing.T, d *database.Database, to engine) {
		name := to.fresh(t)
		mustSave(t, d, name)
		if got := structure(read(t, name).Catalog); !strings.Contains(got, "orders.customer_id=customers.id") {
			t.Errorf("the catalog is\n%s", got)
		}
	})
}

func TestOptionsNameTablesAndColumns(t *testing.T) {
	each(t, inSQL, func(t *testing.T, e engine) {
		source := e.with(t, "shop", "rows", "CREATE TABLE schema_migrations (version TEXT); INSERT INTO schema_migrations VALUES ('1')")
		d, err := stores.Read(t.Context(), source, stores.ReadOptions{Keys: []string{"customers.referrer="}, Tables: table.ReadOptions{
			Drop: []string{"regions", "orders.placed", "orders.total", "customers.email", "lines.order_id"}, Types: map[string]table.Kind{"lines.place": table.Category},
		}})
		if err != nil {
			t.Fatal(err)
		}
		name := e.fresh(t)
		mustSave(t, d, name)
		got := structure(read(t, name).Catalog)
		if strings.Count(got, "=") != 2 || !strings.Contains(got, "orders has 1 checks, integer!, integer!, text10!") || strings.Contains(got, "migrations") {
			t.Errorf("the catalog is\n%s", got)
		}
		if kind := d.Rows[d.Index("lines")].Frame.Schema.Columns[0].Kind; kind != table.Category {
			t.Errorf("the kind is %s", kind)
		}
		if _, err := stores.Read(t.Context(), source, stores.ReadOptions{Tables: table.ReadOptions{Drop: []string{"total"}}}); !errors.Is(err, table.ErrUnknownColumn) {
			t.Errorf("the error is %v", err)
		}
	})
}

func TestExistingTablesMustFit(t *testing.T) {
	d := read(t, lite.with(t, "CREATE TABLE OrderLine (OrderId INTEGER, Note TEXT); INSERT INTO OrderLine VALUES (3, 'x')"))
	each(t, inSQL, func(t *testing.T, e engine) {
		name := e.with(t, "CREATE TABLE order_line (note TEXT, extra INTEGER NOT NULL DEFAULT 9, order_id INTEGER)")
		mustSave(t, d, name)
		e.expect(t, name, "SELECT * FROM order_line", "x|9|3")
		for columns, part := range map[string]string{"note TEXT": `no column "OrderId"`, "note TEXT, order_id INT, extra INT NOT NULL": `"extra"`} {
			_, err := stores.Create(t.Context(), e.with(t, "CREATE TABLE order_line ("+columns+")"), d.Catalog, stores.WriteOptions{})
			expectError(t, err, part)
		}
	})
}

// A catalog comes from a model file, in which any text can stand.
func TestACatalogCannotAddStatements(t *testing.T) {
	each(t, inSQL, func(t *testing.T, e engine) {
		d := read(t, e.with(t, "CREATE TABLE t (a INTEGER, b INTEGER); INSERT INTO t VALUES (1, 2)"))
		const extra = "; CREATE TABLE extra (x INTEGER); --"
		described := &d.Tables[0]
		described.Columns[0].Type, described.Columns[0].Default = "INTEGER)"+extra, "1))"+extra
		described.Columns[1].Type, described.Columns[1].Generated = "INTEGER, c INTEGER", "1) STORED)"+extra
		described.Checks = []string{"a > 0))" + extra, "a IN (SELECT 1)", "unheard_of(a)", "a > 0 /* kept */"}
		described.Indexes = []database.Index{{Name: "i", Terms: []string{"a)" + extra}}, {Name: "j", Terms: []string{"a"}, Where: "a > 0" + extra}}
		name := e.fresh(t)
		if notes := mustSave(t, d, name); len(notes) != 5 {
			t.Errorf("the notes are %q", notes)
		}
		if got := structure(read(t, name).Catalog); !strings.HasPrefix(got, "t has 1 checks, integer, integer") || strings.Contains(got, "extra") {
			t.Errorf("the catalog is\n%s", got)
		}
		described.PrimaryKey = []int{2}
		expectError(t, save(t, d, e.fresh(t), stores.WriteOptions{}), "damaged")
	})
}
