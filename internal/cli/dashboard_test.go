package cli

import (
	"context"
	"net/http"
	"regexp"
	"strings"
	"sync"
	"testing"
)

// A pageLog passes on the address that the dashboard logs.
type pageLog chan string

func (l pageLog) Write(line []byte) (int, error) {
	if _, address, ok := strings.Cut(string(line), `dashboard" url=`); ok {
		l <- strings.TrimSpace(address)
	}
	return len(line), nil
}

func TestServersShareAMachineAndCredentialsBringAKey(t *testing.T) {
	var servers sync.WaitGroup
	defer servers.Wait()
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	for token, path := range map[string]string{"": "/", "secret": "/[A-Z2-7]{26}/"} {
		log, store := make(pageLog, 1), t.TempDir()
		servers.Go(func() {
			defer close(log)
			if status := Run(ctx, []string{"serve", "--listen=127.0.0.1:0", "--store", store, "--nats-token=" + token}, log, log); status != 0 {
				t.Errorf("ebb serve exits with %d", status)
			}
		})
		address := <-log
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
