package broker

import (
	"log/slog"
	"strings"
	"testing"
)

func TestNoSecretInAnAddressOrItsErrors(t *testing.T) {
	for _, url := range []string{
		"nats://me:hunter2@127.0.0.1:1", "hunter2@127.0.0.1:1", "tls://hunter2@127.0.0.1:1, nats://me:hunter2@127.0.0.1:2",
		"nats://me:hunter2/x@127.0.0.1:1", "nats://me:hunter2#x@127.0.0.1:1", "nats://me:%hunter2@127.0.0.1:1",
		"nats://me:hunter2,x@127.0.0.1:1", "nats://hunter2/x@127.0.0.1:1", "nats://hunter2,x@127.0.0.1:1",
	} {
		address := Address{URL: url, Token: "hunter2"}
		_, err := address.Connect("test", false, slog.New(slog.DiscardHandler))
		if err == nil || strings.Contains(err.Error()+address.String(), "hunter2") {
			t.Errorf("%s shows as %s, with error %v", url, address, err)
		}
	}
}
