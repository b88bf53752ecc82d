package cli

import (
	"context"
	"reflect"
	"runtime/debug"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/ebb-sampler/ebb/internal/app/command"
	"github.com/ebb-sampler/ebb/pkg/model/kinds"
	"github.com/ebb-sampler/ebb/pkg/table"
	"github.com/ebb-sampler/ebb/pkg/table/formats"
)

// tableFlags are those of every command that reads a data file.
type tableFlags struct {
	Points    bool     `group:"Reading a table" help:"Read a numeric table as a cloud of points."`
	Type      []string `group:"Reading a table" sep:"none" placeholder:"COLUMN=KIND" help:"Read a column as real, integer, date, category, boolean or identifier. May be repeated."`
	Drop      []string `group:"Reading a table" sep:"none" placeholder:"COLUMN" help:"Leave a column out. May be repeated."`
	Header    *bool    `group:"Reading a table" negatable:"" help:"The first row holds names, or it does not."`
	Skip      count    `group:"Reading a table" placeholder:"N" help:"Lines above the table."`
	Delimiter string   `group:"Reading a table" placeholder:"C" help:"What separates cells: a character, tab or space."`
	Decimal   string   `group:"Reading a table" placeholder:"C" help:"The decimal mark: a point or a comma."`
	DateOrder string   `group:"Reading a table" placeholder:"ORDER" help:"How to read 01/02/2024: dmy or mdy."`
	Encoding  string   `group:"Reading a table" placeholder:"NAME" help:"Encoding of text that is not UTF-8, such as windows-1252."`
	Blank     []string `group:"Reading a table" sep:"none" placeholder:"TEXT" help:"Another spelling of a blank. May be repeated."`
	NotBlank  []string `group:"Reading a table" sep:"none" placeholder:"TEXT" help:"A usual spelling of a blank, such as NA, that is a value here."`
}

// refuseFor is for a command whose only input is name. If that is a model, the
// flags could do nothing, and a column that they drop would still be written.
func (f tableFlags) refuseFor(name string) error {
	if (name == "" || kinds.IsModel(name)) && !reflect.ValueOf(f).IsZero() {
		return command.Usage("--drop, --type and the other flags for reading a table do not change a model: give them when it is trained")
	}
	return nil
}

var namedCharacters = map[string]rune{"": 0, "tab": '\t', `\t`: '\t', "space": ' ', "comma": ',', "point": '.', "semicolon": ';'}

func parseCharacter(text string) (r rune, ok bool) {
	if r, ok = namedCharacters[text]; ok {
		return r, true
	}
	r, size := utf8.DecodeRuneInString(text)
	return r, size == len(text)
}

// options returns what the flags say.
func (f tableFlags) options(c *console) (table.ReadOptions, error) {
	o := table.ReadOptions{
		Points: f.Points, Types: map[string]table.Kind{}, Drop: f.Drop, Header: f.Header, Skip: int(f.Skip),
		DateOrder: f.DateOrder, Encoding: f.Encoding, Blanks: f.Blank, NotBlanks: f.NotBlank,
		Note: func(text string) { c.note("%s", text) },
	}
	var ok bool
	if o.Delimiter, ok = parseCharacter(f.Delimiter); !ok {
		return o, command.Usage("--delimiter takes one character, tab or space, not %q", f.Delimiter)
	}
	if o.Decimal, ok = parseCharacter(f.Decimal); !ok || o.Decimal != 0 && o.Decimal != '.' && o.Decimal != ',' {
		return o, command.Usage("--decimal takes . or , and not %q", f.Decimal)
	}
	if f.DateOrder != "" && f.DateOrder != "dmy" && f.DateOrder != "mdy" {
		return o, command.Usage("--date-order takes dmy or mdy, not %q", f.DateOrder)
	}
	for _, setting := range f.Type {
		at := strings.LastIndex(setting, "=")
		if at < 0 {
			return o, command.Usage("--type takes COLUMN=KIND, not %q", setting)
		}
		kind, err := table.ParseKind(setting[at+1:])
		if err != nil {
			return o, command.Usage("--type: %w", err)
		}
		o.Types[setting[:at]] = kind
	}
	return o, nil
}

// read returns the rows of a data file, and names its identifiers.
func (f tableFlags) read(ctx context.Context, c *console, path string) (*table.Frame, error) {
	rows, err := f.readLike(ctx, c, path, nil)
	if err == nil {
		noteIdentifiers(c, rows.Schema)
	}
	return rows, err
}

// readLike gives columns the kinds that they have in another schema, if there is one.
func (f tableFlags) readLike(ctx context.Context, c *console, path string, like *table.Schema) (*table.Frame, error) {
	o, err := f.options(c)
	if err != nil {
		return nil, err
	}
	o.Like = like
	// Each row of text leaves garbage, and columns hold no pointers to trace:
	// collecting early costs little and nearly halves the peak.
	defer debug.SetGCPercent(debug.SetGCPercent(10))
	return formats.Read(ctx, path, o)
}

func noteIdentifiers(c *console, s *table.Schema) {
	var names []string
	for _, column := range s.Columns {
		if column.Kind == table.Identifier {
			names = append(names, column.Name)
		}
	}
	if len(names) > 0 {
		c.note("identifiers or free text, never learnt and made up in new rows: %s (--type COLUMN=KIND overrides this)", quoteAll(names))
	}
}

func quoteAll(names []string) string {
	quoted := make([]string, len(names))
	for i, name := range names {
		quoted[i] = strconv.Quote(name)
	}
	return strings.Join(quoted, ", ")
}
