// Package client submits jobs to a cluster, reads their rows and manages them.
//
// A job is attached unless it asks otherwise: it runs a little ahead of
// whoever reads its [Job.Rows], pauses when nobody does, and stores no more than
// that. A detached job runs to its end and keeps every row until it expires.
//
// Calls ride out a lost connection or a restart of the server, for as long as
// their context lasts.
package client

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/nats-io/nats.go"

	"github.com/ebb-sampler/ebb/internal/cluster/broker"
	"github.com/ebb-sampler/ebb/internal/cluster/scoring"
	"github.com/ebb-sampler/ebb/internal/wait"
	"github.com/ebb-sampler/ebb/pkg/messages"
)

// Errors that calls wrap.
var (
	ErrNoJob     = errors.New("no such job")
	ErrFailed    = errors.New("the job failed")
	ErrCancelled = errors.New("the job was cancelled")
	ErrNotPoints = errors.New("noisy rows need Euclidean coordinates, which the model of a table lacks")
)

// A Client talks to one cluster. It is safe for concurrent use.
type Client struct {
	broker   *broker.Broker
	admitted chan struct{} // has an element for each [place] that is taken

	mu     sync.Mutex
	roster *broker.Roster // nil until it is needed
	pool   *scoring.Pool
}

// An Option says more about a cluster than its connection does.
type Option func(*broker.Options)

// InDomain names the cluster's JetStream domain, as a client behind a leaf node must.
func InDomain(domain string) Option { return func(o *broker.Options) { o.Domain = domain } }

// New returns a client of the cluster behind conn, which stays the caller's to close.
func New(ctx context.Context, conn *nats.Conn, options ...Option) (*Client, error) {
	var o broker.Options
	for _, set := range options {
		set(&o)
	}
	b, err := broker.Open(ctx, conn, o)
	if err != nil {
		return nil, err
	}
	return &Client{broker: b, admitted: make(chan struct{}, maxAdmitted)}, nil
}

// Close releases what the client holds. Its jobs go on, or pause.
func (c *Client) Close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.roster != nil {
		c.pool.Close()
		c.roster.Close()
	}
}

// Trouble says what keeps the client's calls from NATS or its store, or is "".
func (c *Client) Trouble() string { return c.broker.Trouble() }

// scorers starts to follow the workers, on first use.
func (c *Client) scorers() (*broker.Roster, *scoring.Pool, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.roster == nil {
		roster, err := c.broker.Roster()
		if err != nil {
			return nil, nil, err
		}
		pool, err := scoring.NewPool(c.broker.Conn, roster, new(atomic.Int64))
		if err != nil {
			roster.Close()
			return nil, nil, err
		}
		c.roster, c.pool = roster, pool
	}
	return c.roster, c.pool, nil
}

// Workers calls the roll, and returns the workers that are alive.
func (c *Client) Workers(ctx context.Context) ([]messages.Worker, error) {
	roster, err := c.broker.Roster()
	if err != nil {
		return nil, err
	}
	defer roster.Close()
	err = wait.Sleep(ctx, broker.RollCallTime)
	workers, _ := roster.Workers()
	return workers, err
}

// Jobs returns the record of every job, oldest first.
func (c *Client) Jobs(ctx context.Context) ([]*messages.Job, error) { return c.broker.Jobs(ctx) }

// Cancel ends a job and frees its workers. It returns the job's record, whose
// state says if the job had ended already.
func (c *Client) Cancel(ctx context.Context, id string) (*messages.Job, error) {
	var record *messages.Job
	err := broker.WhenRoom(ctx, func() (err error) {
		record, err = c.broker.EndJob(ctx, id, messages.Cancelled, "")
		return err
	})
	return record, named(id, err)
}

// Remove ends a job and deletes it, with its rows and whatever models and
// inputs no other job uses.
func (c *Client) Remove(ctx context.Context, id string) error {
	record, err := c.broker.Job(ctx, id)
	if err != nil {
		return named(id, err)
	}
	if err := c.broker.RemoveJob(ctx, record); err != nil {
		return err
	}
	var hashes []string
	for _, blob := range broker.BlobsOf(record) {
		hashes = append(hashes, blob.Hash)
	}
	return c.broker.DeleteUnusedBlobs(ctx, hashes)
}

// named puts the absence of a job's record in the user's terms.
func named(id string, err error) error {
	if errors.Is(err, broker.ErrAbsent) {
		return fmt.Errorf("%w: %s has been removed, has expired, or never was", ErrNoJob, id)
	}
	return err
}
