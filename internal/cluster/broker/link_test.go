package broker

import (
	"errors"
	"io"
	"net"
	"testing"
	"testing/synctest"
	"time"

	"github.com/nats-io/nats.go"
)

func TestALinkLastsForAsLongAsItsBytesMove(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		near, far := net.Pipe()
		conn, message := watch(near, deadAfter), make([]byte, 1<<20)
		go func() {
			for range len(message) / 1024 { // at 256 kbit/s
				time.Sleep(time.Second / 32)
				_, _ = io.CopyN(io.Discard, far, 1024)
			}
			_, _ = io.Copy(io.Discard, far)
		}()
		if _, err := conn.Write(message); err != nil {
			t.Fatal(err)
		}
		silent := time.Now()
		time.AfterFunc(deadAfter/2, func() { _, _ = conn.Write([]byte("PING\r\n")) })
		if _, err := conn.Read(message); !errors.Is(err, nats.ErrStaleConnection) || time.Since(silent) != deadAfter {
			t.Errorf("after %v of silence: error %v", time.Since(silent), err)
		}
	})
}
