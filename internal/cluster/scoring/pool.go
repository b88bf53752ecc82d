// Package scoring makes a cluster's scorers look like one Denoiser.
//
// A NATS queue group picks a member at random, which holds N unequal scorers to
// N times the slowest. A [Pool] sends each request to the scorer that it expects
// to answer first, and to another if that one refuses, fails or falls silent.
package scoring

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/ebb-sampler/ebb/internal/cluster/broker"
	"github.com/ebb-sampler/ebb/internal/raw"
	"github.com/ebb-sampler/ebb/pkg/diffusion"
	"github.com/ebb-sampler/ebb/pkg/messages"
)

// Pulse is how often a scorer tells the sender of each request that it still
// holds it. A request that goes unmentioned for a few pulses is lost.
const Pulse = 500 * time.Millisecond

const (
	// silence is how long a request may go unmentioned before it is sent again.
	silence = 4 * Pulse
	// patience is how long a request waits for a scorer to appear.
	patience = 3 * time.Second
	// maxCasualties is how many scorers may die holding one request.
	maxCasualties = 5
	// maxOpinions is how many scorers must fail on a request before its job does.
	maxOpinions = 3
)

// ErrNoScorer is wrapped by the error of a request that no live scorer serves.
var ErrNoScorer = errors.New("no scorer serves")

// withdrawn stands for the reply to a request that its sender gave up, which
// says nothing against the scorer.
var withdrawn = messages.ScoreReply{Outcome: messages.Working}

// A Pool sends score requests and routes their replies.
type Pool struct {
	conn    *nats.Conn
	chooser *chooser
	inbox   string
	replies *nats.Subscription
	serial  atomic.Uint64
	waiting sync.Map // a channel of replies for each reply subject
	retries *atomic.Int64
}

// NewPool returns a pool of the scorers on a roster. It counts the requests
// that it has to repeat in retries. The caller closes it.
func NewPool(conn *nats.Conn, roster *broker.Roster, retries *atomic.Int64) (*Pool, error) {
	p := &Pool{conn: conn, chooser: newChooser(roster), inbox: conn.NewInbox() + ".", retries: retries}
	var err error
	p.replies, err = conn.Subscribe(p.inbox+"*", func(m *nats.Msg) {
		if replies, ok := p.waiting.Load(m.Subject); ok {
			select {
			case replies.(chan *nats.Msg) <- m:
			default: // its owner is frozen, and will ask again
			}
		}
	})
	return p, err
}

// Close stops routing replies.
func (p *Pool) Close() { _ = p.replies.Unsubscribe() }

// Denoiser returns m as evaluated by the scorers that serve it and that use
// accepts, if use is not nil.
func (p *Pool) Denoiser(m messages.Model, use func(messages.Worker) bool) diffusion.Denoiser {
	return diffusion.DenoiserFunc(func(ctx context.Context, dst, x diffusion.Batch, sigma float64) error {
		most := max(1, int(p.conn.MaxPayload()-broker.Overhead)/(4*(x.Dim+x.GivenDim()+dst.ExtraDim())))
		for i := 0; i < x.Rows; i += most {
			j := min(i+most, x.Rows)
			if err := p.send(ctx, &messages.ScoreRequest{Model: m, Sigma: sigma}, 1, use, dst.Slice(i, j), x.Slice(i, j)); err != nil {
				return err
			}
		}
		return nil
	})
}

// Solve has one of the scorers that use accepts take x through a stored plan of so
// many evaluations, in place. X must fit in a message.
func (p *Pool) Solve(ctx context.Context, m messages.Model, plan messages.Blob, evaluations int, use func(messages.Worker) bool, x diffusion.Batch) error {
	return p.send(ctx, &messages.ScoreRequest{Model: m, Plan: plan}, evaluations, use, x, x)
}

// send makes a request that evaluates x so many times, and stores the answer in dst.
func (p *Pool) send(ctx context.Context, header *messages.ScoreRequest, times int, use func(messages.Worker) bool, dst, x diffusion.Batch) error {
	m := header.Model
	header.Shape = messages.ShapeOf(x)
	header.Shape.ExtraDim = dst.ExtraDim()
	size := 4 * (len(dst.Data) + len(dst.Extra))
	request := messages.Encode(header, raw.Bytes(x.Data), raw.Bytes(x.Given), raw.Bytes(dst.Extra))
	silent := map[string]bool{} // the scorers that took the request and never answered
	failed := map[string]bool{} // and those that answered with an error
	untried := func(w messages.Worker) bool { return !failed[w.ID] && (use == nil || use(w)) }
	for limit := silence; ; {
		turn, err := p.chooser.choose(ctx, m, times*x.Rows, untried)
		if err != nil {
			return err
		}
		if p.chooser.departed(silent) >= maxCasualties {
			turn.end(withdrawn)
			return fmt.Errorf("%d scorers died while they evaluated the same rows", maxCasualties)
		}
		reply, body, err := p.ask(ctx, turn.scorer, request, limit)
		turn.end(reply)
		switch {
		case err != nil:
			return err
		case reply.NoModel:
			return fmt.Errorf("the model is %w: submit the job again", broker.ErrNoBlob)
		case reply.Outcome == messages.Broken:
			// The fault may be that scorer's own, such as a device that is out of memory.
			failed[turn.scorer] = true
			if len(failed) == maxOpinions || !p.chooser.serves(m, untried) {
				return errors.New(reply.Cause)
			}
		case reply.Outcome == messages.Scored && len(body) != size:
			return fmt.Errorf("a scorer answered with %d bytes, not %d", len(body), size)
		case reply.Outcome == messages.Scored:
			copy(raw.Bytes(dst.Extra), body[copy(raw.Bytes(dst.Data), body):])
			return nil
		case reply.Outcome != messages.Refused:
			silent[turn.scorer] = true
			limit = min(2*limit, 8*silence) // it may be stuck behind others on a slow link
		}
		p.retries.Add(1)
	}
}

// ask returns a scorer's last word on a request: the zero reply if it fell silent.
func (p *Pool) ask(ctx context.Context, scorer string, request []byte, limit time.Duration) (reply messages.ScoreReply, body []byte, err error) {
	inbox, replies := p.inbox+strconv.FormatUint(p.serial.Add(1), 36), make(chan *nats.Msg, 16)
	p.waiting.Store(inbox, replies)
	defer p.waiting.Delete(inbox)

	subject, refused := messages.ScoreSubject(scorer), messages.ScoreReply{Outcome: messages.Refused}
	if err := p.conn.PublishRequest(subject, inbox, request); errors.Is(err, nats.ErrMaxPayload) || p.conn.IsClosed() {
		return reply, nil, err
	} else if err != nil {
		return refused, nil, nil
	}
	timer := time.NewTimer(limit)
	defer timer.Stop()
	for {
		select {
		case m := <-replies:
			if len(m.Data) == 0 { // the server's word that nobody listens there
				return refused, nil, nil
			}
			body, err = messages.Decode(m.Data, &reply)
			if err != nil || reply.Outcome != messages.Working {
				return reply, body, err
			}
			timer.Reset(limit)
			continue
		case <-timer.C:
		case <-ctx.Done():
		}
		_ = p.conn.PublishRequest(subject, inbox, nil) // withdraws it
		if ctx.Err() != nil {
			return withdrawn, nil, ctx.Err()
		}
		return messages.ScoreReply{}, nil, nil
	}
}
