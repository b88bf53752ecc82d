package sqltext

import (
	"errors"
	"fmt"
	"strings"
)

func set(words string) map[string]bool {
	all := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		all[word] = true
	}
	return all
}

var (
	// operators are the keywords that a parenthesis may follow.
	operators = set(`and or not in is between like glob ilike to from for case when then else any all some escape zone both leading trailing`)

	// functions compute from their arguments, the clock or chance, and change nothing.
	// The types that take a size are among them.
	functions = set(`abs array_length ascii btrim cardinality cast ceil ceiling char char_length character character_length
		clock_timestamp coalesce concat current_timestamp date date_part date_trunc datetime decimal exp extract floor format
		gen_random_uuid greatest hex ifnull iif initcap instr isfinite json json_array_length json_extract json_type json_typeof
		json_valid jsonb_array_length jsonb_typeof julianday least left length ln localtimestamp log lower lpad ltrim max md5 min mod now
		nullif num_nonnulls num_nulls numeric octet_length position power printf random randomblob regexp_replace replace right round
		rpad rtrim sign split_part sqrt starts_with statement_timestamp strftime strpos substr substring time timestamp timezone
		to_tsvector transaction_timestamp trim trunc typeof unicode unixepoch upper varchar varying`)

	// clauses start a query or a constraint, so no expression or type has them.
	clauses = set(`select table references constraint check default primary unique foreign into returning`)
)

// Expression reads an expression over one row. It refuses whatever could do more
// than compute a value: another statement, a query, a call of an unknown function.
func Expression(sql, dialect string) (Tokens, error) {
	ts, err := Split(sql, dialect)
	if err != nil {
		return nil, err
	}
	var open []string
	for i, t := range ts {
		lower := strings.ToLower(t.Text)
		switch {
		case t.Is("(", "["):
			open = append(open, t.Text)
		case t.Is(")", "]"):
			if len(open) == 0 || (open[len(open)-1] == "(") != t.Is(")") {
				return nil, errUnbalanced
			}
			open = open[:len(open)-1]
		case t.Is(";"), t.Is(",") && len(open) == 0, t.Kind == Word && clauses[lower]:
			return nil, fmt.Errorf("it has %q", t.Text)
		case t.Is(".") && !ts.At(i-2).Is("::"): // in PostgreSQL, x.f calls f
			return nil, errors.New("it has a qualified name")
		case t.Kind != Sign && ts.At(i+1).Is("("):
			if !functions[lower] && (t.Kind != Word || !operators[lower]) || ts.At(i-1).Is(".") {
				return nil, fmt.Errorf("it calls %q", t.Text)
			}
		}
	}
	if len(open) > 0 || len(ts) == 0 {
		return nil, errUnbalanced
	}
	return ts, nil
}

var errUnbalanced = errors.New("it is not one expression")

// Type spells the name of a type anew, and reports whether it is no more than that.
func Type(sql, dialect string) (string, bool) {
	ts, err := Split(sql, dialect)
	inside := false
	for _, t := range ts {
		switch {
		case t.Kind == Word && (clauses[strings.ToLower(t.Text)] || t.Is("as", "generated", "collate", "not", "null", "on", "autoincrement")):
			return "", false
		case t.Is("(") && !inside, t.Is(")") && inside:
			inside = !inside
		case t.Kind == Word, t.Kind == Name, inside && (t.Kind == Number || t.Is(",", "-")), dialect == Postgres && t.Is(".", "[", "]"):
		default:
			return "", false
		}
	}
	return ts.String(), err == nil && !inside
}
