package ebb_test

import (
	"bytes"
	"database/sql"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/ebb-sampler/ebb"
)

const shopSchema = `
create table statuses(id integer primary key, label text not null unique);
create table stores(id integer primary key, opened date not null, manager_id integer references staff(id));
create table staff(id integer primary key, email varchar(26) not null unique, store_id integer not null references stores(id), boss_id integer references staff(id),
	grade text not null check(grade in ('a', 'b', 'c', 'd', 'e', 'f', 'g', 'h', 'i', 'j', 'k', 'l', 'm', 'n', 'o')));
create table customers(id text primary key, segment text not null, signed_up date not null, last_order date);
create table addresses(id integer primary key, customer_id text not null references customers(id), town text not null);
create table listings(id integer primary key, kind text not null, price numeric(8,2) not null, launched date not null);
create table orders(id integer primary key, customer_id text not null references customers(id), address_id integer references addresses(id),
	status_id integer not null references statuses(id), placed date not null, net numeric(10,2) not null, tax numeric(10,2) not null);
create table order_lines(order_id integer not null references orders(id), line integer not null, listing_id integer not null references listings(id),
	quantity integer not null, unit_price numeric(8,2) not null, primary key(order_id, line), unique(order_id, listing_id), check(quantity <> 3 or unit_price < 20));
create table returns(order_id integer not null, line integer not null, foreign key(order_id, line) references order_lines(order_id, line));
create table audit(id integer primary key, note text);`

func openSQLite(t *testing.T, path string) *sql.DB {
	db, err := sql.Open("sqlite", path)
	check(err)
	t.Cleanup(func() { check(db.Close()) })
	return db
}

// makeShop writes a database in which trade customers order more, and mostly tools.
func makeShop(t *testing.T, path string) {
	db, random := openSQLite(t, path), rand.New(rand.NewPCG(1, 2))
	var script strings.Builder
	insert := func(table, values string, a ...any) {
		fmt.Fprintf(&script, "insert into %s values(%s);\n", table, fmt.Sprintf(values, a...))
	}
	day := func(n int) string { return time.Date(2024, 1, 1+n, 0, 0, 0, 0, time.UTC).Format("'2006-01-02'") }
	insert("statuses", "1, 'open'), (2, 'shipped'), (3, 'cancelled'")
	for id := range 60 {
		if insert("staff", "%d, 'secret%d@corp.example', %d, nullif(%d, %[1]d), '%[5]c'", id+1, id, id/5+1, id/5*5+1, 'a'+id%15); id%5 == 0 {
			insert("stores", "%d, %s, %d", id/5+1, day(-random.IntN(900)), id+1)
		}
	}
	price, launch := func(id int) float64 { return float64(500+id*37%3000) / 100 }, func(id int) int { return id*7%400 - 200 }
	for id := range 300 {
		insert("listings", "%d, '%s', %.2f, %s", id+1, []string{"tools", "toys"}[id%2], price(id), day(launch(id)))
	}
	order := 0
	for c := range 400 {
		key, signedUp, last := fmt.Sprintf("'KEY-%06d'", random.IntN(1000)*1000+c), random.IntN(300), "null"
		insert("addresses", "%d, %s, 'Ulm'), (%d, %[2]s, 'Kiel'", 2*c+1, key, 2*c+2)
		for n, now := random.IntN([]int{8, 3}[c%2]), signedUp; n > 0; n-- {
			order, now = order+1, now+random.IntN(30)
			net, first := 0.0, random.IntN(300)
			for line, lines, id := 1, 1+random.IntN(3), first; line <= lines; id = (id + 1 + random.IntN(9)) % 300 {
				if launch(id) > now || id%2 != c%2 && random.IntN(10) > 0 {
					continue
				}
				quantity := 1 + random.IntN(map[bool]int{true: 4, false: 2}[price(id) < 20])
				insert("order_lines", "%d, %d, %d, %d, %.2f", order, line, id+1, quantity, price(id))
				if random.IntN(10) == 0 {
					insert("returns", "%d, %d", order, line)
				}
				line, net = line+1, net+float64(quantity)*price(id)
			}
			last = day(now)
			insert("orders", "%d, %s, %d, %d, %s, %.2f, %.2f", order, key, 2*c+1+random.IntN(2), 1+random.IntN(3), last, net, math.Round(19*net+1e-6)/100)
		}
		insert("customers", "%s, '%s', %s, %s", key, []string{"trade", "family"}[c%2], day(signedUp), last)
	}
	_, err := db.Exec(shopSchema + "begin;" + script.String() + "commit;")
	check(err)
}

func TestANewShopKeepsItsKeysRulesAndStructure(t *testing.T) {
	ctx, dir := t.Context(), t.TempDir()
	in := func(name string) string { return filepath.Join(dir, name) }
	makeShop(t, in("shop.sqlite"))
	var e ebb.Engine
	defer e.Close()
	m := e.Untrained(ebb.From(in("shop.sqlite")), ebb.TrainOptions{Width: 16, Depth: 2, Updates: 150})
	sample := func(m *ebb.Model, to ebb.Destination, o ebb.DatabaseOptions) error {
		to.Name = in(to.Name)
		_, err := e.SampleDatabase(ctx, m, to, o)
		return err
	}
	if err := sample(m, ebb.Destination{Name: "shop.sqlite", Append: true}, ebb.DatabaseOptions{}); !errors.Is(err, ebb.ErrOverwrite) {
		t.Errorf("writing into the source gave %v", err)
	}
	if _, err := e.Sample(ctx, m, ebb.To(in("rows.csv")), ebb.SampleOptions{}); !errors.Is(err, ebb.ErrDatabase) {
		t.Errorf("sampling one table gave %v", err)
	}
	check(sample(m, ebb.Destination{Name: "new.sqlite"}, ebb.DatabaseOptions{Seed: 1, SaveModel: in("shop.safetensors")}))
	stored, err := e.Open(ctx, in("shop.safetensors"), ebb.OpenOptions{})
	check(err)
	check(sample(stored, ebb.Destination{Name: "again.sqlite"}, ebb.DatabaseOptions{Seed: 1, Job: ebb.JobOptions{Batch: 333}}))
	read := func(name string) []byte {
		data, err := os.ReadFile(in(name))
		check(err)
		return data
	}
	if !bytes.Equal(read("new.sqlite"), read("again.sqlite")) {
		t.Error("the stored model gives other rows")
	}
	if bytes.Contains(append(read("new.sqlite"), read("shop.safetensors")...), []byte("secret")) {
		t.Error("a real address is kept")
	}
	if sample(stored, ebb.Destination{Name: "new.sqlite"}, ebb.DatabaseOptions{}) == nil {
		t.Error("tables with rows are written to")
	}
	check(sample(stored, ebb.Destination{Name: "new.sqlite", Append: true}, ebb.DatabaseOptions{Seed: 1}))

	db := openSQLite(t, in("new.sqlite"))
	db.SetMaxOpenConns(1)
	_, err = db.Exec("attach ? as real", in("shop.sqlite"))
	check(err)
	const lines = " from order_lines join orders o on o.id = order_id join listings l on l.id = listing_id join customers c on c.id = o.customer_id"
	for _, c := range []struct {
		query  string
		lo, hi float64
	}{
		{"select count(*) from pragma_foreign_key_check", 0, 0},
		{"select count(*) from pragma_integrity_check where integrity_check <> 'ok'", 0, 0},
		{"select count(*) from customers", 800, 800},
		{"select count(*) from (select * from statuses intersect select * from real.statuses)", 3, 3},
		{"select count(*) from orders where id in (select id from real.orders)", 0, 0},
		{"select count(*) from customers where id in (select id from real.customers)", 0, 2},
		{"select max(length(email)) from staff", 10, 26},
		{"select avg(f.store_id = s.id) from stores s join staff f on f.id = s.manager_id", 1, 1},
		{"select sum(a.store_id = b.store_id) * 1.0 / (select count(*) from staff) from staff a join staff b on a.boss_id = b.id", 0.7, 0.8},
		{"select sum(abs(net - (select sum(quantity * unit_price) from order_lines where order_id = o.id)) > 0.006) from orders o", 0, 0},
		{"select sum(abs(tax - 0.19 * net) > 0.006) from orders", 0, 0},
		{"select sum(last_order is not m) from customers left join (select customer_id k, max(placed) m from orders group by 1) on k = id", 0, 0},
		{"select avg(a.customer_id = o.customer_id) from orders o join addresses a on a.id = address_id", 1, 1},
		{"select sum(placed < signed_up or placed < launched or unit_price <> price)" + lines, 0, 0},
		{"select avg((segment = 'trade') = (kind = 'tools'))" + lines, 0.8, 0.97},
		{"select avg(segment = 'trade') from orders join customers c on c.id = customer_id", 0.7, 0.85},
		{"select count(*) * 0.5 / (select count(*) from real.order_lines) from order_lines", 0.85, 1.15},
	} {
		var got float64
		if err := db.QueryRow(c.query).Scan(&got); err != nil || got < c.lo || got > c.hi {
			t.Errorf("%s: got %g, want %g to %g (%v)", c.query, got, c.lo, c.hi, err)
		}
	}
}
