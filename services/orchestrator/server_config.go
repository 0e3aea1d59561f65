package orchestrator

import (
	"flag"
	"net"
	"os"
	"slices"
	"strconv"
	"time"

	"github.com/tutti-tosca/tutti/pkg/fault"
	"github.com/tutti-tosca/tutti/pkg/fleet"
	"github.com/tutti-tosca/tutti/pkg/retention"
	"github.com/tutti-tosca/tutti/pkg/rpc"
	"github.com/tutti-tosca/tutti/pkg/store"
)

// DefaultCopies lets a cluster lose any one of its NATS servers.
const DefaultCopies = 3

// ServerConfig is that of a single server, or with NATSURLs that of a replica.
// [ServerConfig.DefineFlags] says what the fields mean.
type ServerConfig struct {
	// Config's NATS is set by Serve. Its Processor serves unless there are Processors.
	Config
	DataDir            string
	Listen, HTTPListen string
	AdvertiseHTTPS     []string
	NATSURLs           string
	Processors         string
	NFV                NFVConfig
}

// DefineFlags adds a flag for each setting.
func (c *ServerConfig) DefineFlags(flags *flag.FlagSet) {
	flags.StringVar(&c.DataDir, "data", "", "keep a single server's key and store in `DIR`")
	flags.StringVar(&c.Listen, "listen", ":7440", "serve the API and agents at `ADDRESS`")
	flags.StringVar(&c.HTTPListen, "http-listen", ":7480", "serve HTTPS at `ADDRESS`")
	flags.Func("advertise", "agents reach the server at `HOST:PORT`; may be repeated (default: this host's name)", appendTo(&c.Advertise))
	flags.Func("advertise-https", "new machines download the agent from `HOST:PORT`; may be repeated (default: the HTTPS port of the advertised hosts)",
		appendTo(&c.AdvertiseHTTPS))
	flags.DurationVar(&c.AgentCertificateLife, "agent-certificate-life", fleet.DefaultCertificateLife, "give agents certificates that last for `DURATION`")
	flags.StringVar(&c.NATSURLs, "nats", "", "be a replica on the NATS servers at `URLS`, separated by commas")
	flags.StringVar(&c.KeyFile, "key-file", "", "read a replica's key from `FILE`, and the first admin token from admin.token beside it")
	flags.IntVar(&c.Copies, "copies", 0, "keep `N` copies of the data on the NATS servers (default 3)")
	flags.DurationVar(&c.Retention.History, "keep-history", retention.DefaultHistory, "keep old runs and removed deployments for a `DURATION`")
	flags.UintVar(&c.Retention.Runs, "keep-runs", retention.DefaultRuns, "keep the last `N` runs of each deployment, however old")
	flags.DurationVar(&c.Retention.Unused, "keep-unused", retention.DefaultUnused, "keep files that nothing refers to for a `DURATION`")
	flags.StringVar(&c.Processors, "processor", "", "use the processors at `ADDRESSES`, separated by commas")
	c.NFV.defineFlags(flags)
}

func appendTo(all *[]string) func(string) error {
	return func(list string) error {
		addresses, err := rpc.SplitAddresses(list)
		*all = append(*all, addresses...)
		return err
	}
}

// Check refuses settings that do not go together.
func (c *ServerConfig) Check() error {
	var problem string
	switch replica := c.NATSURLs != ""; {
	case replica && c.KeyFile == "":
		problem = "--nats needs --key-file: 'tutti cluster init' writes the file"
	case replica && c.DataDir != "":
		problem = "a replica keeps its data in NATS: leave out --data or --nats"
	case !replica && (c.KeyFile != "" || c.Copies != 0):
		problem = "--key-file and --copies are for a replica, and need --nats"
	case !replica && c.DataDir == "":
		problem = "--data or --nats is required"
	case c.Processor == nil && c.Processors == "":
		problem = "--processor is required"
	case c.Retention.History <= 0 || c.Retention.Runs == 0:
		problem = "--keep-history and --keep-runs must be above zero"
	case c.Retention.Unused < store.MinGrace:
		problem = "--keep-unused must be at least 1h, so that a deploy under way keeps its files"
	case c.AgentCertificateLife != 0 && c.AgentCertificateLife < time.Second:
		problem = "--agent-certificate-life must be at least a second"
	default:
		return nil
	}
	return fault.Newf(fault.ErrInvalid, "%s", problem)
}

// reachedAt guesses the address by which other machines reach a listener.
func reachedAt(listener net.Listener) string {
	address, ok := listener.Addr().(*net.TCPAddr)
	if name, err := os.Hostname(); ok && err == nil && address.IP.IsUnspecified() {
		return net.JoinHostPort(name, strconv.Itoa(address.Port))
	}
	return listener.Addr().String()
}

// hostsOf returns the names for the certificate, which browsers and Prometheus check.
func hostsOf(addresses ...string) []string {
	hosts := []string{"localhost", "127.0.0.1", "::1"}
	for _, address := range addresses {
		if host, _, err := net.SplitHostPort(address); err == nil && !slices.Contains(hosts, host) {
			hosts = append(hosts, host)
		}
	}
	return hosts
}
