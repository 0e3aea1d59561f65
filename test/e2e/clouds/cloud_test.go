//go:build e2e

// Package clouds_test takes the real binary through stand-ins for CloudStack and Azure,
// whose machines are containers that run their user data. No real cloud is called.
package clouds_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/netip"
	"os/exec"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/tutti-tosca/tutti/pkg/provider"
	"github.com/tutti-tosca/tutti/pkg/provider/azure"
	"github.com/tutti-tosca/tutti/pkg/provider/azure/azuretest"
	"github.com/tutti-tosca/tutti/pkg/provider/cloudstack"
	"github.com/tutti-tosca/tutti/pkg/provider/cloudstack/cloudstacktest"
	"github.com/tutti-tosca/tutti/pkg/provider/providertest"
	"github.com/tutti-tosca/tutti/test/harness"
)

// tunnelSource is the accounts' ssh_sources.
const tunnelSource = "127.0.0.0/8"

// vendor is a make of cloud, and its stand-in.
type vendor struct {
	provider.Kind
	start func(testing.TB, providertest.Options) providertest.Cloud
}

func onEachCloud(t *testing.T, test func(*cloud)) {
	t.Helper()
	t.Parallel()
	for _, v := range []vendor{{cloudstack.Kind(), cloudstacktest.Start}, {azure.Kind(), azuretest.Start}} {
		t.Run(v.Name, func(t *testing.T) {
			t.Parallel()
			test(newCloud(t, v))
		})
	}
}

// cloud is a stand-in, its machines, and a user.
type cloud struct {
	*harness.Sandbox
	providertest.Cloud
	*machines
	t      *testing.T
	vendor vendor
	// network is the default one. It is on loopback, so that the engine can publish ports on a NIC's address.
	network netip.Prefix
	// before is what the cloud held before Tutti came.
	before []string
	// called, when set, is told of each call before its answer is sent.
	called atomic.Pointer[func(call string, changes bool)]
}

// newCloud has machines that cannot reach the orchestrator, and a template in the folder "app".
func newCloud(t *testing.T, v vendor) *cloud {
	t.Helper()
	c := &cloud{t: t, vendor: v, machines: newMachines(t), Sandbox: harness.New(t)}
	c.network = netip.MustParsePrefix(fmt.Sprintf("127.%d.%d.0/24", 201+rand.N(50), rand.N(250)))
	c.Cloud = v.start(t, providertest.Options{
		Network: c.network, Booted: c.boot, Destroyed: c.destroy, Attached: c.attach, Opened: c.open,
		Called: func(call string, changes bool) {
			if called := c.called.Load(); called != nil {
				(*called)(call, changes)
			}
		},
	})
	c.before = c.Objects()
	c.Unpack("testdata/everything.txtar", "app")
	return c
}

// addAccount runs `tutti provider add`. The settings stay out of the folders that tests search.
func (c *cloud) addAccount(settings provider.Settings, flags ...string) harness.Result {
	c.t.Helper()
	settings = maps.Clone(settings)
	settings["ssh_sources"] = tunnelSource
	arguments := []string{"provider", "add", "cloud", "--type", c.vendor.Name, "--from", c.writeJSON("settings.json", settings)}
	return c.Tutti(append(arguments, flags...)...)
}

func (c *cloud) writeJSON(name string, content any) string {
	c.t.Helper()
	text, err := json.Marshal(content)
	harness.Check(c.t, err)
	return c.Write(name, text)
}

// serve has the user work with a server, which machines can reach.
func (c *cloud) serve() *harness.Server {
	c.t.Helper()
	c.connected = true
	return c.Serve().Use()
}

func (c *cloud) deployment() []string {
	return []string{"deploy", "app", "--name", c.engine.Name, "--compute", "cloud"}
}

func (c *cloud) kinds() []string { return providertest.Kinds(c.Objects()) }

// expectOpen allows, besides these ports, just the one that a tunnel needs.
func (c *cloud) expectOpen(want ...string) {
	c.t.Helper()
	open := c.Open()
	declared := slices.DeleteFunc(slices.Clone(open), func(line string) bool { return strings.HasSuffix(line, " -> 22 from "+tunnelSource) })
	tunnels := 1
	if c.connected {
		tunnels = 0
	}
	if !slices.Equal(declared, want) || len(open)-len(declared) != tunnels {
		c.t.Errorf("what is open is %q, want %q and %d for SSH", open, want, tunnels)
	}
}

func (c *cloud) undeploy() {
	c.t.Helper()
	c.Tutti("undeploy", c.engine.Name).Exits(0)
	c.expectNothingLeft()
}

func (c *cloud) expectNothingLeft() {
	c.t.Helper()
	if got, open := c.Objects(), c.Open(); !slices.Equal(got, c.before) || len(open) > 0 {
		c.t.Fatalf("the cloud holds\n%q with %q open, and at first held\n%q", got, open, c.before)
	}
}

// expectSecretKept searches the store, the logs, the user data and the machine's own files.
func (c *cloud) expectSecretKept(store string) {
	c.t.Helper()
	logs := c.Tutti("logs", c.engine.Name).Exits(0).Output()
	const search = `find / -xdev -type f -cnewer /booted -exec grep -lsF -- "$1" {} + || true`
	if found := c.sh(search, "DEPLOYMENT_ID="); !strings.Contains(found, "/environment") {
		c.t.Errorf("searching the machine misses what its script wrote, and finds %q", found)
	}
	for _, setting := range c.vendor.Settings {
		secret := c.Settings()[setting.Name]
		if !setting.Secret || secret == "" {
			continue
		}
		if strings.Contains(logs+strings.Join(c.userData(), ""), secret) {
			c.t.Errorf("%s is in the logs or in user data", setting.Name)
		}
		// The file of settings shows that the search can find it.
		settings := c.Dir + "/settings.json"
		if found, _ := exec.Command("grep", "-rlF", "--", secret, store, c.Temp, settings).Output(); string(found) != settings+"\n" {
			c.t.Errorf("%s is in %q, want only %s", setting.Name, found, settings)
		}
		if found := c.sh(search, secret); found != "" {
			c.t.Errorf("%s is in the machine's %s", setting.Name, found)
		}
	}
}
