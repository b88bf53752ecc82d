package command

import (
	"cmp"

	"github.com/ebb-sampler/ebb/internal/cluster/broker"
)

// DefaultNATS is where a cluster is looked for when no URL is given.
const DefaultNATS = "nats://127.0.0.1:4222"

// NATSFlags say how to reach a cluster.
type NATSFlags struct {
	URL   string `name:"nats" env:"EBB_NATS" placeholder:"URL" group:"Cluster" help:"NATS server, or several separated by commas. Where one is needed, the default is nats://127.0.0.1:4222."`
	Token string `name:"nats-token" env:"EBB_NATS_TOKEN" placeholder:"TOKEN" group:"Cluster" help:"Token for the server. The variable keeps it out of process lists."`
	Creds string `name:"nats-creds" env:"EBB_NATS_CREDS" placeholder:"FILE" group:"Cluster" help:"NATS credentials file."`
	CA    string `name:"nats-ca" env:"EBB_NATS_CA" placeholder:"FILE" group:"Cluster" help:"Authorities to trust for TLS, in PEM."`
	Cert  string `name:"nats-cert" env:"EBB_NATS_CERT" placeholder:"FILE" group:"Cluster" help:"Client certificate for TLS, in PEM."`
	Key   string `name:"nats-key" env:"EBB_NATS_KEY" placeholder:"FILE" group:"Cluster" help:"Key of the client certificate."`
}

// Address returns the address that the flags give.
func (f NATSFlags) Address() broker.Address {
	return broker.Address{URL: cmp.Or(f.URL, DefaultNATS), Token: f.Token, Creds: f.Creds, CA: f.CA, Cert: f.Cert, Key: f.Key}
}
