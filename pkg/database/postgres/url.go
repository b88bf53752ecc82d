package postgres

import (
	"strings"
)

// Is reports whether a name is the URL of a PostgreSQL database.
func Is(name string) bool {
	return strings.HasPrefix(name, "postgres://") || strings.HasPrefix(name, "postgresql://")
}

// Display returns a URL without its password and its parameters. It takes one that is malformed too.
func Display(url string) string {
	scheme, rest, _ := strings.Cut(url, "://")
	for _, parameter := range []string{"?password=", "&password=", "?sslpassword=", "&sslpassword="} {
		rest, _, _ = strings.Cut(rest, parameter)
	}
	user := ""
	if at := strings.LastIndex(rest, "@"); at >= 0 {
		user, rest = rest[:strings.IndexAny(rest, ":@")]+"@", rest[at+1:]
	}
	rest, _, _ = strings.Cut(rest, "?")
	return scheme + "://" + user + rest
}
