package client

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"
	"unicode"

	"github.com/ebb-sampler/ebb/pkg/messages"
	"github.com/ebb-sampler/ebb/pkg/table"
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

// The most rows, and bytes of them, that are on their way to a subject at once.
const (
	groupRows  = 2048
	groupBytes = 256 << 10
)

// Publish sends each of the job's rows, in order, as a JSON object on a NATS
// subject, at most perSecond a second if that is above 0. If sent is not nil, it
// is told the count now and then.
//
// When a stream holds the subject, Publish waits until that has acknowledged each
// row, stores none twice, and fails if one is refused. Otherwise it broadcasts: a
// subscriber gets what is sent while it is connected.
func (j *Job) Publish(ctx context.Context, subject string, perSecond float64, sent func(rows int64)) error {
	return j.client.Publish(ctx, subject, j.ID(), Pace(ctx, j.Rows(ctx), perSecond), sent)
}

// Publish is [Job.Publish] for rows from anywhere. A stream tells them from others by the id and their numbers.
func (c *Client) Publish(ctx context.Context, subject, id string, chunks iter.Seq2[Chunk, error], sent func(rows int64)) error {
	if err := CheckSubject(subject); err != nil {
		return err
	}
	outlet, err := c.broker.Outlet(subject, id)
	if err != nil {
		return err
	}
	defer outlet.Close()
	var count int64
	for chunk, err := range chunks {
		if err != nil {
			return err
		}
		for i := 0; i < chunk.Rows; {
			rows := group(chunk.Frame, i)
			if err := outlet.Send(ctx, chunk.FirstRow+uint64(i), rows); err != nil {
				return err
			}
			i, count = i+len(rows), count+int64(len(rows))
			if sent != nil {
				sent(count)
			}
		}
	}
	return nil
}

// group spells as many of a frame's rows, from row i on, as are sent together.
func group(f *table.Frame, i int) (rows [][]byte) {
	var text []byte
	for ; i < f.Rows && len(rows) < groupRows && len(text) < groupBytes; i++ {
		start := len(text)
		text = f.AppendJSON(text, i)
		rows = append(rows, text[start:])
	}
	return rows
}
