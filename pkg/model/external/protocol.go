package external

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/ebb-sampler/ebb/internal/raw"
	"github.com/ebb-sampler/ebb/pkg/model/adapter"
)

// A frame is the lengths of its header and its body, each a little-endian
// uint32, then the header, which is a JSON object, and then the body.

const (
	version   = 1
	maxHeader = 4 << 20 // room for a long list of betas
)

// errProtocol is wrapped by the error of a child that cannot be understood any longer.
var errProtocol = errors.New("the process broke the protocol")

func newFrame(header any, body []byte) []byte {
	text, err := json.Marshal(header)
	if err != nil {
		panic(fmt.Sprintf("external: %T is not plain data: %v", header, err))
	}
	frame := make([]byte, 0, 8+len(text)+len(body))
	frame = binary.LittleEndian.AppendUint32(frame, uint32(len(text)))
	frame = binary.LittleEndian.AppendUint32(frame, uint32(len(body)))
	return append(append(frame, text...), body...)
}

// readHeader reads a frame up to its body, and returns the length of that.
func readHeader(r io.Reader) (header []byte, bodySize int64, err error) {
	var sizes [2]uint32
	if err := binary.Read(r, binary.LittleEndian, &sizes); err != nil {
		return nil, 0, err
	}
	if sizes[0] > maxHeader {
		return nil, 0, fmt.Errorf("%w: a header of %d bytes", errProtocol, sizes[0])
	}
	header = make([]byte, sizes[0])
	_, err = io.ReadFull(r, header)
	return header, int64(sizes[1]), err
}

// A greeting is a child's first frame.
type greeting struct {
	Protocol    int    `json:"protocol"`
	Name        string `json:"name"`
	Fingerprint string `json:"fingerprint"`
	adapter.Description
	// Diffusers is the text of a scheduler_config.json, in place of the scheduler's keys.
	Diffusers string `json:"diffusers_scheduler,omitempty"`

	Density *densityGreeting `json:"density,omitempty"`
}

// An identity is what a greeting comes to.
type identity struct {
	name, fingerprint string
	description       adapter.Description
	density           *densityGreeting // if it is no network
}

func readGreeting(r io.Reader) (identity, error) {
	header, bodySize, err := readHeader(r)
	if err != nil {
		return identity{}, err
	}
	var g greeting
	decoder := json.NewDecoder(bytes.NewReader(header))
	decoder.DisallowUnknownFields()
	switch err := decoder.Decode(&g); {
	case g.Protocol != version && (err == nil || g.Protocol != 0):
		return identity{}, fmt.Errorf("%w: it speaks version %d, and this release version %d", errProtocol, g.Protocol, version)
	case err != nil:
		return identity{}, fmt.Errorf("%w: its greeting: %w", errProtocol, err)
	case bodySize != 0 || g.Fingerprint == "":
		return identity{}, fmt.Errorf("%w: its greeting needs a fingerprint, and no body", errProtocol)
	}
	err = checkName(g.Name)
	if err == nil && g.Diffusers != "" {
		g.Scheduler, err = adapter.FromDiffusers([]byte(g.Diffusers))
	}
	if err != nil {
		return identity{}, fmt.Errorf("%w: %w", errProtocol, err)
	}
	// Scorers on unequal devices may differ in their batch, and still serve one model.
	// Nor need they have drawn the same starts from a prior.
	network := g.Description
	network.Batch = 0
	var meaning any = network
	if g.Density != nil {
		target := *g.Density
		target.Starts = nil
		meaning = target
	}
	text, _ := json.Marshal(meaning) // it fails only on numbers that the adapter refuses
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %s", g.Fingerprint, text))
	return identity{g.Name, hex.EncodeToString(sum[:8]), g.Description, g.Density}, nil
}

// A request is one call of the network.
type request struct {
	frame []byte
	shape []int // of the answer
	size  int64 // likewise, in bytes
}

// A call is the header of a request. Its body is the rows, and then their conditions.
type call struct {
	Shape  []int   `json:"shape"`
	Time   float64 `json:"time"`
	Labels []int64 `json:"labels,omitempty"`

	Condition []int `json:"condition,omitempty"` // the shape of all the conditions
	Decode    bool  `json:"decode,omitempty"`
}

// A reply is the header of an answer. Its body is the prediction, unless there is an error.
type reply struct {
	Shape []int  `json:"shape,omitempty"`
	Error string `json:"error,omitempty"`
}

// newRequest returns the call whose answer has so many values.
func newRequest(in adapter.Input, d adapter.Description, values int) request {
	ofAll := func(shape []int) []int { return append([]int{in.Rows}, shape...) }
	header, body, answer := call{Shape: ofAll(d.Shape), Time: in.Time, Labels: in.Labels, Decode: in.Decode}, in.X, d.Shape
	if in.Vectors != nil {
		header.Condition, body = ofAll(d.Condition), slices.Concat(in.X, in.Vectors)
	}
	if in.Decode {
		answer = d.Decoded
	}
	return request{newFrame(header, raw.Bytes(body)), ofAll(answer), 4 * int64(values)}
}

// A refusal is an answer that holds no prediction, from a child that is still sound.
type refusal struct{ error }

// readReply returns the prediction for a request.
func readReply(r io.Reader, asked request) ([]byte, error) {
	header, size, err := readHeader(r)
	if err != nil {
		return nil, err
	}
	var answer reply
	if err := json.Unmarshal(header, &answer); err != nil {
		return nil, fmt.Errorf("%w: its reply: %w", errProtocol, err)
	}
	var wrong error
	switch {
	case answer.Error != "":
		wrong = errors.New(answer.Error)
	case !slices.Equal(answer.Shape, asked.shape):
		wrong = fmt.Errorf("it answered in the shape %v, and must in the shape %v", answer.Shape, asked.shape)
	case size != asked.size:
		return nil, fmt.Errorf("%w: %d bytes do not fill the shape %v", errProtocol, size, asked.shape)
	default:
		prediction := make([]byte, size)
		_, err = io.ReadFull(r, prediction)
		return prediction, err
	}
	if _, err := io.CopyN(io.Discard, r, size); err != nil {
		return nil, err
	}
	return nil, refusal{wrong}
}
