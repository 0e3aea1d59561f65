//go:build e2e

package docker_test

import (
	"fmt"
	"testing"
)

func TestObservedNetworkAndVolumeAreOnlyRead(t *testing.T) {
	w := newWorld(t)
	name := "observed-" + w.Name
	w.Write("observed.yaml", fmt.Appendf(nil, `tosca_definitions_version: tosca_simple_yaml_1_3
topology_template:
  node_templates:
    engine: { type: Docker.Runtime }
    lan: { type: Docker.Network, directives: [observe], properties: { network_name: %[1]s }, requirements: [host: engine] }
    data: { type: Docker.Volume, directives: [observe], properties: { name: %[1]s }, requirements: [host: engine] }
    bridge: { type: Docker.Network, directives: [observe], requirements: [host: engine] }
  outputs:
    bridge: { value: { get_attribute: [bridge, gateway_ip] } }
    gateway: { value: { get_attribute: [lan, gateway_ip] } }
    volume: { value: { get_attribute: [data, volume_id] } }
`, name))
	w.deploy("observed.yaml").Wait().Exits(1).Says("lan_0:Docker.read", "data_0:Docker.read", name)

	for _, kind := range []string{"network", "volume"} {
		w.Run(kind, "create", name)
		t.Cleanup(func() { w.Run(kind, "rm", name) }) // which fails if undeploy has taken it
	}
	w.Tutti("resume", w.Name).Exits(0)
	outputs := w.Outputs(w.Name)
	w.expect("the gateway", fmt.Sprint(outputs["gateway"]), w.Run("network", "inspect", "--format", "{{(index .IPAM.Config 0).Gateway}}", name))
	// An engine may leave the bridge's gateway out of the network's description, but not out of a container's.
	id := w.Run("run", "--detach", w.image, "sleep", "infinity")
	t.Cleanup(func() { w.Run("rm", "--force", id) })
	w.expect("the bridge's gateway", fmt.Sprint(outputs["bridge"]), w.inspect(id, "{{.NetworkSettings.Networks.bridge.Gateway}}"))
	w.expect("the volume", fmt.Sprint(outputs["volume"]), name)
	w.Tutti("undeploy", w.Name).Exits(0)
}
