//go:build full && unix

package test

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/jwt/v2"
	"github.com/nats-io/nkeys"
)

const secret = "s3cr3t-w0rd"

func writeFile(t testing.TB, name string, data []byte) string {
	path := filepath.Join(t.TempDir(), name)
	check(os.WriteFile(path, data, 0o600))
	return path
}

// certificate makes a certificate for 127.0.0.1 that is its own authority.
func certificate(t testing.TB) (cert, key string) {
	public, private, err := ed25519.GenerateKey(nil)
	check(err)
	template := &x509.Certificate{
		NotAfter: time.Now().Add(time.Hour), IsCA: true, BasicConstraintsValid: true, IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
	}
	encode := func(kind string, der []byte) string {
		return writeFile(t, "file.pem", pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}))
	}
	return encode("CERTIFICATE", must(x509.CreateCertificate(rand.Reader, template, template, public, private))),
		encode("PRIVATE KEY", must(x509.MarshalPKCS8PrivateKey(private)))
}

// operator makes a server configuration that trusts one user, and that user's credentials file.
func operator(t testing.TB) (config, creds string) {
	root, system, account, user := must(nkeys.CreateOperator()), must(nkeys.CreateAccount()), must(nkeys.CreateAccount()), must(nkeys.CreateUser())
	public := func(pair nkeys.KeyPair) string { return must(pair.PublicKey()) }
	claims := jwt.NewAccountClaims(public(account))
	claims.Limits.JetStreamLimits = jwt.JetStreamLimits{MemoryStorage: -1, DiskStorage: -1, Streams: -1, Consumer: -1}
	config = fmt.Sprintf("operator: %q\nsystem_account: %s\nresolver: MEMORY\nresolver_preload: { %s: %q, %s: %q }",
		must(jwt.NewOperatorClaims(public(root)).Encode(root)), public(system),
		public(system), must(jwt.NewAccountClaims(public(system)).Encode(root)), public(account), must(claims.Encode(root)))
	return config, writeFile(t, "user.creds", must(jwt.FormatUserConfig(must(jwt.NewUserClaims(public(user)).Encode(account)), must(user.Seed()))))
}

func TestEveryKindOfCredential(t *testing.T) {
	cert, key := certificate(t)
	trusted, creds := operator(t)
	for name, way := range map[string]struct {
		config, user string
		env          []string
	}{
		"token":    {config: "authorization { token: '" + secret + "' }", env: []string{"EBB_NATS_TOKEN=" + secret}},
		"password": {config: "authorization { user: me, password: '" + secret + "' }", user: "me:" + secret + "@"},
		"creds":    {config: trusted, env: []string{"EBB_NATS_CREDS=" + creds}},
		"mutual TLS": {
			config: fmt.Sprintf("tls { cert_file: %q, key_file: %q, ca_file: %[1]q, verify: true }", cert, key),
			env:    []string{"EBB_NATS_CA=" + cert, "EBB_NATS_CERT=" + cert, "EBB_NATS_KEY=" + key},
		},
	} {
		t.Run(name, func(t *testing.T) {
			c := newCluster(t, 1, "", way.config)
			// The first of the two servers is not there.
			env := append(way.env, "EBB_LOG_LEVEL=debug", fmt.Sprintf("EBB_NATS=nats://%s%s,nats://%[1]s%[3]s", way.user, freeAddress(), c.nodes[0].address))
			var all []*process
			for _, program := range append(slices.Clone(stageNames), "ebb sample ring8") {
				all = append(all, start(t, nil, slices.Concat(env, strings.Fields(program))...))
			}
			if all[len(all)-1].wait(t) != 0 {
				t.Error("the job failed")
			}
			stranger := start(t, nil, c.ebb("jobs")...)
			if stranger.wait(t) != 1 || strings.Count(stranger.log.String(), "\n") != 1 {
				t.Errorf("without credentials: %q", stranger.log.String())
			}
			c.launch("scorer").await(t, `(?i)authoriz|certificate|tls`) // a stage waits, and says why
			c.nodes[0].kill()
			for _, p := range all[:len(stageNames)] {
				if p.await(t, "lost the connection"); strings.Contains(p.log.String(), secret) {
					t.Errorf("%s logs the secret", p.Args[0])
				}
			}
		})
	}
}

func TestWorkersJoinServe(t *testing.T) {
	cert, key := certificate(t)
	token, store, address := "EBB_NATS_TOKEN="+secret, t.TempDir(), freeAddress()
	serve := func() *process {
		p := start(t, nil, token, "ebb", "serve", "--listen", address, "--store", store, "--slots=1", "--tls-cert", cert, "--tls-key", key)
		p.await(t, "msg=ready")
		return p
	}
	with := func(words ...string) []string {
		return append([]string{token, "EBB_NATS=tls://" + address, "EBB_NATS_CA=" + cert}, words...)
	}
	server, scorer := serve(), start(t, nil, with("scorer")...)
	scorer.await(t, "msg=ready")
	job := strings.Fields("ebb sample ring8 -n 200000 --batch 2000 --seed 1")
	id, want := strings.TrimSpace(string(output(t, with(append(job, "--detach")...)...))), string(output(t, job...))
	if string(output(t, with("ebb", "fetch", id)...)) != want {
		t.Error("serve gave other rows")
	}
	if _, metrics := scorer.get(t, "/metrics"); strings.Contains(metrics, `ebb_rows_total{stage="scorer"} 0`+"\n") {
		t.Error("the scorer that joined got no work")
	}
	server.kill()
	if serve(); string(output(t, with("ebb", "fetch", id)...)) != want || strings.Contains(server.log.String(), secret) {
		t.Error("the rows did not outlast a restart, or the secret is in the log")
	}
}
