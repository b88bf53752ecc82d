// Package sqltext reads and writes the pieces of SQL that a catalog holds.
//
// A catalog may come from a model file, so none of its text reaches a database as it
// is. A piece is cut into tokens, checked, and spelled anew from those tokens.
package sqltext

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ebb-sampler/ebb/internal/lazy"
)

// The dialects, as a catalog names them.
const (
	SQLite   = "sqlite"
	Postgres = "postgres"
)

// A Kind is a sort of token.
type Kind int

// The kinds of token.
const (
	Word   Kind = iota // a keyword, or a name without quotes
	Name               // in quotes
	String             // a literal
	Number             // or a blob in hexadecimal
	Sign               // an operator or a punctuation mark
)

// A Token is a word of SQL. The text of a name or a string has no quotes.
type Token struct {
	Kind Kind
	Text string
}

// Is reports whether a token is one of some keywords or signs.
func (t Token) Is(texts ...string) bool {
	return (t.Kind == Word || t.Kind == Sign) && slices.ContainsFunc(texts, func(s string) bool { return strings.EqualFold(s, t.Text) })
}

// Tokens are a piece of SQL, without its comments.
type Tokens []Token

// At returns token i, or an empty sign if there is none.
func (ts Tokens) At(i int) Token {
	if i < 0 || i >= len(ts) {
		return Token{Kind: Sign}
	}
	return ts[i]
}

// signs has each sign before those that it starts with.
var signs = strings.Fields(`!~~* ->> !~~ ~~* !~* :: <= >= <> != == || << >> -> ~~ ~* !~ ( ) [ ] , . ; + - * / % < > = ~ & | ^`)

// Split cuts SQL into tokens.
func Split(sql, dialect string) (Tokens, error) {
	if strings.Contains(sql, "\x00") {
		return nil, errors.New("it has a zero byte")
	}
	var tokens Tokens
	for sql = skipSpace(sql); sql != ""; sql = skipSpace(sql) {
		token, rest, err := next(sql, dialect)
		if err != nil {
			return nil, err
		}
		tokens, sql = append(tokens, token), rest
	}
	return tokens, nil
}

func skipSpace(sql string) string {
	for {
		switch sql = strings.TrimLeft(sql, " \t\r\n\f"); {
		case strings.HasPrefix(sql, "--"):
			_, sql, _ = strings.Cut(sql, "\n")
		case strings.HasPrefix(sql, "/*"):
			_, sql, _ = strings.Cut(sql[2:], "*/")
		default:
			return sql
		}
	}
}

var (
	number = lazy.Regexp(`^(0[xX][\da-fA-F]+|[xX]'[\da-fA-F]*'|(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?)`)
	word   = lazy.Regexp(`^([a-zA-Z_]|[^\x00-\x7f])([\w$]|[^\x00-\x7f])*`)
)

func next(sql, dialect string) (token Token, rest string, err error) {
	switch first := sql[0]; {
	case first == '\'':
		return quoted(String, sql[1:], "'")
	case first == '"', first == '`' && dialect == SQLite:
		return quoted(Name, sql[1:], sql[:1])
	case first == '[' && dialect == SQLite:
		return quoted(Name, sql[1:], "]")
	}
	if text := number().FindString(sql); text != "" {
		return Token{Number, text}, sql[len(text):], nil
	}
	if text := word().FindString(sql); text != "" {
		return Token{Word, text}, sql[len(text):], nil
	}
	for _, sign := range signs {
		if strings.HasPrefix(sql, sign) {
			return Token{Sign, sign}, sql[len(sign):], nil
		}
	}
	return Token{}, "", fmt.Errorf("it has the sign %q", sql[0])
}

// quoted reads up to a closing mark. A mark that is doubled stands for itself.
func quoted(kind Kind, sql, mark string) (token Token, rest string, err error) {
	var text strings.Builder
	for {
		part, after, closed := strings.Cut(sql, mark)
		if !closed {
			return Token{}, "", errors.New("a quotation is not closed")
		}
		text.WriteString(part)
		if !strings.HasPrefix(after, mark) {
			return Token{kind, text.String()}, after, nil
		}
		text.WriteString(mark)
		sql = after[1:]
	}
}

// Quote spells a name.
func Quote(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }

// Literal spells a string. PostgreSQL must have standard_conforming_strings on.
func Literal(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }

// Literals spells a list of strings.
func Literals(texts []string) string {
	quoted := make([]string, len(texts))
	for k, text := range texts {
		quoted[k] = Literal(text)
	}
	return strings.Join(quoted, ", ")
}

// String spells tokens, with a space wherever two of them could merge.
func (ts Tokens) String() string {
	var b strings.Builder
	for i, t := range ts {
		before := ts.At(i - 1)
		isCall := t.Is("(", "[") && before.Kind == Word && !operators[strings.ToLower(before.Text)]
		if i > 0 && !isCall && !before.Is("(", "[", "::") && !t.Is(")", "[", "]", ",", "::") {
			b.WriteByte(' ')
		}
		switch t.Kind {
		case Name:
			b.WriteString(Quote(t.Text))
		case String:
			b.WriteString(Literal(t.Text))
		default:
			b.WriteString(t.Text)
		}
	}
	return b.String()
}

// Group returns what stands in the parentheses that open at token i, and the place after them.
func (ts Tokens) Group(i int) (inside Tokens, after int) {
	depth := 0
	for j := i; j < len(ts); j++ {
		if depth += ts[j].nesting(); depth == 0 {
			return ts[min(i+1, j):j], j + 1
		}
	}
	return nil, len(ts)
}

// List cuts tokens at the commas that are not in parentheses.
func (ts Tokens) List() []Tokens {
	var items []Tokens
	depth, start := 0, 0
	for i, t := range ts {
		if depth += t.nesting(); depth == 0 && t.Is(",") {
			items, start = append(items, ts[start:i]), i+1
		}
	}
	return append(items, ts[start:])
}

// Find returns the place of the first of some keywords or signs outside parentheses, or −1.
func (ts Tokens) Find(texts ...string) int {
	depth := 0
	for i, t := range ts {
		if depth == 0 && t.Is(texts...) {
			return i
		}
		depth += t.nesting()
	}
	return -1
}

func (t Token) nesting() int {
	switch {
	case t.Is("(", "["):
		return 1
	case t.Is(")", "]"):
		return -1
	}
	return 0
}

// Names reports whether a token is the name of a column.
func (t Token) Names(column string) bool {
	return (t.Kind == Word || t.Kind == Name) && strings.EqualFold(t.Text, column)
}

// Mentions reports whether a piece of SQL names a column.
func Mentions(sql, dialect, column string) bool {
	ts, _ := Split(sql, dialect) // what cannot be read is never written
	for i, t := range ts {
		if t.Names(column) && !ts.At(i+1).Is("(") && !ts.At(i-1).Is("::") {
			return true
		}
	}
	return false
}
