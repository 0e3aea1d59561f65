package normative

import _ "embed"

// Cloud is a TOSCA 1.3 file that defines Tutti's own types for clouds.
//
//go:embed cloud.yaml
var Cloud string

// The node types in [Cloud].
const (
	CloudCompute        = "tutti.nodes.Cloud.Compute"
	CloudNetwork        = "tutti.nodes.Cloud.Network"
	CloudBlockStorage   = "tutti.nodes.Cloud.BlockStorage"
	CloudPublicIP       = "tutti.nodes.Cloud.PublicIP"
	CloudPortForwarding = "tutti.nodes.Cloud.PortForwarding"
	CloudFirewallRule   = "tutti.nodes.Cloud.FirewallRule"
)

// CloudForwardsTo is the relationship of a port forwarding to its machine.
const CloudForwardsTo = "tutti.relationships.Cloud.ForwardsTo"
