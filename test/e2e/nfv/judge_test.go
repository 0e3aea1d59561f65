//go:build e2e

package nfv_test

import (
	"maps"
	"slices"
	"strings"
	"testing"
)

// externalAddress is where an instance has the address of the example's service_cp.
const externalAddress = "instantiatedVnfInfo/extCpInfo/cpProtocolInfo/ipOverEthernet/ipAddresses/addresses"

// has checks the values at a path of a document, as [text] gives them.
func has(t *testing.T, document any, path, want string) {
	t.Helper()
	if got := text(document, path); got != want {
		t.Errorf("%s is %q, want %q", path, got, want)
	}
}

// affected checks which VNFCs an occurrence says that it has changed, and how.
func affected(t *testing.T, occurrence object, ids, changes string) {
	t.Helper()
	has(t, occurrence, "resourceChanges/affectedVnfcs/id", ids)
	has(t, occurrence, "resourceChanges/affectedVnfcs/changeType", changes)
}

// isDescribedBy checks that the API names the containers that run, and an address at which they answer.
func (g *greeter) isDescribedBy(c *client) {
	t := g.site.t
	t.Helper()
	instance, machines := c.get(c.instance(g.id)), g.machines()
	info := instance["instantiatedVnfInfo"]
	has(t, info, "vnfcResourceInfo/id", strings.Join(slices.Sorted(maps.Keys(machines)), " "))
	has(t, info, "vnfcResourceInfo/computeResource/resourceId", strings.Join(slices.Sorted(maps.Values(machines)), " "))
	address := text(instance, externalAddress)
	if answer := ask(address); !strings.HasPrefix(answer, "Hello from worker_") {
		t.Errorf("the external connection point, at %q, answers %q", address, answer)
	}
}

// kept checks that these nodes still have the containers that they had.
func (g *greeter) kept(before map[string]string, nodes ...string) {
	g.site.t.Helper()
	now := g.machines()
	for _, node := range nodes {
		if now[node] != before[node] {
			g.site.t.Errorf("%s was replaced", node)
		}
	}
}

// ranHooksOf checks that the journal has just the two hooks of each operation, in order.
func (g *greeter) ranHooksOf(operations ...string) {
	g.site.t.Helper()
	var want []string
	for _, operation := range operations {
		want = append(want, operation+"_start", operation+"_end")
	}
	if got := g.hooks(); !slices.Equal(got, want) {
		g.site.t.Errorf("the hooks were %q, want %q", got, want)
	}
}
