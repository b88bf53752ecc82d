package broker

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/ebb-sampler/ebb/internal/wait"
	"github.com/ebb-sampler/ebb/pkg/messages"
)

// Blobs are chunks on subjects named by hash and position, not objects in NATS's
// object store, for three reasons: clients that store one model at the same
// moment must not replace each other's chunks, a noiser reads a range of a large
// input, and a deleted blob must leave nothing behind.

const (
	// deleting is the lease under which blobs are found unused and deleted.
	deleting = "deleting-blobs"
	// worthAsking is the size from which it is cheaper to ask for a blob than to send it twice.
	worthAsking = 32 << 10
)

// PutBlob stores data under the name blob, unless it is stored already.
func (b *Broker) PutBlob(ctx context.Context, blob messages.Blob, data []byte) error {
	var held map[string]uint64
	if len(data) > worthAsking {
		var err error
		held, err = b.subjects(ctx, BlobStream, allChunks(blob))
		if err != nil {
			return err
		}
	}
	return eachChunk(ctx, 0, blob.Size, func(ctx context.Context, chunk int, from, to int64) error {
		if held[chunkSubject(blob, chunk)] > 0 {
			return nil
		}
		_, err := b.putOnce(ctx, chunkPatience, BlobStream, chunkSubject(blob, chunk), data[from:to])
		return err
	})
}

// Blob returns a whole blob, checked against its hash.
func (b *Broker) Blob(ctx context.Context, blob messages.Blob) ([]byte, error) {
	data := make([]byte, blob.Size)
	if err := b.ReadBlob(ctx, data, blob, 0); err != nil {
		return nil, err
	}
	if messages.BlobOf(data) != blob {
		return nil, fmt.Errorf("stored blob %.12s does not match its hash", blob.Hash)
	}
	return data, nil
}

// ReadBlob fills dst from an offset in a blob.
func (b *Broker) ReadBlob(ctx context.Context, dst []byte, blob messages.Blob, offset int64) error {
	return eachChunk(ctx, offset, offset+int64(len(dst)), func(ctx context.Context, chunk int, from, to int64) error {
		data, err := b.get(ctx, chunkPatience, BlobStream, chunkSubject(blob, chunk))
		// A replica that is catching up says that it has no such chunk.
		for pause := 10 * time.Millisecond; errors.Is(err, ErrAbsent) && pause < 3*time.Second; pause *= 2 {
			err = wait.Sleep(ctx, pause)
			if err == nil {
				data, err = b.get(ctx, chunkPatience, BlobStream, chunkSubject(blob, chunk))
			}
		}
		start := int64(chunk) * chunkSize
		if errors.Is(err, ErrAbsent) || err == nil && int64(len(data)) < to-start {
			return fmt.Errorf("blob %.12s is %w: submit the job again", blob.Hash, ErrNoBlob)
		} else if err == nil {
			copy(dst[from-offset:], data[from-start:to-start])
		}
		return err
	})
}

// DecodeBlob reads a blob that holds a message.
func (b *Broker) DecodeBlob(ctx context.Context, blob messages.Blob, header messages.Header) error {
	data, err := b.Blob(ctx, blob)
	if err == nil {
		_, err = messages.Decode(data, header)
	}
	return err
}

// DecodeJSONBlob reads and validates a blob that holds JSON.
func (b *Broker) DecodeJSONBlob(ctx context.Context, blob messages.Blob, v messages.Header) error {
	data, err := b.Blob(ctx, blob)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(data, v); err != nil {
		return fmt.Errorf("%w: %w", messages.ErrMalformed, err)
	}
	return v.Validate()
}

// UnusedBlobs returns the hashes of the stored blobs that no job needs. A record
// is stored before its job's blobs, so the blobs are listed before the records.
func (b *Broker) UnusedBlobs(ctx context.Context) (map[string]bool, error) {
	held, err := b.subjects(ctx, BlobStream, "ebb.blob.*.*")
	if err != nil {
		return nil, err
	}
	jobs, err := b.Jobs(ctx)
	if err != nil {
		return nil, err
	}
	unused := map[string]bool{}
	for subject := range held {
		unused[strings.Split(subject, ".")[2]] = true
	}
	for _, job := range jobs {
		if job.Numerics == 0 {
			return nil, nil // a later release's record: it may need any of them
		}
		for _, blob := range BlobsOf(job) {
			delete(unused, blob.Hash)
		}
	}
	return unused, nil
}

// DeleteUnusedBlobs removes the blobs that have those hashes and that no job needs.
func (b *Broker) DeleteUnusedBlobs(ctx context.Context, hashes []string) (err error) {
	remove := func(ctx context.Context) {
		var unused map[string]bool
		unused, err = b.UnusedBlobs(ctx)
		for _, hash := range hashes {
			if err == nil && unused[hash] {
				err = b.purge(ctx, BlobStream, allChunks(messages.Blob{Hash: hash}))
			}
		}
	}
	for len(hashes) > 0 && err == nil {
		if refusal := b.WithLease(ctx, deleting, remove); !errors.Is(refusal, errHeld) {
			return cmp.Or(refusal, err)
		}
		_, err = b.awaitLease(ctx, deleting)
	}
	return err
}
