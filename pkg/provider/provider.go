// Package provider is the contract between Tutti and a cloud. A provider tags what
// it creates with its owner, and looks for that before it creates anything. So each
// call can be repeated, after a crash at any point, and leaves one object.
package provider

import (
	"context"
	"net/netip"
)

// Provider makes machines, and what they need, in one account of one cloud.
//
// An Ensure call returns once its object is ready for use. A Delete call finds its
// object by its owner alone, removes all that the Ensure made, even by halves, and
// succeeds if there is nothing. It never removes what has not that owner. Errors say
// what the cloud said, and have the kinds of package fault: ErrUnauthenticated for
// bad credentials, ErrRefused for an exhausted quota, ErrInvalid for what the cloud
// cannot do.
type Provider interface {
	// Checker is for one change, which first deletes whatever the going owners have.
	Checker(going []Owner) Checker

	// Networks lists those that exist and that Tutti has not made, for nodes to select.
	Networks(context.Context) ([]Network, error)
	EnsureNetwork(context.Context, Owner, NetworkSpec) (Network, error)
	DeleteNetwork(context.Context, Owner) error

	// EnsureMachine creates a machine together with its NICs, and closed to the outside.
	EnsureMachine(context.Context, Owner, MachineSpec) (Machine, error)
	// FindMachine returns fault.ErrNotFound if there is none.
	FindMachine(context.Context, Owner) (Machine, error)
	// SetRunning starts or stops a machine.
	SetRunning(ctx context.Context, machine Owner, running bool) error
	// DeleteMachine takes its NICs and its own disk, and leaves attached volumes.
	DeleteMachine(context.Context, Owner) error

	EnsureVolume(context.Context, Owner, VolumeSpec) (Volume, error)
	DeleteVolume(context.Context, Owner) error
	// Attach returns the path at which the machine sees the volume.
	Attach(context.Context, Attachment) (device string, err error)
	Detach(context.Context, Attachment) error

	EnsureAddress(context.Context, Owner, AddressSpec) (Address, error)
	DeleteAddress(context.Context, Owner) error
	// EnsureForward opens nothing: a rule does.
	EnsureForward(context.Context, Owner, ForwardSpec) (Forward, error)
	DeleteForward(context.Context, Owner) error
	EnsureRule(context.Context, Owner, RuleSpec) error
	DeleteRule(context.Context, Owner) error
}

// Console is a provider that can tell what a machine's [Agent] has printed.
type Console interface {
	// Console returns the last lines.
	Console(context.Context, Owner) (string, error)
}

// Owner is the node that an object belongs to.
type Owner struct {
	// UID is the deployment's, and with Node tells the object from any other.
	UID, Node string
	// Project and Deployment are for people who look at the cloud.
	Project, Deployment string
}

// NetworkSpec asks for a network. The provider chooses what is left empty.
type NetworkSpec struct {
	Name    string
	CIDR    netip.Prefix
	Gateway netip.Addr
}

// Network is one that machines can join.
type Network struct {
	ID, Name string
	CIDR     netip.Prefix
	Gateway  netip.Addr
	// Default marks the one that a machine with no NIC of its own choice joins.
	Default bool
}

// MachineSpec asks for the smallest machine that has at least so much.
type MachineSpec struct {
	CPUs uint32
	// Memory and Disk are in bytes.
	Memory, Disk uint64
	// Architecture is as Go names it. Distribution is in lower case.
	Architecture, Distribution, Version string
	// Size and Image are the cloud's own names, which prevail.
	Size, Image string
	// NICs has the default one first. With none, there is one on the default network.
	NICs []NICSpec
	// UserData is a shell script that runs once, as root. It holds a secret.
	UserData string
	// Agent takes the place of UserData where a machine is a container on this one.
	Agent *Agent
	// Engine says that the machine will host a Docker runtime.
	Engine bool
	// Volumes are those that will be attached. A container can gain none once it
	// exists, so it is made with them. Clouds wait for Attach.
	Volumes []Mount
}

// Mount is where a machine is to see a volume. The provider chooses if Location is empty.
type Mount struct{ VolumeID, Location string }

// Agent is a program that a machine runs for as long as it is up.
type Agent struct {
	// Program is a static program's path on this machine.
	Program   string
	Arguments []string
	// Files are put in the machine first, by absolute path, for root alone.
	Files map[string][]byte
	// Mounts are folders of this machine, by the absolute path at which it sees them.
	Mounts map[string]string
}

// NICSpec asks for a machine's place on a network.
type NICSpec struct {
	NetworkID string
	// IP is optional.
	IP netip.Addr
}

// Machine is a virtual machine.
type Machine struct {
	ID      string
	Running bool
	// NICs are in the order of the spec's.
	NICs []NIC
}

// NIC is a machine's place on a network.
type NIC struct {
	ID, MAC string
	IP      netip.Addr
	Network Network
}

// VolumeSpec asks for a volume of at least Size bytes.
type VolumeSpec struct {
	Size       uint64
	SnapshotID string
}

// Volume is a disk that outlives machines.
type Volume struct{ ID string }

// Attachment joins a volume, which need not be Tutti's, to a machine.
type Attachment struct {
	Machine  Owner
	VolumeID string
}

// AddressSpec asks for a public address that leads to a network, or with none to the default one.
type AddressSpec struct{ NetworkID string }

// Address is a public IP address.
type Address struct {
	ID string
	IP netip.Addr
}

// Protocol is "tcp" or "udp".
type Protocol string

// ForwardSpec leads a port of a public address to a machine's NIC on that address's network.
type ForwardSpec struct {
	Address, Machine        Owner
	Protocol                Protocol
	PublicPort, PrivatePort uint16
}

// Forward is where a forwarded port is reached.
type Forward struct{ Endpoint netip.AddrPort }

// RuleSpec admits traffic to the ports From to To of a public address, whether they are forwarded before or after.
type RuleSpec struct {
	Address  Owner
	Protocol Protocol
	From, To uint16
	Sources  []netip.Prefix
}
