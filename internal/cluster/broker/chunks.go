package broker

import (
	"slices"
	"strconv"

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
