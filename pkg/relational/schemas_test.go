package relational

import (
	"database/sql"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ebb-sampler/ebb/internal/must"
	"github.com/ebb-sampler/ebb/pkg/database/sqlite"
	"github.com/ebb-sampler/ebb/pkg/model/tabular"
	"github.com/ebb-sampler/ebb/pkg/table"
)

// prelude gives a script the numbers i from 1 to 600, each with scattered numbers x and y.
const prelude = `create temp table n as with recursive n(i, x) as (select 1, 12345 union all select i + 1, x * 48271 % 2147483647 from n where i < 600)
	select i, x, x / 10007 as y from n;`

// expectOf learns the SQLite database that a script makes, and writes a new one of twice its size.
// No table may be short, SQLite must find its keys and checks kept, and each condition must be true there.
func expectOf(t *testing.T, script string, conditions ...string) {
	t.Helper()
	ctx, from, to := t.Context(), filepath.Join(t.TempDir(), "real.sqlite"), filepath.Join(t.TempDir(), "new.sqlite")
	open := func(path string) *sql.DB {
		db := must.Get(sql.Open("sqlite", path))
		t.Cleanup(func() { must.Get(0, db.Close()) })
		return db
	}
	must.Get(open(from).Exec("begin;" + prelude + script + "; commit"))
	db := must.Get(sqlite.Read(ctx, from, table.ReadOptions{}))
	db.Link(nil)
	m := must.Get(must.Get(Prepare(ctx, db, Options{})).Train(ctx, tabular.Options{Width: 8, Depth: 1, Updates: 40}))

	sink := must.Get(sqlite.Create(ctx, to, m.Catalog, sqlite.WriteOptions{}))
	defer sink.Discard()
	must.Get(sink.Begin(ctx, m.Schemas()))
	for part, err := range m.Sample(ctx, runHere, Request{Seed: 1, Scales: m.Divide(2)}) {
		if err != nil || len(part.Shortages) > 0 {
			t.Fatal(err, part)
		}
		for _, at := range m.Order {
			if rows := m.Copied(at); rows != nil {
				must.Get(0, sink.Copy(ctx, at, rows))
			} else if rows := part.Frames[at]; rows != nil {
				must.Get(0, sink.Write(ctx, at, rows))
			}
		}
	}
	if err := sink.Commit(ctx); err != nil {
		t.Fatal(err)
	}
	written := open(to)
	for _, condition := range append(conditions, "count(*) = 0 from pragma_foreign_key_check", "integrity_check = 'ok' from pragma_integrity_check") {
		var holds bool
		if err := written.QueryRow("select " + condition).Scan(&holds); !holds {
			t.Errorf("not true: %s (%v)", condition, err)
		}
	}
}

func TestTheRowsOfATenantStayWithinIt(t *testing.T) {
	expectOf(t, `create table tenants(id integer primary key);
		create table users(tenant_id int not null references tenants, id int not null, primary key(tenant_id, id));
		create table notes(tenant_id int not null, id int not null, sender int not null, reader int not null, primary key(tenant_id, id),
			foreign key(tenant_id, sender) references users, foreign key(tenant_id, reader) references users);
		insert into tenants select i from n where i <= 20;
		insert into users select i % 20 + 1, (i - 1) / 20 from n where i <= 100;
		insert into notes select x % 20 + 1, i, y % 5, (y + 1 + i % 4) % 5 from n where i <= 300`,
		"count(*) = 200 and min(id) > 4 from users",
		"count(*) between 500 and 700 and sum(sender = reader) = 0 from notes")
}

func TestSerialNumbersKeepTheirChecks(t *testing.T) {
	expectOf(t, `create table accounts(id integer primary key check(id between 1000 and 9999), amount real);
		insert into accounts select 1000 + i, x % 1000 / 10.0 from n where i <= 50`,
		"count(*) = 100 and min(id) = 1000 from accounts")
}

func TestStandInsKeepChecksAndKeys(t *testing.T) {
	expectOf(t, `create table limits(lo int not null, hi int not null check(hi > 10), day date not null, check(lo < hi), unique(day, lo));
		insert into limits values(4321, 8765, '2024-03-05'), (4322, 8766, '2024-03-06')`,
		"count(*) = 4 and max(hi) < 4321 from limits")
}

func TestLateLinksKeepTheirChecks(t *testing.T) {
	expectOf(t, `create table posts(id integer primary key, parent_id int references posts check(parent_id < id));
		insert into posts select i, iif(i > 20, 1 + x % (i - 1), null) from n where i <= 200`,
		"count(parent_id) > 300 from posts")
}

func TestASumKeepsItsCheck(t *testing.T) {
	expectOf(t, `create table carts(id integer primary key, total int not null check(total <= 40));
		create table picks(cart_id int not null references carts, amount int not null);
		insert into picks select (i + 1) / 2, iif(i % 2, 1 + (i + 1) / 2 % 30, 1 + x % (39 - (i + 1) / 2 % 30)) from n where i <= 200;
		insert into carts select cart_id, sum(amount) from picks group by 1`,
		"avg(total = (select sum(amount) from picks where cart_id = id)) > 0.6 from carts")
}

func TestAPairOfCopiedTablesIsCopied(t *testing.T) {
	expectOf(t, `create table roles(id integer primary key, label text);
		create table permissions(id integer primary key, label text);
		create table grants(role_id int references roles, permission_id int references permissions, primary key(role_id, permission_id));
		insert into roles values(1, 'viewer'), (2, 'editor');
		insert into permissions values(1, 'read'), (2, 'write');
		insert into grants values(1, 1), (2, 1), (2, 2)`,
		"group_concat(role_id || permission_id) = '11,21,22' from grants")
}

func TestHomesAreNotCopied(t *testing.T) {
	expectOf(t, `create table locations(id integer primary key, label text);
		create table customers(id integer primary key, location_id int not null references locations);
		insert into locations select i, 'cottage ' || char(97 + i % 26, 97 + i / 26) from n where i <= 40;
		insert into customers select i, i from n where i <= 40`,
		"count(*) = 80 and min(id) > 40 from locations")
}

func TestTheLongTailOfACopiedTableIsUsed(t *testing.T) {
	expectOf(t, `create table products(id integer primary key, label text);
		create table sales(id integer primary key, product_id int not null references products);
		insert into products select i, 'article ' || i from n where i <= 400;
		insert into sales select i, iif(i % 4, 1 + i % 200, 1) from n where i <= 400`,
		"avg(product_id = 1) between 0.15 and 0.35 from sales",
		"avg(product_id > 200) between 0.3 and 0.45 from sales") // as often as the rare ones that were sold
}

func TestAParentInThePrimaryKeyOwnsTheRows(t *testing.T) {
	expectOf(t, `create table tenants(id integer primary key);
		create table users(id integer primary key, tenant_id int not null references tenants);
		create table boards(tenant_id int not null references tenants, slot int not null, user_id int not null references users, primary key(tenant_id, slot));
		insert into tenants select i from n where i <= 40;
		insert into users select i, i % 40 + 1 from n where i <= 120;
		insert into boards select i % 40 + 1, (i - 1) / 40 + 1, i % 40 + 40 * (1 + x % 2) from n where i <= 120`,
		"count(*) = 240 and max(slot) = 3 from boards")
}

func TestABridgeGetsAllItsRows(t *testing.T) {
	expectOf(t, `create table tags(id integer primary key, label text);
		create table notes(id integer primary key, words int);
		create table tagged(note_id int references notes, tag_id int references tags, primary key(note_id, tag_id));
		insert into tags select i, 'tag ' || i from n where i <= 20;
		insert into notes select i, x % 90 from n where i <= 300;
		insert into tagged select id, i from notes, n where i = 1 or i = 2 and id <= 6 or i = 3 + id % 6 and id <= 6`)
}

func TestRepliesFollowTheirParentsAndKnowTheirDepth(t *testing.T) {
	expectOf(t, `create table threads(id integer primary key);
		create table posts(thread_id int not null references threads, no int not null, parent_no int, depth int not null,
			primary key(thread_id, no), foreign key(thread_id, parent_no) references posts);
		insert into threads select i from n where i <= 50;
		insert into posts select i % 50 + 1, (i - 1) / 50 + 1, iif(i > 50, 1 + x % max(1, (i - 1) / 50), null), 1 from n where i <= 300;
		`+strings.Repeat("update posts as a set depth = 1 + coalesce((select depth from posts where thread_id = a.thread_id and no = a.parent_no), 0);", 6),
		"count(parent_no) > 400 and sum(parent_no >= no) = 0 from posts",
		"sum(a.depth <> 1 + coalesce(b.depth, 0)) = 0 from posts a left join posts b on (b.thread_id, b.no) = (a.thread_id, a.parent_no)")
}

func TestARowHasAParentIfACheckNeedsOne(t *testing.T) {
	expectOf(t, `create table notes(id integer primary key, kind text not null, parent_id int references notes, check((kind = 'reply') = (parent_id is not null)));
		insert into notes select i, iif(i > 20 and y % 2, 'reply', 'topic'), iif(i > 20 and y % 2, 1 + x % max(1, i - 1), null) from n where i <= 200`,
		"count(parent_id) between 120 and 240 from notes")
}

func TestTheDatesOfAFewPeopleDiffer(t *testing.T) {
	expectOf(t, `create table employees(id integer primary key, applied date not null, hired date not null);
		insert into employees select i, date('2020-01-01', (x % 900) || ' days'), date('2020-01-01', (x % 900 + 10 + i) || ' days') from n where i <= 8`,
		"count(distinct hired) > 10 and min(applied < hired) and min(hired) > '2019' and max(hired) < '2023' from employees")
}

func TestSiblingsShareARareRowOfACopiedTable(t *testing.T) {
	expectOf(t, `create table genres(id integer primary key, label text);
		create table recordings(id integer primary key);
		create table takes(recording_id int not null references recordings, genre_id int not null references genres);
		insert into genres select i, 'genre ' || i from n where i <= 30;
		insert into recordings select i from n where i <= 60;
		insert into takes select 1 + i % 60, 1 + i % 30 from n where i <= 240`,
		"count(distinct genre_id) > 20 and count(distinct recording_id || '/' || genre_id) = 120 from takes")
}

func TestAFlagOfOneValueGetsAFlagAsItsStandIn(t *testing.T) {
	expectOf(t, `create table switches(id integer primary key, active boolean not null); insert into switches values(1, 'true'), (2, 'true')`,
		"min(active = 'false') from switches")
}

func TestABalanceIsItsCreditsLessItsDebits(t *testing.T) {
	expectOf(t, `create table accounts(id integer primary key, balance int);
		create table entries(id integer primary key, account_id int not null references accounts, credit int, debit int);
		insert into entries select i, i % 100 + 1, iif(y % 2, x % 900, null), iif(y % 2, null, x % 700) from n;
		insert into accounts select account_id, total(credit) - total(debit) from entries group by 1`,
		"count(*) = 0 from accounts a where balance != (select total(credit) - total(debit) from entries where account_id = a.id)")
}
