// Package normative holds the types that the TOSCA Simple Profile defines for
// every template: their definitions, and the full names that stages rely on.
package normative

import _ "embed"

// Profile is a TOSCA 1.3 file that defines the normative types.
//
//go:embed profile.yaml
var Profile string

// Examples is a TOSCA 1.3 file that defines the standard's non-normative types.
//
//go:embed examples.yaml
var Examples string

// Additions is a TOSCA 1.3 file that restates the normative types to which the
// Simple Profile for TOSCA 2.0 adds something.
//
//go:embed additions.yaml
var Additions string

// ProfileNames returns the names by which a 2.0 file imports the normative types:
// that of the profile that OASIS publishes, and that in 2.0 section 6.8.3.
func ProfileNames() []string {
	return []string{"org.oasis-open.simple:2.0", "org.oasis-open.tosca.simple:2.0"}
}

// Node types.
const (
	Compute              = "tosca.nodes.Compute"
	BlockStorage         = "tosca.nodes.Storage.BlockStorage"
	ObjectStorage        = "tosca.nodes.Storage.ObjectStorage"
	ContainerRuntime     = "tosca.nodes.Container.Runtime"
	ContainerApplication = "tosca.nodes.Container.Application"
	Network              = "tosca.nodes.network.Network"
	Port                 = "tosca.nodes.network.Port"
)

// Relationship types.
const (
	RootRelationship = "tosca.relationships.Root"
	HostedOn         = "tosca.relationships.HostedOn"
	AttachesTo       = "tosca.relationships.AttachesTo"
	BindsTo          = "tosca.relationships.network.BindsTo"
)

// Capability types.
const (
	Container = "tosca.capabilities.Container"
	Endpoint  = "tosca.capabilities.Endpoint"
)

// Interface types.
const (
	Standard  = "tosca.interfaces.node.lifecycle.Standard"
	Observe   = "tosca.interfaces.node.lifecycle.Observe"
	Configure = "tosca.interfaces.relationship.Configure"
)

// Artifact types.
const (
	File           = "tosca.artifacts.File"
	Image          = "tosca.artifacts.Deployment.Image"
	Implementation = "tosca.artifacts.Implementation"
	Bash           = "tosca.artifacts.Implementation.Bash"
	Python         = "tosca.artifacts.Implementation.Python"
)

// Data types.
const (
	Credential = "tosca.datatypes.Credential"
	Size       = "scalar-unit.size"
	Time       = "scalar-unit.time"
	Frequency  = "scalar-unit.frequency"
	Bitrate    = "scalar-unit.bitrate"
)
