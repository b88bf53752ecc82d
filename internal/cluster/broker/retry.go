package broker

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/ebb-sampler/ebb/internal/wait"
)

const (
	// usualPatience is half of what a lost request costs on a fast link.
	usualPatience = 500 * time.Millisecond
	// chunkPatience allows for a slow link behind the server, such as a leaf node's.
	chunkPatience = 2 * time.Second
	// election is about the longest that NATS takes to choose new leaders.
	election = 12 * time.Second
	// roomWithin is how long attached jobs get to make room in a full store.
	roomWithin = 15 * time.Second
)

// retry runs op until it succeeds, fails with an error that is not known to
// pass, or ctx ends.
func (b *Broker) retry(ctx context.Context, op func(context.Context) error) error {
	return b.retryPatiently(ctx, usualPatience, op)
}

// retryPatiently is retry with the patience of [Broker.attempt]. That grows once no
// election could explain the silence, so that a slow server gets through.
func (b *Broker) retryPatiently(ctx context.Context, patience time.Duration, op func(context.Context) error) error {
	s := &stall{began: time.Now()}
	defer b.stalls.forget(s)
	var last error
	_, err := backoff.Retry(ctx, func() (_ struct{}, err error) {
		cause := b.attempt(ctx, s, patience, op)
		err = b.classify(cause)
		if !passes(err) {
			return struct{}{}, backoff.Permanent(err)
		}
		if ctx.Err() != nil {
			return struct{}{}, err
		}
		last = err
		b.stalls.note(s, err.Error())
		if time.Since(s.began) > 5*time.Second {
			b.complaints.Do(func() { b.log.Warn("still trying to reach JetStream", "error", err) })
		}
		if errors.Is(err, errUnanswered) && time.Since(s.began) > election {
			patience = min(patience*5/4, 8*time.Second)
			b.tryAnotherServer()
		}
		b.redeclare(ctx, cause)
		return struct{}{}, err
	}, backoff.WithMaxElapsedTime(0), backoff.WithBackOff(&backoff.ExponentialBackOff{
		InitialInterval: 10 * time.Millisecond, Multiplier: 2, MaxInterval: 250 * time.Millisecond, RandomizationFactor: 0.2,
	}))
	switch {
	case err == nil || ctx.Err() == nil || !errors.Is(err, context.Cause(ctx)):
		return err
	case errors.Is(ctx.Err(), context.DeadlineExceeded) && last != nil:
		return fmt.Errorf("NATS did not answer in time (%v)", last) //nolint:errorlint // it no longer passes
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		return fmt.Errorf("NATS did not answer in time (%w)", ctx.Err())
	}
	return ctx.Err()
}

// attempt runs op once, and ends its context when its request is lost. How long
// that takes to tell follows the link: see [Broker.awaitLoss].
func (b *Broker) attempt(ctx context.Context, s *stall, patience time.Duration, op func(context.Context) error) error {
	before := b.Conn.LastError()
	unlimited, cancel := context.WithTimeout(ctx, 24*time.Hour) // with no deadline, the library sets one of 5 s
	defer cancel()
	watched, giveUp := context.WithCancelCause(unlimited)
	defer giveUp(nil)
	defer time.AfterFunc(patience, func() {
		b.stalls.suspect(s, SlowLink)
		giveUp(b.awaitLoss(watched, patience, before))
	}).Stop()
	err := op(watched)
	if ctx.Err() == nil && watched.Err() != nil && (errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded)) {
		return context.Cause(watched)
	}
	return err
}

// awaitLoss returns why a request has no answer, once none can be on its way.
//
// The server answers a ping after it has read all that was sent before, and behind
// all that it has queued for us. So the request has arrived when one ping returns.
// The server then gets some time, and any answer comes ahead of the next ping's.
func (b *Broker) awaitLoss(ctx context.Context, patience time.Duration, before error) error {
	if err := b.ping(ctx); err != nil {
		return err
	}
	if err := b.deniedSince(before); err != nil {
		return err
	}
	sent := time.Now()
	if err := b.ping(ctx); err != nil {
		return err
	}
	// An operation can be several requests in a row.
	if err := wait.Sleep(ctx, patience+min(8*time.Since(sent), 4*time.Second)); err != nil {
		return err
	}
	if err := b.ping(ctx); err != nil {
		return err
	}
	return errUnanswered
}

func (b *Broker) ping(ctx context.Context) error {
	if !b.Conn.IsConnected() {
		return errDisconnected
	}
	if err := b.Conn.FlushWithContext(ctx); err != nil {
		return errDisconnected
	}
	return nil
}

// tryAnotherServer leaves a server that answers pings and may be cut off from
// the others. A connection that the caller made itself is left alone.
func (b *Broker) tryAnotherServer() {
	if _, ours := b.Conn.Opts.CustomDialer.(watchingDialer); ours && len(b.Conn.Servers()) > 1 {
		b.moves.Do(func() { _ = b.Conn.ForceReconnect() })
	}
}

// redeclare makes the streams again if err hints that one is gone, as the lease
// bucket is after every restart of a lone server.
func (b *Broker) redeclare(ctx context.Context, err error) {
	gone := errors.Is(err, jetstream.ErrNoStreamResponse) || errors.Is(err, jetstream.ErrStreamNotFound) ||
		errors.Is(err, nats.ErrNoResponders) || errors.Is(err, nats.ErrStreamNotFound)
	last, now := b.declared.Load(), time.Now().UnixNano()
	if !gone || last == 0 || time.Duration(now-last) <= time.Second {
		return
	}
	first := b.declared.CompareAndSwap(last, now)
	if first {
		// If this fails, so will the next attempt.
		ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
		defer cancel()
		for _, config := range layout() {
			_ = b.declare(ctx, config)
		}
	}
}

// WhenRoom runs op again while the store is full, for as long as attached jobs
// may need to give up the batches that they can spare.
func WhenRoom(ctx context.Context, op func() error) error {
	_, err := backoff.Retry(ctx, func() (_ struct{}, err error) {
		err = op()
		if !errors.Is(err, ErrFull) {
			err = backoff.Permanent(err)
		}
		return struct{}{}, err
	}, backoff.WithMaxElapsedTime(roomWithin), backoff.WithBackOff(backoff.NewConstantBackOff(100*time.Millisecond)))
	return err
}
