package broker

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/ebb-sampler/ebb/internal/wait"
)

// Errors that callers act on.
var (
	ErrAbsent = errors.New("not in the store")
	ErrNoBlob = errors.New("missing from the store")
	ErrFull   = errors.New("the NATS store is full")
)

var errNoLeader = errors.New("the stream has no leader")

// final marks an error that no retry will cure.
type final struct{ error }

func (f final) Unwrap() error { return f.error }

// The codes of the server's errors.json that the client library does not name.
const (
	codeAccountFull         = 10002
	codeNoPeers             = 10005
	codeNoResources         = 10023
	codeMemoryFull          = 10028
	codeNotEnabledAccount   = 10039
	codeStorageFull         = 10047
	codeWrongLastSequence   = 10071
	codeNotClustered        = 10074
	codeStoreFailed         = 10077
	codeConcurrentSameWrite = 10164
)

func errorCode(err error) jetstream.ErrorCode {
	if api, ok := errors.AsType[*jetstream.APIError](err); ok {
		return api.ErrorCode
	}
	return 0
}

// isConflict reports whether a conditional write lost to another.
func isConflict(err error) bool {
	return errorCode(err) == codeWrongLastSequence || errorCode(err) == codeConcurrentSameWrite
}

// retry runs op until it succeeds, fails for good, or ctx ends. The time that
// an attempt may take starts short, so that a lost reply costs little. Once no
// election could explain the delay it grows, so that a slow link gets through.
func (b *Broker) retry(ctx context.Context, op func(context.Context) error) error {
	limit, pause := time.Second, 10*time.Millisecond
	for began := time.Now(); ; {
		attempt, cancel := context.WithTimeout(ctx, limit)
		err := op(attempt)
		if attempt.Err() != nil && time.Since(began) > 15*time.Second {
			limit = min(limit*3/2, 30*time.Second)
		}
		cancel()
		if done, verdict := settled(err); done {
			return verdict
		}
		if wait.Sleep(ctx, pause) != nil {
			if errors.Is(ctx.Err(), context.DeadlineExceeded) {
				return fmt.Errorf("NATS did not answer in time (%w)", err)
			}
			return ctx.Err()
		}
		if time.Since(began) > 5*time.Second {
			b.complaints.Do(func() { b.log.Warn("still trying to reach JetStream", "error", err) })
		}
		pause = min(2*pause, 250*time.Millisecond)
		b.redeclare(ctx, err)
	}
}

// settled reports whether err is the last word, and what to make of it.
func settled(err error) (bool, error) {
	switch errorCode(err) {
	case codeAccountFull, codeNoResources, codeMemoryFull, codeStorageFull, codeStoreFailed:
		return true, ErrFull
	case codeNotEnabledAccount, codeNotClustered:
		return true, err
	}
	if f, ok := errors.AsType[final](err); ok {
		return true, f.error
	}
	return err == nil || errors.Is(err, ErrAbsent) || errors.Is(err, nats.ErrMaxPayload) ||
		errors.Is(err, nats.ErrConnectionClosed), err
}

// redeclare makes the streams again if err hints that one is gone, as the lease
// bucket is after every restart of a lone server.
func (b *Broker) redeclare(ctx context.Context, err error) {
	gone := errors.Is(err, jetstream.ErrNoStreamResponse) || errors.Is(err, jetstream.ErrStreamNotFound) ||
		errors.Is(err, nats.ErrNoResponders) || errors.Is(err, nats.ErrStreamNotFound)
	last, now := b.declared.Load(), time.Now().UnixNano()
	if !gone || time.Duration(now-last) <= time.Second {
		return
	}
	first := b.declared.CompareAndSwap(last, now)
	if first {
		ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
		defer cancel()
		_ = b.declare(ctx) // if it fails, so will the next attempt
	}
}
