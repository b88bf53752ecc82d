// Package fakemodel lets a test binary be the child process of an external
// model. It follows the protocol in docs/models.md, and shares no code with Ebb's end.
//
// The model, "normal", has rows of 1 × 2 × 3. Class k is N(k, 1) in each value, and
// the null class, 4, is N(−1, 1).
package fakemodel

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
	"time"
)

const marker = "be-a-model"

// Command returns a command line that runs this binary as a model with a fault,
// or with none if that is "". With a path for once, the fault is in the first run only.
func Command(fault, once string) string {
	self, err := os.Executable()
	if err != nil {
		panic(err)
	}
	quote := func(word string) string { return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'" }
	return strings.Join([]string{quote(self), marker, quote(fault), quote(once)}, " ")
}

// Main serves the model and exits, if this process was started by [Command].
func Main() {
	if len(os.Args) != 4 || os.Args[1] != marker {
		return
	}
	fault := os.Args[2]
	if once := os.Args[3]; once != "" && os.Mkdir(once, 0o700) != nil {
		fault = ""
	}
	fmt.Println("loading the weights")
	serve(os.NewFile(3, "requests"), os.NewFile(4, "replies"), fault)
	os.Exit(0)
}

type object = map[string]any

func serve(requests io.Reader, replies io.Writer, fault string) {
	fingerprint := "1"
	if fault == "other weights" {
		fingerprint, fault = "2", "crash"
	}
	send(replies, nil, object{
		"protocol": 1, "name": "normal", "fingerprint": fingerprint, "shape": []int{1, 2, 3},
		"scheduler": object{"schedule": "sigma"}, "classes": 4, "null_class": 4, "batch": 16,
	})
	for calls := 1; ; calls++ {
		c, ok := receive(requests)
		if !ok {
			return
		}
		fmt.Print("a call\n")
		switch {
		case fault == "crash", fault == "crash later" && calls == 30, fault == "crash on class 3" && c.Labels[0] == 3:
			fmt.Fprintln(os.Stderr, "out of memory")
			os.Exit(3)
		case fault == "hang":
			time.Sleep(time.Minute)
		case fault == "error" && calls == 1:
			send(replies, nil, object{"error": "ValueError: no"})
		case fault == "shape" && calls == 1:
			send(replies, c.x, object{"shape": []int{c.Shape[0], 6}})
		case fault == "garbage":
			fmt.Fprintln(replies, "this is no frame")
		case fault == "pairs": // answers only when the next call has come too
			next, _ := receive(requests)
			c.answer(replies)
			next.answer(replies)
		default:
			c.answer(replies)
		}
	}
}

type call struct {
	Shape, Labels []int
	Time          float32
	x             []float32
}

func (c call) answer(replies io.Writer) {
	for i, x := range c.x {
		mean := float32((c.Labels[i/6]+1)%5 - 1)
		c.x[i] = mean + (x-mean)/(1+c.Time*c.Time)
	}
	send(replies, c.x, object{"shape": c.Shape})
}

func receive(r io.Reader) (c call, ok bool) {
	var sizes [2]uint32
	if binary.Read(r, binary.LittleEndian, &sizes) != nil {
		return c, false
	}
	header := make([]byte, sizes[0])
	c.x = make([]float32, sizes[1]/4)
	ok = binary.Read(r, binary.LittleEndian, header) == nil && json.Unmarshal(header, &c) == nil
	return c, ok && binary.Read(r, binary.LittleEndian, c.x) == nil
}

func send(w io.Writer, body []float32, header object) {
	text, _ := json.Marshal(header)
	for _, part := range []any{[2]uint32{uint32(len(text)), uint32(4 * len(body))}, text, body} {
		_ = binary.Write(w, binary.LittleEndian, part) // if Ebb has gone, the next read says so
	}
}
