// Package cloudstacktest is a stand-in for CloudStack's API. It checks signatures, keeps
// state and enforces the rules that a provider can trip over. It shares no code with
// the provider.
package cloudstacktest

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http/httptest"
	"net/netip"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/tutti-tosca/tutti/pkg/provider"
	"github.com/tutti-tosca/tutti/pkg/provider/providertest"
)

const (
	apiKey    = "stand-in_Api-Key"
	secretKey = "stand-in_Secret-Key"
)

// Cloud is one account in a CloudStack with one zone.
type Cloud struct {
	options providertest.Options
	url     string

	// turn is held for a request and its hooks, and mu only for the state, so that a hook can read it.
	turn   sync.Mutex
	opened map[opening]func()

	mu       sync.Mutex
	objects  []*object
	jobs     map[string]*job
	pending  []*job
	hooks    []func()
	requests int
	quota    int
	// lastAddress is the public address that was last given out.
	lastAddress        netip.Addr
	noExpunge, noHosts bool
}

// Start runs a stand-in until the test ends.
func Start(tb testing.TB, options providertest.Options) providertest.Cloud {
	tb.Helper()
	return New(tb, options)
}

// New is Start for tests that need what is particular to CloudStack.
func New(tb testing.TB, options providertest.Options) *Cloud {
	tb.Helper()
	c := &Cloud{
		options: options, quota: 20, jobs: map[string]*job{}, opened: map[opening]func(){},
		// Each has addresses of its own, so that several can forward the same port.
		lastAddress: netip.AddrFrom4([4]byte{127, 64 + rand.N[byte](128), rand.N[byte](255), 1}),
	}
	c.stock()
	server := httptest.NewServer(c)
	c.url = server.URL + "/client/api"
	tb.Cleanup(func() {
		server.Close()
		c.expose(nil)
	})
	return c
}

// Settings lead a provider here.
func (c *Cloud) Settings() provider.Settings {
	return provider.Settings{"endpoint": c.url, "api_key": apiKey, "secret_key": secretKey}
}

// BadSettings have a wrong secret key.
func (c *Cloud) BadSettings() provider.Settings {
	settings := c.Settings()
	settings["secret_key"] = "not-the-Secret-Key"
	return settings
}

// Objects lists what the account holds. A source NAT address that nobody has tagged is
// part of its network, and a root disk of its machine.
func (c *Cloud) Objects() []string {
	c.mu.Lock()
	defer c.mu.Unlock()
	var all []string
	for _, o := range c.objects {
		held := slices.Contains([]string{kindNetwork, kindMachine, kindVolume, kindAddress, kindForward, kindIngress, kindEgress}, o.kind)
		if held && o.fields["type"] != "ROOT" && (o.fields["issourcenat"] != true || len(o.tags) > 0) {
			all = append(all, o.kind+" "+o.text("name"))
		}
	}
	slices.Sort(all)
	return all
}

// Open lists the forwarded ports that a firewall rule admits traffic to.
func (c *Cloud) Open() []string {
	c.mu.Lock()
	defer c.mu.Unlock()
	var all []string
	for o, sources := range c.openings() {
		for _, source := range sources {
			all = append(all, fmt.Sprintf("%s %d -> %d from %s", o.protocol, o.public.Port(), o.privatePort, source))
		}
	}
	slices.Sort(all)
	return slices.Compact(all)
}

// SetQuota bounds the number of machines.
func (c *Cloud) SetQuota(machines int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.quota = machines
}

// ForbidExpunge makes the user one who may only destroy machines.
func (c *Cloud) ForbidExpunge() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.noExpunge = true
}

// SetFull says whether the zone lacks a host to start a machine on.
func (c *Cloud) SetFull(full bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.noHosts = full
}

// Age makes every address older by so much, and forgets the jobs that have ended.
func (c *Cloud) Age(by time.Duration) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, address := range c.all(kindAddress) {
		allocated, _ := time.Parse(timeLayout, address.text("allocated"))
		address.fields["allocated"] = allocated.Add(-by).Format(timeLayout)
	}
	maps.DeleteFunc(c.jobs, func(_ string, j *job) bool { return j.result != nil })
}
