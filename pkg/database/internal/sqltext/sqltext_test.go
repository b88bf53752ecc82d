package sqltext

import (
	"slices"
	"testing"
)

func TestAnExpressionOnlyComputes(t *testing.T) {
	for _, sql := range []string{
		"", "a > 0; b", "a) OR (b", "(a]", "a, b", "a IN (SELECT 1)", "a IN (TABLE t)", "pg_sleep(1) IS NULL", `"pg_sleep"(1)`, "other.length(a)",
		"(a).pg_sleep", "a::x.y(1)", "$$a$$", `E'\'' = a`, "'open", "a\x00", "load_extension('x')", `"and"(a)`,
	} {
		for _, dialect := range []string{SQLite, Postgres} {
			if tokens, err := Expression(sql, dialect); err == nil {
				t.Errorf("%q passes in %s as %s", sql, dialect, tokens)
			}
		}
	}
}

func TestPortable(t *testing.T) {
	for _, c := range []struct{ dialect, sql, want string }{
		{Postgres, `((s)::text = ANY ((ARRAY['a'::character varying, 'b''c'::character varying])::text[]))`, `(("s") IN ('a', 'b''c'))`},
		{Postgres, `(s <> ALL (ARRAY['x'::sales.mood]))`, `("s" NOT IN ('x'))`},
		{Postgres, `("N" >= ('-1.5'::numeric)::numeric(4,1) AND char_length(s) < 9)`, `("N" >= (- 1.5) AND length("s") < 9)`},
		{Postgres, `s > '2020-01-01'::timestamp(3) without time zone OR s IS NULL`, `"s" > '2020-01-01' OR "s" IS NULL`},
		{SQLite, "[n] == 1 /* one */ or `s` in (\"a\") -- or a", `"N" = 1 or "s" in ('a')`},
		{Postgres, `s ~ '^a'`, ""},
		{SQLite, `s LIKE 'a%'`, ""},
		{SQLite, `typeof(n) = 'integer'`, ""},
	} {
		tokens, err := Expression(c.sql, c.dialect)
		if err != nil {
			t.Fatal(c.sql, err)
		}
		if tokens, _ = Portable(tokens, []string{"s", "N"}); tokens.String() != c.want {
			t.Errorf("%s becomes %s, want %s", c.sql, tokens, c.want)
		}
	}
}

func TestATypeIsOnlyAType(t *testing.T) {
	for sql, want := range map[string]bool{
		"numeric(10,2)": true, `"a b".mood[]`: true, "timestamp(3) with time zone": true,
		"int, b int": false, "int)": false, "int(": false, "int REFERENCES t": false, "int DEFAULT 1": false, "int; x": false, "text 'a'": false,
	} {
		if _, ok := Type(sql, Postgres); ok != want {
			t.Errorf("%s: %v", sql, ok)
		}
	}
}

// What is checked must be what a database reads: the same tokens, in either dialect.
func FuzzSpellingKeepsTokens(f *testing.F) {
	for _, sql := range []string{`a - -1 / *b`, `x 'ab' = x'ab'`, `"a""b" = 'c''d' 'e'`, `a::text[] = ANY (ARRAY[1e3, .5])`, `1 . 2`, `a:: `, `= ANY`, `(a::) OR (a)`} {
		f.Add(sql, true)
	}
	f.Fuzz(func(t *testing.T, sql string, lite bool) {
		dialect := map[bool]string{true: SQLite, false: Postgres}[lite]
		tokens, err := Expression(sql, dialect)
		if err != nil {
			return
		}
		if again, err := Split(tokens.String(), dialect); err != nil || !slices.Equal(again, tokens) {
			t.Fatalf("%q is spelled %q, which reads as %v, %v", sql, tokens.String(), again, err)
		}
		if tokens, err = Portable(tokens, []string{"a"}); err == nil {
			if _, err := Expression(tokens.String(), Postgres); err != nil {
				t.Fatalf("%q becomes %q: %v", sql, tokens.String(), err)
			}
		}
	})
}
