package broker

import (
	"bytes"
	"encoding/binary"
	"errors"
	"maps"
	"strings"
	"sync"

	"github.com/nats-io/nats.go"
)

// ErrLost says that a batch was delivered again after its rows had left a [Shelf].
// Its noiser can make it again.
var ErrLost = errors.New("the batch has been handed out already")

// A Shelf is the way to a server whose clients are all in this process. It holds their
// batches, and the streams hold a ticket for each, since NATS would copy a message several
// times at every hop. A batch leaves the shelf no later than its ticket leaves the stream.
// Every connection to the server must be made through the one shelf.
type Shelf struct {
	nats.InProcessConnProvider

	mu      sync.Mutex
	issued  uint64
	batches map[string]shelved // by ticket
}

type shelved struct {
	subject string
	data    []byte
}

// NewShelf returns a shelf in front of a server, for [nats.InProcessServer].
func NewShelf(server nats.InProcessConnProvider) *Shelf {
	return &Shelf{InProcessConnProvider: server, batches: map[string]shelved{}}
}

// shelfOf returns the shelf of a lane, or nil if its stream holds the batches themselves.
// That of a detached job does, as the server accounts for their space.
func (b *Broker) shelfOf(lane Lane) *Shelf {
	if lane.Prefix == Kept("").Prefix {
		return nil
	}
	return b.shelf
}

// put keeps data, without copying it, and returns its ticket.
func (s *Shelf) put(subject string, data []byte) []byte {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.issued++
	ticket := binary.LittleEndian.AppendUint64(nil, s.issued)
	s.batches[string(ticket)] = shelved{subject, data}
	return ticket
}

// take removes a batch and returns it, or nil. Only one caller gets it, who may change it.
func (s *Shelf) take(ticket []byte) []byte {
	s.mu.Lock()
	defer s.mu.Unlock()
	data := s.batches[string(ticket)].data
	delete(s.batches, string(ticket))
	return data
}

// read returns a copy of a batch, or nil.
func (s *Shelf) read(ticket []byte) []byte {
	s.mu.Lock()
	data := s.batches[string(ticket)].data
	s.mu.Unlock()
	return bytes.Clone(data)
}

// purge removes the batches whose subjects match a filter, in which * is any token.
func (s *Shelf) purge(filter string) {
	tokens := strings.Split(filter, ".")
	s.mu.Lock()
	defer s.mu.Unlock()
	maps.DeleteFunc(s.batches, func(_ string, batch shelved) bool { return matches(tokens, batch.subject) })
}

func matches(filter []string, subject string) bool {
	for _, want := range filter {
		token, rest, _ := strings.Cut(subject, ".")
		if token == "" || want != "*" && want != token {
			return false
		}
		subject = rest
	}
	return subject == ""
}
