//go:build full

package database_test

import (
	"os"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/ebb-sampler/ebb/pkg/database"
)

const postgresChecks = `n > -1
n BETWEEN 0 AND 2 OR NOT new
n NOT IN (1, 2) AND n / 2 <> 3
n % 2 = 0
price + 0.2 <= 0.3
price * 3 = 0.3 OR price % 0.1 > 0
x + 0.2 <= 0.3
round(price, 0) = 3 OR round(x) = -2
price::integer = 3 OR x::integer = -2 OR price::numeric(3) = 0
n * price >= -0.5
"Sort" IN ('a', '2')
"Sort" NOT IN ('', 'a')
"Sort" LIKE 'a%' OR "Sort" LIKE '%\%'
"Sort" NOT ILIKE 'a\_b'
"Sort" ~ '^[A-Za-z_]+$'
"Sort" !~* '^a'
char_length(trim("Sort")) = 1
upper("Sort") = "Sort"
substr("Sort", 2, 1) = 'a'
position('a' in "Sort") > 1 OR email NOT LIKE '%@%'
"Sort" || n <> 'a1'
sold > '2024-01-15'
sold + n < '2024-01-02'
sold - '2024-01-01' > 7
sold + interval '1 day 2 hours' > timestamp '2024-02-01 01:00'
new = (n > 0)
new IS NOT TRUE OR price IS NULL
n IS DISTINCT FROM 2
(n IS NULL) = (x IS NULL)
num_nonnulls(n, x, price) >= 3
coalesce(n, 0) < greatest(x, price)
CASE WHEN new THEN n > 0 ELSE abs(x) < 1 END
CASE "Sort" WHEN 'a' THEN n ELSE 1 END > 0`

// The checks are read as the server prints them.
func TestChecksAgreeWithPostgres(t *testing.T) {
	server := os.Getenv("EBB_POSTGRES")
	if server == "" {
		t.Skip("run it under .ci/postgres")
	}
	db, err := pgx.Connect(t.Context(), server+"/postgres")
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close(t.Context())
	described, s, rows := goods("postgres")
	if _, err := db.Exec(t.Context(), filling(described, s, rows)); err != nil {
		t.Fatal(err)
	}
	for text := range strings.Lines(postgresChecks) {
		var printed, want string
		_, err := db.Exec(t.Context(), "ALTER TABLE goods DROP CONSTRAINT IF EXISTS tried, ADD CONSTRAINT tried CHECK ("+text+") NOT VALID")
		if err == nil {
			err = db.QueryRow(t.Context(), "SELECT (SELECT pg_get_expr(conbin, conrelid) FROM pg_constraint WHERE conname = 'tried'), "+
				"string_agg((("+text+") IS NOT FALSE)::integer::text, '' ORDER BY place) FROM goods").Scan(&printed, &want)
		}
		if err != nil || !strings.Contains(want, "0") || !strings.Contains(want, "1") {
			t.Fatalf("%s: %s, %v", text, want, err)
		}
		check, err := database.ParseCheck(described, printed)
		for i := 0; i < len(rows) && err == nil; i++ {
			if check.Holds(s, rows[i]) != (want[i] == '1') {
				t.Errorf("%s: PostgreSQL says %c of %v", printed, want[i], rows[i])
			}
		}
		if err != nil {
			t.Error(err)
		}
	}
}
