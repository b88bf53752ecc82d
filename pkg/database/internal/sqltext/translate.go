package sqltext

import (
	"errors"
	"slices"
	"strings"
)

// common has the words and signs that mean the same in both dialects.
var common = set(`( ) , + - * / < > = <= >= <> != || and or not in is null between true false case when then else end
	abs coalesce length lower upper trim ltrim rtrim nullif replace substr asc desc current_date current_time current_timestamp`)

// synonyms gives the common word for those of one dialect.
var synonyms = map[string]string{"==": "=", "char_length": "length", "character_length": "length", "btrim": "trim", "ifnull": "coalesce"}

// Portable rewrites an expression over some columns in what both dialects have in common.
func Portable(ts Tokens, columns []string) (Tokens, error) {
	ts = withLists(withoutCasts(ts))
	for i, t := range ts {
		lower, isCall := strings.ToLower(t.Text), ts.At(i+1).Is("(")
		j := slices.IndexFunc(columns, t.Names)
		switch {
		case t.Kind == String, t.Kind == Number && !strings.Contains(lower, "x"):
		case j >= 0 && !isCall:
			ts[i] = Token{Name, columns[j]}
		case t.Kind == Name: // SQLite takes it for a string
			ts[i].Kind = String
		case synonyms[lower] != "":
			ts[i].Text = synonyms[lower]
		case !common[lower]:
			return nil, errors.New("the two dialects do not share " + t.Text)
		}
	}
	return Expression(ts.String(), Postgres) // a malformed cast may have taken a parenthesis with it
}

// withoutCasts drops the casts that PostgreSQL adds to all that it prints.
func withoutCasts(ts Tokens) Tokens {
	var kept Tokens
	for i := 0; i < len(ts); i++ {
		if !ts[i].Is("::") {
			kept = append(kept, ts[i])
			continue
		}
		isNumber := ts.At(i+1).Is("integer", "bigint", "smallint", "numeric", "real", "double")
		if last := kept.At(len(kept) - 1); isNumber && last.Kind == String { // as in '-1'::integer
			digits, negative := strings.CutPrefix(last.Text, "-")
			if digits != "" && number().FindString(digits) == digits {
				kept = kept[:len(kept)-1]
				if negative {
					kept = append(kept, Token{Sign, "-"})
				}
				kept = append(kept, Token{Number, digits})
			}
		}
		for i += 2; ts.At(i).Is(".", "varying", "precision", "with", "without", "time", "zone", "(", "["); {
			if ts[i].Is(".") {
				i += 2
			} else {
				_, i = ts.Group(i)
			}
		}
		i--
	}
	return kept
}

// withLists turns = ANY (ARRAY[…]) into IN (…), and <> ALL into NOT IN.
func withLists(ts Tokens) Tokens {
	var kept Tokens
	for i := 0; i < len(ts); i++ {
		isAny, isAll := ts[i].Is("=") && ts.At(i+1).Is("any"), ts[i].Is("<>") && ts.At(i+1).Is("all")
		if !isAny && !isAll {
			kept = append(kept, ts[i])
			continue
		}
		array, after := ts.Group(i + 2)
		for array.At(0).Is("(") {
			array, _ = array.Group(0)
		}
		if !array.At(0).Is("array") {
			kept = append(kept, ts[i])
			continue
		}
		if isAll {
			kept = append(kept, Token{Word, "NOT"})
		}
		items, _ := array.Group(1)
		kept = slices.Concat(kept, Tokens{{Word, "IN"}, {Sign, "("}}, items, Tokens{{Sign, ")"}})
		i = after - 1
	}
	return kept
}
