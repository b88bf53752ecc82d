package command

import (
	"strings"

	"github.com/ebb-sampler/ebb/internal/cluster/broker"
)

// DefaultNATS is where a cluster is looked for when no URL is given.
const DefaultNATS = "nats://127.0.0.1:4222"

// NATSFlags say how to reach a cluster.
type NATSFlags struct {
	URL   string `name:"nats" env:"EBB_NATS" placeholder:"URL" group:"Cluster" help:"NATS server, or several separated by commas. Where one is needed, the default is nats://127.0.0.1:4222."`
	Token string `name:"nats-token" env:"EBB_NATS_TOKEN" placeholder:"TOKEN" group:"Cluster" help:"Token for the server. The variable keeps it out of process lists."`
	Creds string `name:"nats-creds" env:"EBB_NATS_CREDS" placeholder:"FILE" group:"Cluster" help:"NATS credentials file."`
	NKey  string `name:"nats-nkey" env:"EBB_NATS_NKEY" placeholder:"FILE" group:"Cluster" help:"File with a user's nkey seed."`
	CA    string `name:"nats-ca" env:"EBB_NATS_CA" placeholder:"FILE" group:"Cluster" help:"Authorities to trust for TLS, in PEM."`
	Cert  string `name:"nats-cert" env:"EBB_NATS_CERT" placeholder:"FILE" group:"Cluster" help:"Client certificate for TLS, in PEM."`
	Key   string `name:"nats-key" env:"EBB_NATS_KEY" placeholder:"FILE" group:"Cluster" help:"Key of the client certificate."`

	Domain      string `name:"nats-domain" env:"EBB_NATS_DOMAIN" placeholder:"NAME" group:"Cluster" help:"JetStream domain, such as that of the hub behind a leaf node."`
	InboxPrefix string `name:"nats-inbox-prefix" env:"EBB_NATS_INBOX_PREFIX" placeholder:"PREFIX" group:"Cluster" help:"Start of the subjects of replies, in place of _INBOX."`
	Context     string `name:"nats-context" env:"EBB_NATS_CONTEXT" placeholder:"NAME" group:"Cluster" help:"Context of the nats command, or the absolute path of its file. The other flags override it."`
}

// NamesCluster reports whether the flags say which server to use.
func (f NATSFlags) NamesCluster() bool { return f.URL != "" || f.Context != "" }

// MayHoldCredentials reports whether the cluster may be closed to strangers.
func (f NATSFlags) MayHoldCredentials() bool {
	return f.Token+f.Creds+f.NKey+f.Cert+f.Context != "" || strings.Contains(f.URL, "@")
}

// Address returns the address that the flags give.
func (f NATSFlags) Address() broker.Address {
	if !f.NamesCluster() {
		f.URL = DefaultNATS
	}
	return broker.Address{
		URL: f.URL, Token: f.Token, Creds: f.Creds, NKey: f.NKey, CA: f.CA, Cert: f.Cert, Key: f.Key,
		Domain: f.Domain, InboxPrefix: f.InboxPrefix, Context: f.Context,
	}
}
