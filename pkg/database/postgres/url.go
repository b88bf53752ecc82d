package postgres

import (
	"errors"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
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

// parse reads a URL and the PG variables of the environment. Its errors quote no part of the URL.
func parse(url string) (*pgconn.Config, error) {
	errMalformed := errors.New("the URL is malformed: if its password has signs, escape them as in %40, or put it in PGPASSWORD")
	_, rest, _ := strings.Cut(url, "://")
	// Part of such a password would be taken for a host or a database, and messages name those.
	if at := strings.LastIndex(rest, "@"); at >= 0 && strings.ContainsAny(rest[:at], "/?#@") {
		return nil, errMalformed
	}
	config, err := pgconn.ParseConfig(url)
	if err == nil {
		return config, nil
	}
	if _, err := pgconn.ParseConfig(Display(url)); err == nil && strings.Contains(url, "?") {
		return nil, errors.New("a parameter of the URL is wrong, or names a file that cannot be read")
	}
	return nil, errMalformed
}
