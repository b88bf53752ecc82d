package dashboard

import (
	"cmp"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/base32"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// Access says who may look.
type Access struct {
	// Key, if set, is the first segment of every path.
	Key string
	// Hosts are the names that the page is reached by, besides localhost and IP addresses.
	Hosts []string
}

const keyLength = 26

var keyed = regexp.MustCompile(fmt.Sprintf("^/[A-Z2-7]{%d}/", keyLength))

// StableKey returns a key that is the same for the same cluster and credentials, so that links outlive a restart.
// It comes from a random secret, which is kept in a file that only this user can read.
func StableKey(file, cluster string) (string, error) {
	secret, err := os.ReadFile(file)
	if err != nil || len(secret) < keyLength {
		secret = []byte(rand.Text())
		if err := cmp.Or(os.MkdirAll(filepath.Dir(file), 0o700), os.WriteFile(file, secret, 0o600)); err != nil {
			return "", err
		}
	}
	mac := hmac.New(sha256.New, secret)
	mac.Write([]byte(cluster))
	return base32.StdEncoding.EncodeToString(mac.Sum(nil))[:keyLength], nil
}

// Path returns the path of the page.
func (a Access) Path() string {
	if a.Key == "" {
		return "/"
	}
	return "/" + a.Key + "/"
}

// The page loads nothing from elsewhere, cannot be framed, and cannot turn a string into markup.
var headers = map[string]string{
	"Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src 'self' data:; " +
		"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'",
	"Cross-Origin-Opener-Policy":   "same-origin",
	"Cross-Origin-Resource-Policy": "same-origin",
	"X-Content-Type-Options":       "nosniff",
	"Referrer-Policy":              "no-referrer",
	"Cache-Control":                "no-store",
}

func (a Access) guard(next http.Handler) http.Handler {
	path := a.Path()
	next = http.StripPrefix(strings.TrimSuffix(path, "/"), next)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		for name, value := range headers {
			w.Header().Set(name, value)
		}
		start := r.URL.Path[:min(len(path), len(r.URL.Path))]
		switch {
		case !a.knows((&url.URL{Host: r.Host}).Hostname()):
			http.Error(w, "The dashboard does not go by this name. Use its IP address, or start it with EBB_DASHBOARD_HOST set to the name.", http.StatusForbidden)
		case subtle.ConstantTimeCompare([]byte(start), []byte(path)) == 0:
			http.Error(w, "Open the whole address that the dashboard printed when it started.", http.StatusForbidden)
		case a.Key == "" && keyed.MatchString(r.URL.Path): // a link from when there was a key
			http.StripPrefix(r.URL.Path[:1+keyLength], next).ServeHTTP(w, r)
		default:
			next.ServeHTTP(w, r)
		}
	})
}

// knows refuses DNS rebinding, in which another site points its own name at this machine.
func (a Access) knows(host string) bool {
	is := func(name string) bool { return strings.EqualFold(name, host) }
	return net.ParseIP(host) != nil || is("localhost") || slices.ContainsFunc(a.Hosts, is)
}

// ownPageOnly asks for a header that a browser lets no other site's page send
// here, so that such a page cannot even cause work.
func ownPageOnly(next http.HandlerFunc) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Ebb-Dashboard") == "" {
			http.Error(w, "This is for the dashboard's own page.", http.StatusForbidden)
			return
		}
		next(w, r)
	})
}
