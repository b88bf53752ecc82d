//go:build full && unix

package test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/nats-io/jwt/v2"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/nats-io/nkeys"
)

const smallJob = "sample ring8 -n 3000 --batch 500 --steps 2 --seed 1"

// account is the configuration of a server whose one account has some limits.
func account(limits string) string {
	return "accounts { A: { users: [{user: me, password: pw}], jetstream: {" + limits + "} } }\nno_auth_user: me"
}

// exercise starts the stages with some variables, and takes jobs through all that a client can do.
func exercise(t *testing.T, env ...string) {
	t.Helper()
	with := func(line string) []string { return append(slices.Clone(env), strings.Fields(line)...) }
	var workers []*process
	for _, stage := range stageNames {
		workers = append(workers, start(t, nil, with(stage)...))
	}
	want := alone(t, smallJob)
	start(t, &arrivals{}, with("ebb "+smallJob)...).gave(t, want)
	id := strings.TrimSpace(string(output(t, with("ebb "+smallJob+" --detach")...)))
	start(t, &arrivals{}, with("ebb fetch "+id)...).gave(t, want)
	if listed := output(t, with("ebb jobs")...); !strings.Contains(string(listed), id) {
		t.Errorf("the jobs are: %s", listed)
	}
	output(t, with("ebb rm "+id)...)
	output(t, with("ebb "+smallJob+" --stream "+rowSubject)...)
	for _, p := range workers {
		p.awaitReadiness(t, 200, "ready")
		if strings.Contains(p.log.String(), "Violation") {
			t.Errorf("%s", p.log.String())
		}
	}
}

func TestAnAccountsLimitsAreMet(t *testing.T) {
	for name, limits := range map[string]string{
		"sizes required":    "max_bytes_required: true, max_file: 64MB, max_mem: 8MB, disk_max_stream_bytes: 4MB",
		"sizes of any size": "max_bytes_required: true",
		"no memory":         "max_mem: 0, max_file: 64MB",
		"few of everything": "max_streams: 7, max_consumers: 4, max_ack_pending: 10",
	} {
		t.Run(name, func(t *testing.T) {
			exercise(t, "EBB_NATS="+newCluster(t, 1, "max_file_store: 1GB", account(limits)).url)
		})
	}
}

func TestWhatAnAccountRefusesIsSaid(t *testing.T) {
	denying := func(verb, subject string) string {
		return fmt.Sprintf("authorization { users: [{user: me, password: pw, permissions: {%s: {deny: %q}}}] }\nno_auth_user: me", verb, subject)
	}
	for _, refusal := range []struct{ config, stage, reason string }{
		{account("max_streams: 3"), "scorer", "maximum number of streams reached"},
		{"accounts { A: { users: [{user: me, password: pw}] } }\nno_auth_user: me", "scorer", "JetStream not enabled for account"},
		{denying("publish", "$KV.>"), "noiser", `Permissions Violation for Publish to "$KV.EBB_`},
		{denying("publish", "$JS.API.>"), "collector", `Permissions Violation for Publish to "$JS.API.`},
		{denying("subscribe", "_INBOX.>"), "integrator", `Permissions Violation for Subscription to "_INBOX.`},
		{denying("subscribe", "ebb.>"), "scorer", `Permissions Violation for Subscription to "ebb.`},
	} {
		c := newCluster(t, 1, "", refusal.config)
		for _, line := range []string{refusal.stage, "ebb sample ring8"} {
			if said := failure(t, strings.Fields("EBB_NATS="+c.url+" "+line)...); !strings.Contains(said, refusal.reason) {
				t.Errorf("%s does not say %q: %s", line, refusal.reason, said)
			}
		}
	}

	c := newCluster(t, 1, "", account("max_streams: 6"))
	c.add(stageNames...)
	c.client(smallJob).gave(t, alone(t, smallJob))
	if said := failure(t, c.ebb("sample", "ring8", "--detach")...); !strings.Contains(said, "maximum number of streams reached") {
		t.Errorf("with no stream left for a detached job: %s", said)
	}
}

func TestTheManualsPermissionsSuffice(t *testing.T) {
	block := regexp.MustCompile("(?s)```\n(permissions.*?)```").FindSubmatch(must(os.ReadFile("../docs/nats.md")))[1]
	user := must(nkeys.CreateUser())
	c := newCluster(t, 1, "", fmt.Sprintf("authorization { users: [{user: admin, password: pw}, {nkey: %s\n%s}] }\nno_auth_user: admin", must(user.PublicKey()), block))
	js := c.rowStream(jetstream.StreamConfig{})
	seed := writeFile(t, "user.nk", must(jwt.DecorateSeed(must(user.Seed()))))
	exercise(t, "EBB_NATS="+c.url, "EBB_NATS_NKEY="+seed, "EBB_NATS_INBOX_PREFIX=_INBOX_ebb")
	if rows := storedRows(js); rows != 3000 {
		t.Errorf("the stream has %d rows", rows)
	}
}

// leaf returns the URL of a leaf node, which has JetStream of its own, of a hub whose domain is "hub".
func leaf(t *testing.T) (url string, own *node) {
	port := freeAddress()
	hub := newCluster(t, 1, "domain: hub", "leafnodes { listen: "+port+" }")
	edge := newClusterAt(t, loopback{}, t.TempDir, 1, "domain: edge", "server_name: edge\nleafnodes { remotes: [{url: nats://"+port+"}] }")
	hub.nodes[0].await(t, "Leafnode connection created")
	return edge.url, edge.nodes[0]
}

func TestADomainIsReachedThroughALeafNode(t *testing.T) {
	url, edge := leaf(t)
	exercise(t, "EBB_NATS="+url, "EBB_NATS_DOMAIN=hub")
	if streams, _ := filepath.Glob(filepath.Join(edge.store, "jetstream/*/streams/*")); streams != nil {
		t.Errorf("the leaf node has the streams %v", streams)
	}
	start(t, nil, "scorer", "--nats", url, "--nats-domain", "elsewhere").awaitReadiness(t, 503, `no JetStream of the domain "elsewhere"`)
}

func TestAContextOfTheNATSCommandNamesTheCluster(t *testing.T) {
	url, edge := leaf(t)
	home := t.TempDir()
	check(os.MkdirAll(filepath.Join(home, "nats/context"), 0o700))
	for name, url := range map[string]string{"work": url, "moved": "nats://" + freeAddress()} {
		settings := must(json.Marshal(map[string]string{"url": url, "jetstream_domain": "hub", "inbox_prefix": "_MINE"}))
		check(os.WriteFile(filepath.Join(home, "nats/context", name+".json"), settings, 0o600))
	}
	exercise(t, "XDG_CONFIG_HOME="+home, "EBB_NATS_CONTEXT=work")
	output(t, "XDG_CONFIG_HOME="+home, "ebb", "jobs", "--nats-context=moved", "--nats", url)
	if streams, _ := filepath.Glob(filepath.Join(edge.store, "jetstream/*/streams/*")); streams != nil {
		t.Errorf("the leaf node has the streams %v", streams)
	}
	if said := failure(t, "XDG_CONFIG_HOME="+home, "ebb", "sample", "ring8", "--nats-context=play"); !strings.Contains(said, `unknown context "play"`) {
		t.Error(said)
	}
}
