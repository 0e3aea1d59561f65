//go:build e2e

// Package nfv_test calls Tutti as a VNF manager, and judges it by the containers and their traffic.
package nfv_test

import (
	"net"
	"slices"
	"testing"

	"github.com/tutti-tosca/tutti/test/harness"
)

const etsiTypes = "corpus/nfv/etsi-sol001-2.6.1"

// site is a VNF manager with a Docker account, ETSI's types and an agent for the hooks.
type site struct {
	*harness.Sandbox
	// servers has one server, or two replicas.
	servers []*harness.Server
	engine  *harness.Engine
	image   string

	t *testing.T
}

// newSite starts a single server, with these further flags.
func newSite(t *testing.T, flags ...string) *site {
	t.Helper()
	s := emptySite(t)
	s.servers = []*harness.Server{s.Serve(s.serverFlags(s.freeAddress(), flags)...)}
	return s.equip()
}

// newReplicatedSite starts two replicas. Each comes back at its addresses after a Restart.
func newReplicatedSite(t *testing.T, flags ...string) *site {
	t.Helper()
	s := emptySite(t)
	cluster := s.InitCluster()
	cluster.StartNATS("-1")
	first, second := s.freeAddress(), s.freeAddress()
	flags = append([]string{"--advertise", first, "--advertise", second}, flags...)
	for _, address := range []string{first, second} {
		s.servers = append(s.servers, cluster.StartReplica(append([]string{"tutti", "serve"}, s.serverFlags(address, flags)...)...))
	}
	return s.equip()
}

func emptySite(t *testing.T) *site {
	t.Helper()
	return &site{engine: harness.Docker(t), Sandbox: harness.New(t), image: harness.Image(t), t: t}
}

func (s *site) serverFlags(address string, more []string) []string {
	return slices.Concat([]string{"--listen", address, "--profile-path", harness.Shared(s.t, etsiTypes)}, more)
}

// freeAddress is on Docker's bridge, because containers cannot reach this machine's loopback.
func (s *site) freeAddress() string {
	s.t.Helper()
	gateway := s.engine.Run("run", "--rm", s.image, "perl", "-lane",
		`print join ".", reverse map hex, unpack "(A2)4", $F[2] if $F[1] eq "00000000"`, "/proc/net/route")
	listener, err := net.Listen("tcp", gateway+":0")
	harness.Check(s.t, err)
	defer listener.Close()
	return listener.Addr().String()
}

func (s *site) equip() *site {
	s.t.Helper()
	server := s.servers[0].Use()
	s.Tutti("provider", "add", "docker", "--type", "docker").Exits(0)
	server.Agent("--pool", "orchestrator")
	return s
}
