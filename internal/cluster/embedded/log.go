package embedded

import (
	"cmp"
	"fmt"
	"log/slog"
	"strings"
	"sync"
)

// serverLog passes the server's warnings on, and keeps what it finds fatal.
type serverLog struct {
	log    *slog.Logger
	failed chan<- struct{} // is told of failed writes, which the server reports nowhere else
	mu     sync.Mutex
	err    error
}

func (l *serverLog) Noticef(string, ...any) {}
func (l *serverLog) Debugf(string, ...any)  {}
func (l *serverLog) Tracef(string, ...any)  {}

func (l *serverLog) Warnf(format string, v ...any) {
	l.log.Warn(fmt.Sprintf(format, v...), "from", "nats")
}

func (l *serverLog) Errorf(format string, v ...any) {
	text := fmt.Sprintf(format, v...)
	l.log.Error(text, "from", "nats")
	if strings.Contains(strings.ToLower(text), "critical write error") || strings.Contains(text, "will be DISABLED") {
		select {
		case l.failed <- struct{}{}:
		default:
		}
	}
}

func (l *serverLog) Fatalf(format string, v ...any) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.err = cmp.Or(l.err, fmt.Errorf(format, v...))
}

func (l *serverLog) fatal() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.err
}
