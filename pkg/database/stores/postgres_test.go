package stores_test

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"os"
	"strings"
	"testing"

	"github.com/ebb-sampler/ebb/pkg/database"
	"github.com/ebb-sampler/ebb/pkg/database/stores"
	"github.com/ebb-sampler/ebb/pkg/table"
)

const postgresRows = `
	INSERT INTO people (mood, fee, cash, initials, host, card, seen, until, wakes, waited, score, doc, tags, photo, span, bits, spot, odd) VALUES
		('NA', 1.5, 1234.56, 'ab', '10.1.2.3', '08:00:2b:01:02:03', '2024-03-31 01:30:00.25+02', 'infinity', '06:30+02', '2 days 03:00:00.5', 'NaN',
			'{"a": "secret"}', '{secret}', 'secret', '[1,5)', '101', '(1,2)', (1, 2)),
		('it''s fine', 20, -3, 'abcd', '::1', NULL, '1999-12-31 23:59:59+00', '2030-01-01', NULL, '-01:30:00', 0.1, '1', NULL, NULL, NULL, NULL, NULL, NULL);
	INSERT INTO sales.visits (day, person) VALUES ('2023-05-05', 2), ('2024-05-05', 1), ('2024-05-06', 1)`

func TestPostgresTypesComeBack(t *testing.T) {
	source := server.with(t, "postgres", postgresRows)
	d := read(t, source)
	const learnt = "SELECT id, ticket, token, mood, fee, cash, initials, host, card, seen, until, wakes, waited, score FROM people ORDER BY id; SELECT * FROM sales.visits"
	for _, name := range []string{server.fresh(t), server.with(t, "postgres")} {
		if notes := mustSave(t, d, name); len(notes) > 0 {
			t.Errorf("the notes are %q", notes)
		}
		server.expect(t, name, learnt, server.must(t, source, learnt))
		server.expect(t, name, "SELECT doc, tags, photo, span, bits, spot, odd FROM people ORDER BY id", `{}|{}|\x|empty|000|(0,0)|NULL;{}|NULL|NULL|NULL|NULL|NULL|NULL`)
		server.expect(t, name, "INSERT INTO people (fee, until, score, doc) VALUES (1, now(), 1, '1') RETURNING id, ticket, mood, token IS NULL", "3|3|sad|f")
		server.expect(t, name, "INSERT INTO sales.visits (day) VALUES (now()) RETURNING id", "4")
		for _, change := range []string{"people SET fee = 0", "people SET fee = 500", "people SET fee = NULL", "people SET mood = 'odd'", "sales.visits SET person = 9"} {
			if _, err := server.run(t, name, "UPDATE "+change); err == nil {
				t.Errorf("UPDATE %s is accepted", change)
			}
		}
	}
	if c := d.Tables[0].Columns; len(d.Tables) != 2 || c[0].Largest != 32767 || c[4].Largest != 9999 || c[6].Length != 4 || c[0].Room() != 4 || c[1].Room() != 18 || c[4].Room() != 4 {
		t.Errorf("the catalog is %+v", d.Catalog)
	}
	name := lite.fresh(t)
	mustSave(t, d, name)
	lite.expect(t, name, `SELECT mood, cash, datetime(seen), doc, count(*) FROM people JOIN "sales.visits" ON person = 1 WHERE people.id = 1`, "NA|1234.56|2024-03-30 23:30:00|{}|2")
}

func TestMadeUpValuesFitPostgresTypes(t *testing.T) {
	d := read(t, server.with(t, "postgres", postgresRows))
	var edits []table.Edit
	for _, j := range []int{0, 6} { // whose sizes are not the sink's to meet
		edits = append(edits, table.Edit{Index: j, Column: d.Rows[0].Verbatim.Schema.Columns[j], Cells: d.Rows[0].Verbatim.AppendColumn(nil, j)})
	}
	d.Rows[0].Verbatim = d.Rows[0].Frame.Edit(edits)
	name := server.with(t, "postgres")
	mustSave(t, d, name)
	server.expect(t, name, "SELECT count(token), count(card) FROM people WHERE host NOT IN ('10.1.2.3', '::1')", "2|1")
	server.expect(t, name, "SELECT obj_description(oid) FROM pg_constraint WHERE contype = 'f' AND conparentid = 0", "who's there")
	catalog, _ := json.Marshal([]any{d.Catalog, d.Rows[0].Frame.Schema})
	if source, _ := url.Parse(name); strings.Contains(string(catalog), "secret") || strings.Contains(string(catalog), source.Host) {
		t.Errorf("a cell or the address is in %s", catalog)
	}
}

func TestTypesThatCannotBeMadeUpAreRefused(t *testing.T) {
	for _, column := range []string{"odd line NOT NULL", "odd jsonb UNIQUE"} {
		source := server.with(t, "CREATE TABLE t (a int, "+column+")")
		_, err := stores.Read(t.Context(), source, stores.ReadOptions{})
		expectError(t, err, `"t.odd"`, "Drop")
		if _, err := stores.Read(t.Context(), source, stores.ReadOptions{Tables: table.ReadOptions{Drop: []string{"t.odd"}}}); err != nil {
			t.Error(err)
		}
	}
}

func TestASearchPathChoosesSchemas(t *testing.T) {
	d := read(t, server.with(t, "postgres", postgresRows)+"?search_path=sales")
	name := server.with(t, "CREATE SCHEMA staging")
	mustSave(t, d, name+"?search_path=staging")
	server.expect(t, name, "SELECT count(*), to_regclass('people') FROM staging.visits", "3|NULL")
}

func TestACycleThatCannotBeLoosenedIsRefused(t *testing.T) {
	const schema = `CREATE TABLE a (id int PRIMARY KEY, b int); CREATE TABLE b (id int PRIMARY KEY, a int REFERENCES a DEFERRABLE);
		ALTER TABLE a ADD CONSTRAINT back FOREIGN KEY (b) REFERENCES b;`
	d := read(t, server.with(t, schema, "INSERT INTO a VALUES (1, NULL); INSERT INTO b VALUES (2, 1); UPDATE a SET b = 2"))
	role := "role_" + strings.ToLower(rand.Text())
	name := server.with(t, schema, "CREATE ROLE "+role+"; GRANT SELECT ON a, b TO "+role)
	guest := name + "?role=" + role
	expectError(t, save(t, d, guest, stores.WriteOptions{}), "may not insert")
	server.must(t, name, "GRANT INSERT ON a, b TO "+role)
	_, err := stores.Create(t.Context(), guest, d.Catalog, stores.WriteOptions{})
	expectError(t, err, `table "a"`, `"back"`, `cycle with table "b"`)
	server.must(t, name, "ALTER TABLE a ALTER CONSTRAINT back DEFERRABLE")
	mustSave(t, d, guest)
	server.expect(t, name, "SELECT * FROM a, b", "1|2|2|1")
}

func TestALargeDatabaseIsRefusedUnread(t *testing.T) {
	source := server.with(t, "CREATE TABLE t (a int, b int); UPDATE pg_class SET reltuples = 6e8 WHERE relname = 't'")
	if _, err := stores.Read(t.Context(), source, stores.ReadOptions{}); !errors.Is(err, table.ErrLimit) {
		t.Errorf("the error is %v", err)
	}
}

func TestPasswordsStayOutOfMessages(t *testing.T) {
	// None of these gets as far as a connection.
	names := []string{
		"postgres://me:hush/hush@127.0.0.1/shop", "postgres://me:12?hush@127.0.0.1/shop", "postgres://me:hush@hush@127.0.0.1/shop",
		"postgres://me:hush%zz@127.0.0.1/shop", "postgresql://127.0.0.1/shop?sslmode=odd&password=hush", "postgres://127.0.0.1/shop?password=hush@hush",
		"postgresql+psycopg://me:hush@127.0.0.1/shop", "mysql://me:hush@127.0.0.1/shop",
	}
	if address, err := url.Parse(os.Getenv("EBB_POSTGRES")); err == nil && address.Host != "" {
		names = append(names, "postgres://ebb:hush@"+address.Host+"/shop", "postgres://"+address.Host+"/shop?user=ebb&password=hush")
	}
	for _, name := range names {
		_, readErr := stores.Read(t.Context(), name, stores.ReadOptions{})
		_, writeErr := stores.Create(t.Context(), name, &database.Catalog{}, stores.WriteOptions{})
		if said := fmt.Sprint(stores.Display(name), readErr, writeErr); readErr == nil || writeErr == nil || strings.Contains(said, "hush") {
			t.Errorf("%s gives %s", name, said)
		}
	}
}

func TestOnlyANetworkKeepsItsMask(t *testing.T) {
	source, name := server.fresh(t), server.fresh(t)
	server.must(t, source, "CREATE TABLE nets (net inet); INSERT INTO nets VALUES ('10.1.0.0/16'), ('10.2.3.4/16')")
	server.must(t, name, "CREATE TABLE nets (net cidr)")
	mustSave(t, read(t, source), name)
	server.expect(t, name, "SELECT net FROM nets ORDER BY 1", "10.1.0.0/16;10.2.3.4/32")
}
