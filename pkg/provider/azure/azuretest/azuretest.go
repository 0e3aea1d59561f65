// Package azuretest is a stand-in for Azure: the SDK's own fake servers, given a memory
// and the rules that Tutti depends on, behind an HTTPS server on loopback.
package azuretest

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http/httptest"
	"net/netip"
	"path"
	"slices"
	"sync"
	"testing"

	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/compute/armcompute/v9"
	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/network/armnetwork/v8"

	"github.com/tutti-tosca/tutti/pkg/provider"
	"github.com/tutti-tosca/tutti/pkg/provider/providertest"
)

const (
	subscription = "00000000-0000-0000-0000-000000000001"
	tenant       = "00000000-0000-0000-0000-000000000002"
	clientID     = "00000000-0000-0000-0000-000000000003"
	group        = "sandbox"
	region       = "westeurope"
	groupID      = "/subscriptions/" + subscription + "/resourceGroups/" + group
)

// Cloud is one resource group of one subscription.
type Cloud struct {
	options       providertest.Options
	server        *httptest.Server
	secret, token string

	// turn is held for a request and the hooks that it causes, so that they run in order.
	turn sync.Mutex
	// mu guards all below. Hooks run without it, and so may look at the cloud.
	mu                       sync.Mutex
	requests, writes, serial int
	quota                    int
	operations               map[string]*operation
	// allocationFails is set while no machine can be placed, and failure is what the current write will end in.
	allocationFails bool
	failure         *refusal
	pending         []func()
	listening       map[route]*listener
	running         map[string]bool
	// block is where public addresses come from. It is random, so that two stand-ins can both be listened on.
	block netip.Addr

	vnets     table[armnetwork.VirtualNetwork]
	nics      table[armnetwork.Interface]
	firewalls table[armnetwork.SecurityGroup]
	addresses table[armnetwork.PublicIPAddress]
	balancers table[armnetwork.LoadBalancer]
	machines  table[armcompute.VirtualMachine]
	disks     table[armcompute.Disk]
	snapshots table[armcompute.Snapshot]
}

// Start starts a stand-in, which is a [*Cloud], for the length of a test.
func Start(tb testing.TB, options providertest.Options) providertest.Cloud {
	tb.Helper()
	random := sha256.Sum256([]byte(rand.Text()))
	c := &Cloud{
		options: options, secret: rand.Text(), token: rand.Text(), quota: 25000,
		operations: map[string]*operation{}, listening: map[route]*listener{}, running: map[string]bool{},
		block: netip.AddrFrom4([4]byte{127, 1 + random[0]%200, random[1], 0}),
	}
	c.vnets.define("Microsoft.Network/virtualNetworks", c.acceptVNet, nil)
	c.nics.define("Microsoft.Network/networkInterfaces", c.acceptNIC, c.releaseNIC)
	c.firewalls.define("Microsoft.Network/networkSecurityGroups", acceptFirewall, c.releaseFirewall)
	c.addresses.define("Microsoft.Network/publicIPAddresses", c.acceptAddress, c.releaseAddress)
	c.balancers.define("Microsoft.Network/loadBalancers", c.acceptBalancer, c.releaseBalancer)
	c.machines.define("Microsoft.Compute/virtualMachines", c.acceptMachine, c.releaseMachine)
	c.disks.define("Microsoft.Compute/disks", c.acceptDisk, c.releaseDisk)
	c.snapshots.define("Microsoft.Compute/snapshots", func(string, *armcompute.Snapshot, *armcompute.Snapshot) *refusal { return nil }, nil)
	if err := c.populate(); err != nil {
		tb.Fatal(err)
	}
	c.server = httptest.NewUnstartedServer(c.routes())
	// Tests cut clients off on purpose.
	c.server.Config.ErrorLog = log.New(io.Discard, "", 0)
	c.server.StartTLS()
	tb.Cleanup(func() {
		c.server.Close()
		for _, l := range c.listening {
			l.stop()
		}
	})
	return c
}

// populate makes what is there before Tutti comes. The default network sorts last, and so is not on a list's first page.
func (c *Cloud) populate() error {
	errs := []error{
		c.disks.load("theirs", `{"location": "`+region+`", "properties": {"diskSizeGB": 4}}`),
		c.snapshots.load("theirs", `{"location": "`+region+`", "properties": {"diskSizeGB": 4}}`),
		c.addresses.load("theirs", `{"location": "`+region+`", "sku": {"name": "Standard"}, "properties": {"publicIPAllocationMethod": "Static"}}`),
	}
	for i, vnet := range []struct{ name, region, subnet string }{
		{"main", region, "default"}, {"abroad", "eastus", "far"}, {"lab", region, "bench"},
	} {
		cidr := netip.MustParsePrefix(fmt.Sprintf("10.%d.0.0/24", 100+i))
		if i == 0 && c.options.Network.IsValid() {
			cidr = c.options.Network
		}
		space := netip.PrefixFrom(cidr.Addr(), 16).Masked()
		errs = append(errs, c.vnets.load(vnet.name, fmt.Sprintf(`{"location": %q, "properties": {
			"addressSpace": {"addressPrefixes": [%q]},
			"subnets": [{"name": %q, "properties": {"addressPrefix": %q}}]}}`, vnet.region, space, vnet.subnet, cidr)))
	}
	return errors.Join(errs...)
}

// Settings lead a provider to the stand-in.
func (c *Cloud) Settings() provider.Settings {
	return provider.Settings{
		"subscription": subscription, "tenant": tenant, "client_id": clientID, "client_secret": c.secret,
		"resource_group": group, "network": "main/default",
		"endpoint": c.server.URL, "authority": c.server.URL,
		"ca_certificate": string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: c.server.Certificate().Raw})),
	}
}

// BadSettings have a wrong secret.
func (c *Cloud) BadSettings() provider.Settings {
	settings := c.Settings()
	settings["client_secret"] = "not-the-client-secret"
	return settings
}

// SetQuota bounds the number of machines.
func (c *Cloud) SetQuota(machines int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.quota = machines
}

// SetAllocationFails has machines accepted, and then left in the state Failed, as in a region that is full.
func (c *Cloud) SetAllocationFails(fails bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.allocationFails = fails
}

// Objects lists resources, and those of their parts that could be left behind.
func (c *Cloud) Objects() []string {
	c.mu.Lock()
	defer c.mu.Unlock()
	objects := slices.Concat(c.vnets.describe("vnet"), c.nics.describe("nic"), c.firewalls.describe("firewall"),
		c.addresses.describe("address"), c.balancers.describe("balancer"), c.machines.describe("machine"), c.disks.describe("volume"))
	for name, vnet := range c.vnets.items {
		for _, subnet := range vnet.Properties.Subnets {
			objects = append(objects, "network "+name+"/"+*subnet.Name)
		}
		for _, prefix := range vnet.Properties.AddressSpace.AddressPrefixes {
			objects = append(objects, "range "+name+"/"+*prefix)
		}
		for tag := range vnet.Tags {
			objects = append(objects, "tag "+name+"/"+tag)
		}
	}
	for _, balancer := range c.balancers.items {
		for _, rule := range balancer.Properties.InboundNatRules {
			objects = append(objects, "forward "+*rule.Name)
		}
	}
	for name, firewall := range c.firewalls.items {
		for _, rule := range firewall.Properties.SecurityRules {
			objects = append(objects, "rule "+name+"/"+*rule.Name)
		}
	}
	for _, vm := range c.machines.items {
		for _, disk := range vm.Properties.StorageProfile.DataDisks {
			objects = append(objects, "attachment "+path.Base(*disk.ManagedDisk.ID))
		}
	}
	slices.Sort(objects)
	return objects
}

// Machine returns the machine that has an ID, as it was asked for, or nil.
func (c *Cloud) Machine(id string) *armcompute.VirtualMachine {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.machines.byID(&id)
}

// Snapshot returns the ID of one of 4 GiB.
func (c *Cloud) Snapshot() string { return c.snapshots.id("theirs") }

// UntagVolume makes a disk somebody else's.
func (c *Cloud) UntagVolume(id string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.disks.byID(&id).Tags = nil
}

func value[T any](field *T) (v T) {
	if field != nil {
		v = *field
	}
	return v
}
