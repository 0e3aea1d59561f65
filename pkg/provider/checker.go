package provider

import (
	"context"
	"net/netip"

	"github.com/tutti-tosca/tutti/pkg/fault"
)

// Planned stands, in what a [Checker] is asked, for the id of an object that the change has yet to make.
const Planned = "(planned)"

// Checker finds what a cloud would refuse, while a change has deleted nothing. It only
// reads. Each object that it lets pass counts against the ranges and quotas left for the next.
type Checker interface {
	Network(context.Context, NetworkSpec) error
	// Machine is given neither UserData nor an Agent.
	Machine(context.Context, MachineSpec) error
	Volume(context.Context, VolumeSpec) error
	// ExistingVolume looks for one that a template names.
	ExistingVolume(ctx context.Context, id string) error
	Address(context.Context, AddressSpec) error
	Rule(RuleSpec) error
}

// CheckIP refuses an address that no NIC on the network can have.
func (n Network) CheckIP(ip netip.Addr) error {
	if n.CIDR.IsValid() && (!n.CIDR.Contains(ip.Prev()) || !n.CIDR.Contains(ip.Next()) || ip == n.Gateway) {
		return fault.Newf(fault.ErrInvalid, "%s is no address for a machine on the network %s, which has %s and the gateway %s", ip, n.Name, n.CIDR, n.Gateway)
	}
	return nil
}
