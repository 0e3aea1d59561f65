//go:build e2e

package split_test

import (
	"fmt"
	"path/filepath"

	"github.com/tutti-tosca/tutti/test/harness"
)

// anyPort lets each server choose its port, so that tests never race for one.
const anyPort = "127.0.0.1:0"

// services are the processes of one installation.
type services struct {
	sandbox                                   *harness.Sandbox
	natsURL                                   string
	parser, resolver, processor, orchestrator server
	agent                                     *harness.Process
}

type server struct {
	*harness.Process
	address string
}

// start runs all six processes, and points the sandbox's commands at them.
func start(s *harness.Sandbox) *services {
	config := s.Write("nats.conf", fmt.Appendf(nil,
		"listen: \"127.0.0.1:-1\"\njetstream { store_dir: %q, sync_interval: always }\n", s.Mkdir("nats")))
	nats := s.Start("tools/nats-server", "--config", config)
	c := &services{sandbox: s, natsURL: "nats://" + nats.Await(`(?s)client connections on (\S+).*Server is ready`)[1]}
	c.parser = c.serve("tutti-parser", anyPort)
	c.resolver = c.serve("tutti-resolver", anyPort)
	c.processor = c.serve("tutti-processor", anyPort, "--parser", c.parser.address, "--resolver", c.resolver.address)
	c.startOrchestrator(anyPort)
	c.startAgent()
	s.Setenv("TUTTI_SERVER", c.orchestrator.address)
	return c
}

func (c *services) serve(binary, address string, flags ...string) server {
	process := c.sandbox.Start(binary, append([]string{"--listen", address}, flags...)...)
	return server{process, process.Await(`msg=listening address=(\S+)\s`)[1]}
}

func (c *services) startOrchestrator(address string) {
	c.orchestrator = c.serve("tutti-orchestrator", address,
		"--processor", c.processor.address, "--nats", c.natsURL, "--key-file", filepath.Join(c.sandbox.Dir, "store.key"))
}

func (c *services) startAgent() {
	c.agent = c.sandbox.Start("tutti-agent", "--server", c.orchestrator.address, "--state-dir", c.sandbox.Mkdir("agent"), "--host", "local")
}
