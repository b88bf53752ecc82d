package files

import (
	"cmp"
	"fmt"
	"net/url"
	"path/filepath"
	"strings"
	"unicode"
	"unicode/utf16"

	"golang.org/x/text/unicode/norm"

	"github.com/ebb-sampler/ebb/internal/lazy"
	"github.com/ebb-sampler/ebb/pkg/database"
	"github.com/ebb-sampler/ebb/pkg/table/formats"
)

// The longest names, in units of UTF-16. That of a file is then within 255 bytes.
const longestFile, longestSheet = 80, 31

// device matches the names that Windows keeps, whatever their extension.
var device = lazy.Regexp(`(?i)^(con|prn|aux|nul|com\d|lpt\d)(\.|$)`)

// fileName returns a table's name with %2F and the like for what a file's name cannot have.
func fileName(table string) string {
	var name strings.Builder
	for i, r := range table {
		hides := i == 0 && (r == '.' || r == '~' || device().MatchString(table))
		if hides || r < ' ' || strings.ContainsRune(`/\:*?"<>|=`, r) {
			fmt.Fprintf(&name, "%%%02X", r)
		} else {
			name.WriteRune(r)
		}
	}
	return name.String()
}

// tableName undoes fileName, and leaves out the extension.
func tableName(file string) string {
	if format, err := formats.FormatOf(file); err == nil {
		if strings.HasSuffix(string(format), ".gz") {
			file = file[:len(file)-len(".gz")]
		}
		file = strings.TrimSuffix(file, filepath.Ext(file))
	}
	if plain, err := url.PathUnescape(file); err == nil && fileName(plain) == file {
		file = plain
	}
	return norm.NFC.String(file)
}

// sheetName returns a table's name with _ for what a sheet's name cannot have.
func sheetName(table string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) || strings.ContainsRune(`/\:*?[]'`, r) {
			return '_'
		}
		return r
	}, table)
}

// distinct spells the name of each table in at most some units. No two differ only in case.
func distinct(c *database.Catalog, longest int, spell func(string) string) []string {
	names, taken := make([]string, len(c.Tables)), map[string]bool{}
	for t := range names {
		whole := utf16.Encode([]rune(cmp.Or(spell(c.Tables[t].Name), "_")))
		for n, suffix := 2, ""; names[t] == "" || taken[strings.ToLower(names[t])]; n, suffix = n+1, fmt.Sprint("_", n) {
			names[t] = string(utf16.Decode(whole[:min(len(whole), longest-len(suffix))])) + suffix
		}
		taken[strings.ToLower(names[t])] = true
	}
	return names
}
