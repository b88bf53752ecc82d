package broker

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"
	"strings"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// Errors that callers act on.
var (
	ErrAbsent = errors.New("not in the store")
	ErrNoBlob = errors.New("missing from the store")
	ErrFull   = errors.New("the NATS store is full")
)

// Faults that pass, in the words that a waiting user is told.
var (
	errDisconnected = passing{errors.New("the connection to NATS is down")}
	errUnanswered   = passing{errors.New("JetStream does not answer: its servers may be electing a leader, cut off, or out of disk")}
	errNoLeader     = passing{errors.New("JetStream has no leader for a stream")}
)

// SlowLink is the [Broker.Trouble] of a request that is still on its way.
const SlowLink = "the link to NATS is slow, or the server has stopped"

// passing marks an error that waiting can cure.
type passing struct{ error }

func (p passing) Unwrap() error { return p.error }

// The codes of the server's errors.json that matter here.
const (
	codeAccountFull         = 10002
	codeNoPeers             = 10005
	codeNoResources         = 10023
	codeMemoryFull          = 10028
	codeNotEnabledAccount   = 10039
	codeStorageFull         = 10047
	codeWrongLastSequence   = 10071
	codeStoreFailed         = 10077
	codeConsumerNotUnique   = 10100
	codeStreamFailed        = 10051
	codeMaxBytesRequired    = 10113
	codeConcurrentSameWrite = 10164
)

// passingCodes are the errors that pass although their status is not 503 or 429.
var passingCodes = []jetstream.ErrorCode{
	codeNoPeers, 10007, 10009, 10040, 10044, // the cluster is forming, or lacks a server
	10118, 10119, 10194, 10195, // the servers of a stream or consumer are away
	10012, 10029, 10049, 10050, codeStreamFailed, 10057, 10104, // the server's store failed, or is closing
	10014, 10059, // a consumer or stream is gone, and will be made again
	10026, // the consumers that list jobs come and go
	10158, // the same message is being stored
}

// passingErrors are those of the client library that a restart or a lost link causes.
var passingErrors = []error{
	context.DeadlineExceeded, context.Canceled, nats.ErrTimeout, nats.ErrNoResponders, jetstream.ErrNoStreamResponse,
	jetstream.ErrBucketNotFound, jetstream.ErrInvalidJSAck,
}

// apiError returns the server's own error, if err holds one.
func apiError(err error) jetstream.APIError {
	if api, ok := errors.AsType[*jetstream.APIError](err); ok {
		return *api
	}
	if api, ok := errors.AsType[*nats.APIError](err); ok { // a bucket's watcher uses the older API
		return jetstream.APIError{Code: api.Code, ErrorCode: jetstream.ErrorCode(api.ErrorCode), Description: api.Description}
	}
	return jetstream.APIError{}
}

func errorCode(err error) jetstream.ErrorCode { return apiError(err).ErrorCode }

// isConflict reports whether a conditional write lost to another.
func isConflict(err error) bool {
	return errorCode(err) == codeWrongLastSequence || errorCode(err) == codeConcurrentSameWrite
}

func passes(err error) bool {
	_, ok := errors.AsType[passing](err)
	return ok
}

// classify marks the errors that are known to pass, and words them for a user.
// Any other error is the last word.
func (b *Broker) classify(err error) error {
	_, network := errors.AsType[net.Error](err)
	switch api := apiError(err); {
	case err == nil:
		return nil
	case api.ErrorCode != 0:
		return classifyAPI(api, err)
	case b.Conn.IsClosed():
		return nats.ErrConnectionClosed
	case errors.Is(err, ErrAbsent), errors.Is(err, errHeld):
		return err
	case slices.ContainsFunc(passingErrors, func(known error) bool { return errors.Is(err, known) }):
		return errUnanswered
	case network, errors.Is(err, io.ErrClosedPipe), errors.Is(err, nats.ErrReconnectBufExceeded), !b.Conn.IsConnected():
		return errDisconnected
	}
	return err
}

// A refusal is an error of the server's, in its own words.
type refusal struct{ api jetstream.APIError }

func (r refusal) Error() string { return "NATS says: " + r.api.Description }
func (r refusal) Unwrap() error { return &r.api }

func classifyAPI(api jetstream.APIError, err error) error {
	says := func(words string) bool { return strings.Contains(api.Description, words) }
	switch code := api.ErrorCode; {
	case isConflict(err):
		return err
	case says("no space left"), says("not enough space"), says("quota exceeded"):
		return passing{fmt.Errorf("%v: its disk has no space. Once it has, ebb serve recovers by itself and any other server needs a restart", ErrFull)} //nolint:errorlint // callers wait, and do not act on it
	case code == codeAccountFull, code == codeNoResources, code == codeMemoryFull, code == codeStorageFull,
		code == codeStoreFailed && says("maximum"), code == codeNoPeers && says("insufficient storage"):
		return fmt.Errorf("%w (%s)", ErrFull, api.Description)
	case code == codeStoreFailed && says("too large"):
		return refusal{api}
	case api.Code == 503, api.Code == 429, slices.Contains(passingCodes, code):
		return passing{refusal{api}}
	}
	return refusal{api}
}

// deniedSince returns the server's latest word that the user lacks a permission,
// unless that is still before. The server says so apart from any reply.
func (b *Broker) deniedSince(before error) error {
	last := b.Conn.LastError()
	if !errors.Is(last, nats.ErrPermissionViolation) || last == before { //nolint:errorlint // the very same error
		return nil
	}
	return denial{last}
}

// A denial is a permission that the user lacks.
type denial struct{ error }

func (d denial) Unwrap() error { return d.error }
func (d denial) Error() string {
	return "NATS says: " + strings.TrimPrefix(d.error.Error(), nats.ErrPermissionViolation.Error()+": ")
}
