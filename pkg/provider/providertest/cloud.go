// Package providertest holds the test that every provider passes, and says what a
// stand-in for a cloud offers to tests.
package providertest

import (
	"net/netip"

	"github.com/tutti-tosca/tutti/pkg/provider"
)

// Cloud is a stand-in on loopback. It starts with a default network, and with a
// volume and a public address that are somebody else's.
type Cloud interface {
	// Settings lead a provider to it.
	Settings() provider.Settings
	// BadSettings are those with a wrong secret.
	BadSettings() provider.Settings
	// Objects lists all that it holds, in order, as "kind name".
	Objects() []string
	// Open lists what can be reached from outside, in order, as
	// "tcp PUBLIC_PORT -> PRIVATE_PORT from CIDR".
	Open() []string
	// SetQuota bounds the number of machines.
	SetQuota(machines int)
}

// Options let a test take part in what a stand-in does. Each may be left out.
type Options struct {
	// Network is the default network's range, a /24. One on loopback lets a test listen at a NIC's address.
	Network netip.Prefix
	// Called runs after each call has taken effect, and before its answer is sent.
	Called func(call string, changes bool)
	// Booted runs when a machine is created, and Destroyed when it goes.
	Booted    func(machine, userData string)
	Destroyed func(machine string)
	// Attached runs when a machine gets a volume, with the path at which Linux shows it.
	Attached func(device string)
	// Opened runs when a forwarded port becomes open, and returns what closes it.
	// Public addresses are on loopback, so a test can listen there.
	Opened func(public netip.AddrPort, machine string, privatePort uint16) (closed func())
}
