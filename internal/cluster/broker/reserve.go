package broker

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/ebb-sampler/ebb/pkg/messages"
)

// Reserve makes the stream of a detached job. The server counts a stream's size
// limit against its store, so the job has its space from then on. Reserve
// returns ErrFull while other jobs hold that space, and another error if the
// store could never give it.
func (b *Broker) Reserve(ctx context.Context, job string, size int64) error {
	err := b.reserve(ctx, job, size)
	if errors.Is(err, ErrFull) {
		if never := b.CouldReserve(ctx, size); never != nil {
			return never
		}
	}
	return err
}

// CouldReserve returns an error if the store would lack size bytes even with no
// detached job in it. A client cannot ask a server for the size of its store, so
// this reserves, for a moment, the part that other jobs will not give back.
func (b *Broker) CouldReserve(ctx context.Context, size int64) error {
	for previous, refusals := int64(-1), 0; ; {
		reserved, err := b.reservations(ctx)
		lacking := size
		for _, held := range reserved {
			lacking -= held.Config.MaxBytes
		}
		if err != nil || lacking <= 0 {
			return err
		}
		// A refusal counts only if no other job took space between the look and the try.
		if lacking != previous {
			previous, refusals = lacking, 0
		} else {
			refusals++
		}
		if refusals == 3 {
			return fmt.Errorf("a detached job keeps all its rows, and the NATS store cannot hold %d MB: "+
				"ask for fewer rows, or leave the job attached", (size+999_999)/1_000_000)
		}
		probe := messages.NewID()
		err = b.reserve(ctx, probe, lacking)
		if err == nil {
			return b.deleteStream(ctx, Kept(probe).Stream)
		} else if !errors.Is(err, ErrFull) {
			return fmt.Errorf("a detached job needs a stream of its own: %w", err)
		}
	}
}

func (b *Broker) reserve(ctx context.Context, job string, size int64) error {
	return b.withStream(ctx, jobStream, func(ctx context.Context, stream jetstream.Stream) error {
		like, err := stream.Info(ctx)
		if err != nil {
			return err
		}
		lane := Kept(job)
		_, err = b.create(ctx, jetstream.StreamConfig{
			Name: lane.Stream, Subjects: []string{lane.Filter(job)}, MaxBytes: size, AllowDirect: true, Storage: like.Config.Storage,
			Replicas: like.Config.Replicas,
		})
		if errors.Is(err, jetstream.ErrStreamNameAlreadyInUse) {
			return nil
		}
		return err
	})
}

// Shrink gives back what some detached jobs have reserved and not filled. No
// worker may be storing their batches any more.
func (b *Broker) Shrink(ctx context.Context, jobs []string) error {
	reserved, err := b.reservations(ctx)
	for _, job := range jobs {
		info := reserved[job]
		if err != nil || info == nil {
			continue
		}
		if held := max(1, int64(info.State.Bytes)); held < info.Config.MaxBytes { // 0 would mean no limit
			info.Config.MaxBytes = held
			err = b.retry(ctx, func(ctx context.Context) error {
				if _, err := b.js.UpdateStream(ctx, info.Config); !errors.Is(err, jetstream.ErrStreamNotFound) {
					return err
				}
				return nil
			})
		}
	}
	return err
}

// reservations returns the stream of each detached job.
func (b *Broker) reservations(ctx context.Context) (reserved map[string]*jetstream.StreamInfo, err error) {
	kept := Kept("")
	err = b.retry(ctx, func(ctx context.Context) error {
		reserved = map[string]*jetstream.StreamInfo{}
		streams := b.js.ListStreams(ctx, jetstream.WithStreamListSubject(kept.Filter("*")))
		for info := range streams.Info() {
			if job, ok := strings.CutPrefix(info.Config.Name, kept.Stream); ok && messages.CheckID(job) == nil {
				reserved[job] = info
			}
		}
		return streams.Err()
	})
	return reserved, err
}
