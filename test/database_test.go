//go:build full && unix

package test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

func TestADatabaseIsTheSameOnAClusterThatLosesAScorer(t *testing.T) {
	dir := t.TempDir()
	model, here, there := filepath.Join(dir, "m.safetensors"), filepath.Join(dir, "here.sqlite"), filepath.Join(dir, "there.sqlite")
	alone(t, "train "+filepath.Join(os.Getenv("EBB_SHARED"), "databases", "chinook.sqlite")+" --updates 100 -o "+model)
	job := "sample " + model + " --scale 10 --seed 1 -o "
	alone(t, job+here)

	c := newCluster(t, 1, "", "")
	c.add("noiser", "integrator", "scorer", "scorer", "collector")
	client := c.client(job + there)
	client.await(t, "job ")
	time.Sleep(300 * time.Millisecond)
	if c.workers["scorer"][0].kill(); client.ended() {
		t.Fatal("the database was done before the scorer was lost")
	}
	client.gave(t, nil)
	if !bytes.Equal(must(os.ReadFile(here)), must(os.ReadFile(there))) {
		t.Error("the two files differ")
	}
}

func TestLiveEventsReachAStreamInOrder(t *testing.T) {
	data, text := filepath.Join(t.TempDir(), "events.csv"), "at,user_id,step\n"
	for i := range 600 {
		text += fmt.Sprintf("%s,u%d,%c\n", time.Unix(int64(1.7e9+i*977), 0).UTC().Format(time.RFC3339), 5000+i*7%60, 'a'+i/60%3)
	}
	check(os.WriteFile(data, []byte(text), 0o600))
	c := newCluster(t, 1, "", "")
	c.add(stageNames...)
	js, began := c.rowStream(jetstream.StreamConfig{}), time.Now().Add(-time.Second)
	c.client("sample "+data+" --live --rate 1000 -n 1500 --seed 1 --stream "+rowSubject).gave(t, nil)
	lines, users, last := strings.Split(strings.TrimSpace(string(c.takeRows(js, true).data)), "\n"), map[string]bool{}, began
	for _, line := range lines {
		var event struct {
			At   time.Time
			User string `json:"user_id"`
		}
		if check(json.Unmarshal([]byte(line), &event)); event.At.Before(last) || event.At.After(time.Now()) {
			t.Fatalf("%s follows %v", line, last)
		}
		last, users[event.User] = event.At, true
	}
	if len(lines) != 1500 || len(users) < 120 || len(users) > 240 {
		t.Errorf("%d events of %d users; want 1500 of about 170", len(lines), len(users))
	}
}
