// Package dashboard serves a web page that shows a cluster at work.
//
// It is a client like any other, and changes nothing. It asks the cluster for
// something only when a page asks it, shares each answer among all pages, and
// rests after work in proportion to what the work took.
package dashboard

import (
	"context"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/ebb-sampler/ebb/internal/cluster/broker"
	"github.com/ebb-sampler/ebb/pkg/client"
	"github.com/ebb-sampler/ebb/pkg/messages"
)

//go:embed page
var files embed.FS

const (
	// answerWithin is how long the cluster may take over anything but a trace.
	answerWithin = 10 * time.Second
	// maxViews is the number of jobs whose rows are held.
	maxViews = 8
)

var (
	errDisconnected = errors.New("the connection to NATS is down")
	errBadRequest   = errors.New("bad request")
)

type dashboard struct {
	client  *client.Client
	broker  *broker.Broker
	address Address

	monitor monitor
	tracing sync.Mutex // held during a replay, so that scorers see one at a time

	mu    sync.Mutex
	views []*view // the last used is last
}

// Serve answers browsers on listener until ctx ends, and closes it.
func Serve(ctx context.Context, listener net.Listener, conn broker.Connection, access Access, address Address) error {
	defer listener.Close()
	b, err := broker.Open(ctx, conn.Conn, broker.Options{Domain: conn.Domain})
	if err != nil {
		return err
	}
	c, err := client.New(ctx, conn.Conn, client.InDomain(conn.Domain))
	if err != nil {
		return err
	}
	defer c.Close()
	roster, err := b.Roster()
	if err != nil {
		return err
	}
	defer roster.Close()
	d := &dashboard{client: c, broker: b, address: address, monitor: monitor{broker: b, roster: roster}}
	server := &http.Server{
		Handler: d.routes(access), BaseContext: func(net.Listener) context.Context { return ctx },
		ReadHeaderTimeout: 5 * time.Second, IdleTimeout: time.Minute,
	}
	defer context.AfterFunc(ctx, func() { _ = server.Close() })()
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

func (d *dashboard) routes(access Access) http.Handler {
	page, _ := fs.Sub(files, "page")
	private := http.NewServeMux()
	private.Handle("GET /", http.FileServerFS(page))
	private.Handle("GET /api/cluster", d.api(answerWithin, d.list))
	private.Handle("GET /api/jobs/{id}", d.api(answerWithin, d.ofJob((*view).describe)))
	private.Handle("GET /api/jobs/{id}/samples", d.api(answerWithin, d.ofJob((*view).samples)))
	private.Handle("GET /api/jobs/{id}/trace", d.api(traceWithin, d.ofJob(func(v *view, r *http.Request) (any, error) {
		d.tracing.Lock()
		defer d.tracing.Unlock()
		return v.trace(r)
	})))

	mux := http.NewServeMux()
	mux.Handle("/", access.guard(private))
	mux.HandleFunc("GET /readyz", func(w http.ResponseWriter, _ *http.Request) {
		if !d.broker.Conn.IsConnected() {
			http.Error(w, errDisconnected.Error(), http.StatusServiceUnavailable)
		}
	})
	return mux
}

// An endpoint returns what to send as JSON, or nil if the page has it already.
type endpoint func(*http.Request) (any, error)

func (d *dashboard) api(limit time.Duration, answer endpoint) http.Handler {
	return ownPageOnly(func(w http.ResponseWriter, r *http.Request) {
		ctx, cancel := context.WithTimeout(r.Context(), limit)
		defer cancel()
		value, err := any(nil), errDisconnected
		if d.broker.Conn.IsConnected() {
			value, err = answer(r.WithContext(ctx))
		}
		switch {
		case errors.Is(err, errBadRequest):
			http.Error(w, err.Error(), http.StatusBadRequest)
		case errors.Is(err, client.ErrNoJob):
			http.Error(w, err.Error(), http.StatusNotFound)
		case errors.Is(err, errDisconnected): // the page takes this status for an outage
			http.Error(w, err.Error(), http.StatusBadGateway)
		case err != nil && r.Context().Err() != nil:
			http.Error(w, "the dashboard has stopped", http.StatusBadGateway)
		case errors.Is(err, context.DeadlineExceeded):
			http.Error(w, fmt.Sprint("the cluster did not answer within ", limit), http.StatusGatewayTimeout)
		case err != nil:
			http.Error(w, err.Error(), http.StatusServiceUnavailable)
		case value == nil:
			w.WriteHeader(http.StatusNoContent)
		default:
			w.Header().Set("Content-Type", "application/json")
			_ = json.NewEncoder(w).Encode(value) // the page has gone
		}
	})
}

func (d *dashboard) ofJob(answer func(*view, *http.Request) (any, error)) endpoint {
	return func(r *http.Request) (any, error) {
		id := r.PathValue("id")
		if err := messages.CheckID(id); err != nil {
			return nil, fmt.Errorf("%w: %w", errBadRequest, err)
		}
		// Asking every time makes a removed job's rows vanish with it.
		_, err := d.broker.Job(r.Context(), id)
		if errors.Is(err, broker.ErrAbsent) {
			err = client.ErrNoJob
		}
		if err != nil {
			return nil, err
		}
		v, err := d.view(r.Context(), id)
		if err != nil {
			return nil, err
		}
		return answer(v, r)
	}
}

// view returns what is known of a job, and forgets the job least lately asked for.
func (d *dashboard) view(ctx context.Context, id string) (v *view, err error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if i := slices.IndexFunc(d.views, func(v *view) bool { return v.job.ID() == id }); i >= 0 {
		v = d.views[i]
		d.views = slices.Delete(d.views, i, i+1)
	} else if v, err = newView(ctx, d.client, d.broker, id); err != nil {
		return nil, err
	}
	if d.views = append(d.views, v); len(d.views) > maxViews {
		d.views = slices.Delete(d.views, 0, 1)
	}
	return v, nil
}

// A pace spaces out one kind of work.
type pace struct{ next time.Time }

func (p *pace) due() bool { return !time.Now().Before(p.next) }

// rest puts the next turn off by a multiple of the time since this one began,
// but by no less than pages wait between requests and no more than they can bear.
func (p *pace) rest(began time.Time, times time.Duration) {
	p.next = began.Add(min(max(times*time.Since(began), 800*time.Millisecond), times*300*time.Millisecond))
}
