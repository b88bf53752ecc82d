package broker

import (
	"context"
	"errors"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/ebb-sampler/ebb/internal/wait"
)

// leaseTerm is how long a lease outlives its last renewal, on the server's clock.
const leaseTerm = 3 * time.Second

var errHeld = errors.New("the lease is held")

// WithLease runs f if nobody holds the lease of that name, and renews the lease
// meanwhile. The context that f gets ends if the lease is lost. The error is
// that of taking the lease: errHeld if another has it.
//
// A holder that was frozen learns of its loss late, so whatever f writes must
// also be right when two write it. F also runs while the store is too full to
// hold a lease, since it is the holders of leases who make room.
func (b *Broker) WithLease(ctx context.Context, name string, f func(context.Context)) error {
	revision, err := b.writeLease(ctx, name, 0)
	if err != nil && !errors.Is(err, ErrFull) {
		return err
	}
	b.hold(ctx, name, revision, f)
	return nil
}

// WithLateLease is WithLease for work that is likely to be over in a moment. F starts
// at once, and the lease is taken only when it would first be renewed.
func (b *Broker) WithLateLease(ctx context.Context, name string, f func(context.Context)) error {
	b.hold(ctx, name, 0, f)
	return nil
}

// hold runs f and renews a lease, which it has yet to take if the revision is 0.
func (b *Broker) hold(ctx context.Context, name string, revision uint64, f func(context.Context)) {
	held, lose := context.WithCancel(ctx)
	defer lose()
	stop := wait.Every(held, leaseTerm/4, func(context.Context) {
		next, err := b.writeLease(held, name, revision)
		if err == nil {
			revision = next
		} else if !errors.Is(err, ErrFull) {
			revision = 0
			lose()
		}
	})
	f(held)
	stop()
	if revision > 0 {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 200*time.Millisecond)
		defer cancel()
		_ = b.leases.Delete(ctx, name, jetstream.LastRevision(revision)) // or it expires
	}
}

// awaitLease returns at a moment when nobody holds the lease of that name. A lease
// that is given up leaves a mark for a leaseTerm: it returns the mark's number, or 0.
func (b *Broker) awaitLease(ctx context.Context, name string) (mark uint64, err error) {
	err = b.withStream(ctx, "KV_"+leaseBucket, func(ctx context.Context, stream jetstream.Stream) error {
		last, err := stream.GetLastMsgForSubject(ctx, "$KV."+leaseBucket+"."+name)
		switch {
		case errors.Is(err, jetstream.ErrMsgNotFound):
			return nil
		case err != nil:
			return err
		case last.Header.Get("KV-Operation") == "":
			return passing{errors.New("unused models are being deleted")}
		}
		mark = last.Sequence
		return nil
	})
	return mark, err
}

// writeLease takes a lease, for revision 0, or renews it.
func (b *Broker) writeLease(ctx context.Context, name string, revision uint64) (next uint64, err error) {
	ctx, cancel := context.WithTimeout(ctx, leaseTerm)
	defer cancel()
	err = b.retry(ctx, func(ctx context.Context) (err error) {
		if revision == 0 {
			next, err = b.leases.Create(ctx, name, nil)
		} else {
			next, err = b.leases.Update(ctx, name, nil, revision)
		}
		if isConflict(err) || errors.Is(err, jetstream.ErrKeyExists) {
			return errHeld
		}
		return err
	})
	return next, err
}
