//go:build e2e

package laptop_test

import (
	"errors"
	"net"
	"net/netip"
	"strings"
	"testing"
	"time"

	"github.com/tutti-tosca/tutti/pkg/fault"
	"github.com/tutti-tosca/tutti/pkg/provider"
	"github.com/tutti-tosca/tutti/pkg/provider/docker"
	"github.com/tutti-tosca/tutti/test/harness"
)

// greeter says hello on port 80, by TCP and by UDP.
const greeter = `
$t = IO::Socket::INET->new(LocalPort => 80, Listen => 5, ReuseAddr => 1) or die $!;
$u = IO::Socket::INET->new(LocalPort => 80, Proto => "udp") or die $!;
exit if fork;
close STDOUT; close STDERR;
if (fork) { while ($c = $t->accept) { <$c>; print $c "hello"; close $c } }
$u->send("hello") while $u->recv($_, 100);`

// ask returns what a port answers to a caller at an address of loopback, or "".
func ask(protocol provider.Protocol, from string, at netip.AddrPort) string {
	local := netip.AddrPortFrom(netip.MustParseAddr(from), 0)
	dialer, patience := net.Dialer{LocalAddr: net.TCPAddrFromAddrPort(local)}, time.Minute
	if protocol == "udp" {
		dialer.LocalAddr, patience = net.UDPAddrFromAddrPort(local), time.Second
	}
	conn, err := dialer.Dial(string(protocol), at.String())
	if err != nil {
		return ""
	}
	defer conn.Close()
	_ = conn.SetDeadline(time.Now().Add(patience))
	_, _ = conn.Write([]byte("\n"))
	answer := make([]byte, 100)
	size, _ := conn.Read(answer)
	return string(answer[:size])
}

func TestForwardingAdmitsOnlyWhatRulesDo(t *testing.T) {
	t.Parallel()
	engine, ctx := harness.Docker(t), t.Context()
	p, err := docker.Kind().Open(nil)
	harness.Check(t, err)
	// An object's kind tells it from the others of its owner.
	owner := provider.Owner{UID: engine.Name, Node: "web", Deployment: engine.Name}
	machine, err := p.EnsureMachine(ctx, owner, idleMachine(t))
	harness.Check(t, err)
	_, err = p.EnsureAddress(ctx, owner, provider.AddressSpec{})
	harness.Check(t, err)
	greet := func() { engine.Run("exec", machine.ID, "perl", "-MIO::Socket::INET", "-e", greeter) }
	greet()

	for protocol, other := range map[provider.Protocol]provider.Protocol{"tcp": "udp", "udp": "tcp"} {
		forward, err := p.EnsureForward(ctx, owner, provider.ForwardSpec{Address: owner, Machine: owner, Protocol: protocol, PrivatePort: 80})
		harness.Check(t, err)
		at, port := forward.Endpoint, forward.Endpoint.Port()
		admit := func(protocol provider.Protocol, port uint16) {
			harness.Check(t, p.DeleteRule(ctx, owner))
			sources := []netip.Prefix{netip.MustParsePrefix("127.0.0.2/32")}
			harness.Check(t, p.EnsureRule(ctx, owner, provider.RuleSpec{Address: owner, Protocol: protocol, From: port, To: port, Sources: sources}))
		}
		closed := func(when, from string) {
			if answer := ask(protocol, from, at); answer != "" {
				t.Errorf("%s, %s answered %q", when, protocol, answer)
			}
		}
		open := func() bool { return ask(protocol, "127.0.0.2", at) == "hello" }

		closed("with no rule", "127.0.0.2")
		admit(protocol, port-1)
		closed("with a rule for another port", "127.0.0.2")
		admit(other, port)
		closed("with a rule for another protocol", "127.0.0.2")
		admit(protocol, port)
		harness.Eventually(t, "an answer to the rule's source", open)
		closed("to another source", "127.0.0.3")

		harness.Check(t, errors.Join(p.SetRunning(ctx, owner, false), p.SetRunning(ctx, owner, true)))
		greet()
		harness.Eventually(t, "an answer after a restart", open)
		harness.Check(t, p.DeleteRule(ctx, owner))
		closed("with the rule removed", "127.0.0.2")
		harness.Check(t, p.DeleteForward(ctx, owner))
	}

	taken, err := net.ListenTCP("tcp", net.TCPAddrFromAddrPort(netip.MustParseAddrPort("127.0.0.1:0")))
	harness.Check(t, err)
	defer taken.Close()
	port := netip.MustParseAddrPort(taken.Addr().String()).Port()
	_, err = p.EnsureForward(ctx, owner, provider.ForwardSpec{Address: owner, Machine: owner, Protocol: "tcp", PublicPort: port, PrivatePort: 80})
	if !errors.Is(err, fault.ErrRefused) || !strings.Contains(err.Error(), "address already in use") {
		t.Errorf("forwarding a port that is taken gave %v", err)
	}
	harness.Check(t, errors.Join(p.DeleteAddress(ctx, owner), p.DeleteMachine(ctx, owner)))
}
