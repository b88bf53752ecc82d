package broker

import (
	"context"
	"slices"
	"strconv"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/ebb-sampler/ebb/pkg/messages"
)

// BlobStream holds the chunks of all blobs.
const BlobStream = "EBB_BLOBS"

// chunkSize is the size of the pieces in which blobs are stored.
const chunkSize = 256 << 10

func chunkSubject(b messages.Blob, chunk int) string {
	return "ebb.blob." + b.Hash + "." + strconv.Itoa(chunk)
}

func allChunks(b messages.Blob) string { return "ebb.blob." + b.Hash + ".*" }

// BlobsOf returns the blobs that a job needs.
func BlobsOf(j *messages.Job) []messages.Blob {
	all := []messages.Blob{j.Model.File, j.Input.Blob, j.Order, j.Codec, j.Schema, j.Plan}
	return slices.DeleteFunc(all, func(b messages.Blob) bool { return b == messages.Blob{} })
}

// eachChunk calls f with each chunk's part of a range of bytes. It takes as many
// chunks at a time as the link carries in about a second, so that heartbeats are
// not held up behind them, and the server does not take us for a slow consumer.
func eachChunk(ctx context.Context, begin, end int64, f func(ctx context.Context, chunk int, from, to int64) error) error {
	const most = 16
	for next, atOnce := begin, 1; next < end; {
		group, inner := errgroup.WithContext(ctx)
		began := time.Now()
		for i := 0; i < atOnce && next < end; i++ {
			chunk, from := next/chunkSize, next
			next = (chunk + 1) * chunkSize
			group.Go(func() error { return f(inner, int(chunk), from, min(end, (chunk+1)*chunkSize)) })
		}
		if err := group.Wait(); err != nil {
			return err
		}
		switch took := time.Since(began); {
		case took < 600*time.Millisecond:
			atOnce = min(2*atOnce, most)
		case took > 1500*time.Millisecond:
			atOnce = max(atOnce/2, 1)
		}
	}
	return ctx.Err()
}
