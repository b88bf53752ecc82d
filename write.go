package ebb

import (
	"context"
	"iter"
	"time"

	"github.com/ebb-sampler/ebb/pkg/client"
	"github.com/ebb-sampler/ebb/pkg/model"
	"github.com/ebb-sampler/ebb/pkg/table"
)

// A Result says what a verb has written.
type Result struct {
	Rows int64
	Took time.Duration // in writing them
	// Summary is what the model has to say about them, if anything: a statistic
	// whose true value it knows, say.
	Summary string
	Doubts
}

// write puts chunks of a job's rows in an open output, and finishes it. Their
// total is 0 if it is not known, and summary may be nil.
func (e *Engine) write(ctx context.Context, out *Output, activity string, s *table.Schema, total int64, chunks iter.Seq2[client.Chunk, error], summary model.Summary) (Result, error) {
	promised := total
	if total == 0 {
		promised = -1
	}
	sink, err := out.newSink(out.writer(ctx), s, promised)
	if err != nil {
		return Result{}, err
	}
	began, progress := time.Now(), e.begin(activity, "rows", total)
	defer progress.end()
	if err = e.follow(ctx, progress, chunks, sink, summary); err == nil {
		err = out.finish(ctx, sink)
	}
	progress.end()
	e.noteDoubts(progress)
	result := Result{Doubts: progress.doubts, Rows: progress.Done, Took: time.Since(began)}
	if summary != nil {
		result.Summary = summary.String()
	}
	return result, err
}

// follow passes each chunk to a sink. It reports how far they have come, and any rows that were missed.
func (e *Engine) follow(ctx context.Context, progress *task, chunks iter.Seq2[client.Chunk, error], sink table.Sink, summary model.Summary) error {
	for chunk, err := range chunks {
		if err != nil {
			return err
		}
		if chunk.Missed > 0 {
			e.warn("missed %d rows before row %d: they were delivered and deleted", chunk.Missed, chunk.FirstRow)
		}
		if numbered, ok := sink.(NumberedSink); ok {
			numbered.SetRow(chunk.FirstRow)
		}
		if summary != nil {
			summary.Add(chunk.Frame)
		}
		if err := sink.Write(ctx, chunk.Frame); err != nil {
			return err
		}
		progress.doubts.add(chunk.Tallies)
		progress.set(progress.Done+int64(chunk.Rows), progress.Total)
	}
	return nil
}
