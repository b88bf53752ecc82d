package client

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/nats-io/nats.go"
	"golang.org/x/time/rate"

	"github.com/ebb-sampler/ebb/internal/wait"
	"github.com/ebb-sampler/ebb/pkg/messages"
)

// CheckSubject reports whether rows may be published on a subject: it must be a
// plain one, and neither Ebb's nor the server's.
func CheckSubject(subject string) error {
	tokens := strings.Split(subject, ".")
	switch {
	case len(subject) > 1024 || slices.Contains(tokens, "") || slices.Contains(tokens, "*") || slices.Contains(tokens, ">") ||
		strings.ContainsFunc(subject, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }):
		return fmt.Errorf("%.80q is not a subject to publish on: use words joined by dots, with no space or wildcard", subject)
	case strings.HasPrefix(subject, messages.Prefix):
		return fmt.Errorf("subjects that start with %q are Ebb's own", messages.Prefix)
	case subject[0] == '$' || subject[0] == '_':
		return errors.New("subjects that start with $ or _ are NATS's own")
	}
	return nil
}

// Publish sends each of the job's rows, in order, as a JSON object on a core
// NATS subject, at most perSecond a second if that is above 0. As with any core
// subject, a subscriber gets what is sent while it is connected. If sent is not
// nil, it is told the count now and then.
func (j *Job) Publish(ctx context.Context, subject string, perSecond float64, sent func(rows int64)) error {
	if err := CheckSubject(subject); err != nil {
		return err
	}
	// Rows go in bursts of 10 ms, as timers are no finer.
	limit, burst := rate.Inf, 1024
	if perSecond > 0 {
		limit, burst = rate.Limit(perSecond), int(max(1, min(perSecond/100, 1024)))
	}
	pace, conn := rate.NewLimiter(limit, 2*burst), j.client.broker.Conn
	pace.AllowN(time.Now(), burst) // the spare burst is for catching up, not for the start

	var row []byte
	var count int64
	for chunk, err := range j.Rows(ctx) {
		for i := 0; err == nil && i < chunk.Rows; i++ {
			if count%int64(burst) == 0 {
				if err = pace.WaitN(ctx, burst); sent != nil {
					sent(count)
				}
			}
			if row = chunk.AppendJSON(row[:0], i); err == nil {
				err = j.publish(ctx, conn, subject, row)
			}
			count++
		}
		if err != nil {
			return err
		}
	}
	return conn.Flush()
}

// publish sends one message, and waits for the connection if that is down.
func (j *Job) publish(ctx context.Context, conn *nats.Conn, subject string, data []byte) error {
	for waited := time.Duration(0); ; waited += pollEvery {
		err := conn.Publish(subject, data)
		if err == nil || errors.Is(err, nats.ErrMaxPayload) || conn.IsClosed() {
			return err
		}
		if waited == patience && j.OnWait != nil {
			j.OnWait(disconnected)
			defer j.OnWait("")
		}
		if err := wait.Sleep(ctx, pollEvery); err != nil {
			return err
		}
	}
}
