package cli

import (
	"context"
	"net/http"
	"regexp"
	"strings"
	"sync"
	"testing"
)

// A pageLog passes on the address that follows some words.
type pageLog struct {
	words     string
	addresses chan string
}

func (l pageLog) Write(line []byte) (int, error) {
	if _, address, ok := strings.Cut(string(line), l.words); ok {
		l.addresses <- strings.TrimSpace(address)
	}
	return len(line), nil
}

func TestServersShareAMachineAndCredentialsBringAKey(t *testing.T) {
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	var servers sync.WaitGroup
	defer servers.Wait()
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	for token, path := range map[string]string{"": "/", "secret": "/[A-Z2-7]{26}/"} {
		addresses, store := make(chan string, 2), t.TempDir()
		stdout, log := pageLog{"dashboard is at ", addresses}, pageLog{`dashboard" url=`, addresses}
		servers.Go(func() {
			defer close(addresses)
			if status := Run(ctx, []string{"serve", "--listen=127.0.0.1:0", "--store", store, "--nats-token=" + token}, stdout, log); status != 0 {
				t.Errorf("ebb serve exits with %d", status)
			}
		})
		address := <-addresses
		if strings.Count(address, "/") != 3 {
			t.Fatalf("the log has the address %q", address)
		}
		if token != "" {
			address = <-addresses
		}
		if !regexp.MustCompile(`^http://127\.0\.0\.1:\d+` + path + `$`).MatchString(address) {
			t.Fatalf("with the token %q the page is at %q", token, address)
		}
		response, err := http.Get(address)
		if err != nil || response.StatusCode != http.StatusOK {
			t.Fatal(response, err)
		}
		response.Body.Close()
	}
}
