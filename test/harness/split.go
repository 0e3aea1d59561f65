package harness

import (
	"path/filepath"
	"strings"
)

// Split is an installation whose services are processes of their own, on loopback.
type Split struct {
	// Dir holds what `tutti cluster init` wrote.
	Dir                               string
	NATS, Parser, Resolver, Processor Listener
	Orchestrator                      *Server

	sandbox *Sandbox
}

// Listener is a process and its address.
type Listener struct {
	*Process
	Address string
}

// InitCluster writes the files of a cluster with one NATS server, and starts nothing.
func (s *Sandbox) InitCluster() *Split {
	s.tb.Helper()
	c := &Split{Dir: s.Path("cluster"), sandbox: s}
	s.Tutti("cluster", "init", c.Dir, "--nats", "127.0.0.1").Exits(0)
	return c
}

// Split starts NATS and the four servers, and points the sandbox's commands at them.
func (s *Sandbox) Split() *Split {
	s.tb.Helper()
	c := s.InitCluster()
	c.StartNATS("-1")
	c.Parser, c.Resolver = c.StartService("parser"), c.StartService("resolver")
	c.Processor = c.StartProcessor()
	c.Orchestrator = c.StartReplica("tutti-orchestrator", "--processor", c.Processor.Address).Use()
	return c
}

// StartNATS starts the first NATS server on a port, or with "-1" on any.
func (c *Split) StartNATS(port string) {
	s := c.sandbox
	s.tb.Helper()
	dir := filepath.Join(c.Dir, "nats-1")
	// Its paths are relative to its folder, and commands start in the sandbox's.
	config := strings.NewReplacer(`"tls/`, `"`+dir+"/tls/", `"data"`, `"`+dir+`/data"`).Replace(Read(s.tb, filepath.Join(dir, "nats.conf")))
	c.NATS.Process = s.startWith([]string{"GOMEMLIMIT=200MiB"}, "tools/nats-server",
		"--config", s.Write("nats.conf", []byte(config)), "--addr", "127.0.0.1", "--port", port)
	c.NATS.Address = c.NATS.Await(`(?s)client connections on (\S+).*Server is ready`)[1]
}

// StartService starts a "parser", "resolver" or "processor".
func (c *Split) StartService(role string, flags ...string) Listener {
	c.sandbox.tb.Helper()
	process := c.sandbox.Start("tutti-"+role, append([]string{"--listen", AnyPort, "--certificate", filepath.Join(c.Dir, role+".pem")}, flags...)...)
	return Listener{process, process.Await(`msg=listening address=(\S+)\s`)[1]}
}

// StartProcessor starts a processor that uses the installation's parser and resolver.
func (c *Split) StartProcessor(flags ...string) Listener {
	c.sandbox.tb.Helper()
	return c.StartService("processor", append([]string{"--parser", c.Parser.Address, "--resolver", c.Resolver.Address}, flags...)...)
}

// StartReplica runs a command, such as "tutti", "serve", as a replica.
func (c *Split) StartReplica(command ...string) *Server {
	c.sandbox.tb.Helper()
	return c.sandbox.StartServer(c.Dir, append(command, c.ReplicaFlags()...)...)
}

// ReplicaFlags lead a replica to the installation's store.
func (c *Split) ReplicaFlags() []string {
	return []string{"--nats", "tls://" + c.NATS.Address, "--key-file", filepath.Join(c.Dir, "store.key"), "--copies", "1"}
}
