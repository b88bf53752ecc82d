package cli

import (
	"cmp"
	"reflect"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/htmlindex"

	"github.com/ebb-sampler/ebb"
	"github.com/ebb-sampler/ebb/internal/app/command"
	"github.com/ebb-sampler/ebb/pkg/table"
)

// tableFlags are those of every command that reads a table.
type tableFlags struct {
	Type      []string `group:"Reading a table" sep:"none" placeholder:"COLUMN=KIND" help:"Read a column as real, integer, date, category, boolean or identifier, or as a style of identifier such as name, email or phone. May be repeated."`
	Drop      []string `group:"Reading a table" sep:"none" placeholder:"COLUMN" help:"Leave a column out. May be repeated."`
	Sheet     string   `group:"Reading a table" placeholder:"NAME" help:"The sheet of a workbook that has several."`
	Header    *bool    `group:"Reading a table" negatable:"" help:"The first row holds names, or it does not."`
	Skip      count    `group:"Reading a table" placeholder:"N" help:"Lines above the table."`
	Delimiter string   `group:"Reading a table" placeholder:"C" help:"What separates cells: a character, tab or space."`
	Decimal   string   `group:"Reading a table" placeholder:"C" help:"The decimal mark: a point or a comma."`
	DateOrder string   `group:"Reading a table" placeholder:"ORDER" help:"How to read 01/02/2024: dmy or mdy."`
	Encoding  string   `group:"Reading a table" placeholder:"NAME" help:"Encoding of text that is not UTF-8, such as windows-1252."`
	Blank     []string `group:"Reading a table" sep:"none" placeholder:"TEXT" help:"Another spelling of a blank. May be repeated."`
	NotBlank  []string `group:"Reading a table" sep:"none" placeholder:"TEXT" help:"A usual spelling of a blank, such as NA, that is a value here."`
}

// dataFlags are those of every command that reads a table or points.
type dataFlags struct {
	Points bool `group:"Reading a table" help:"Read a numeric table as a cloud of points."`
	tableFlags
}

// options returns what the flags say.
func (f dataFlags) options() (table.ReadOptions, error) {
	o, err := f.tableFlags.options()
	o.Points = f.Points
	return o, err
}

// optionsFor is options for a command whose only input is name. If that is a model,
// the flags could do nothing, and a column that they drop would still be written.
func (f dataFlags) optionsFor(name string) (table.ReadOptions, error) {
	if givenToModel(name, f) {
		return table.ReadOptions{}, command.Usage("--drop, --type and the other flags for reading a table do not change a model: give them when it is trained")
	}
	return f.options()
}

// givenToModel reports whether any of a struct of flags is set, though name is a model's and they apply to data.
func givenToModel(name string, flags any) bool {
	return (name == "" || ebb.IsModel(name)) && !reflect.ValueOf(flags).IsZero()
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
func (f tableFlags) options() (table.ReadOptions, error) {
	o := table.ReadOptions{
		Types: map[string]table.Kind{}, Drop: f.Drop, Sheet: f.Sheet, Header: f.Header, Skip: int(f.Skip),
		DateOrder: f.DateOrder, Encoding: f.Encoding, Blanks: f.Blank, NotBlanks: f.NotBlank,
	}
	var ok bool
	if o.Delimiter, ok = parseCharacter(f.Delimiter); !ok {
		return o, command.Usage("--delimiter takes one character, tab or space, not %q", f.Delimiter)
	}
	if o.Decimal, ok = parseCharacter(f.Decimal); !ok {
		return o, command.Usage("--decimal takes . or , and not %q", f.Decimal)
	}
	if _, err := htmlindex.Get(cmp.Or(f.Encoding, "utf-8")); err != nil {
		return o, command.Usage("--encoding %q is unknown: try windows-1252, shift_jis or utf-16le", f.Encoding)
	}
	for _, setting := range f.Type {
		at := strings.LastIndex(setting, "=")
		if at < 0 {
			return o, command.Usage("--type takes COLUMN=KIND, not %q", setting)
		}
		o.Types[setting[:at]] = table.Kind(setting[at+1:])
	}
	return o, ebb.Input{Read: o}.Validate()
}
