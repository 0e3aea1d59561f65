package syntax

import modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"

// Topology is 1.x's topology template, and 2.0's service template.
type Topology struct {
	Range         *modelv1.Range
	Description   string
	Metadata      map[string]*modelv1.Value
	Inputs        []*Definition
	Outputs       []*Definition
	Nodes         []*Node
	Relationships []*Relationship
	Substitution  *Substitution
	Groups        []*Group
	Policies      []*Policy
	Workflows     []*Workflow
}

// Assignment gives a property or an attribute a value.
type Assignment struct {
	Name  Name
	Value *modelv1.Value
}

// Values holds the assignments of a node, a relationship or a capability.
type Values struct {
	Properties, Attributes []Assignment
}

// The directives that say where a node comes from.
const (
	Create     = "create"
	Select     = "select"
	Substitute = "substitute"
	Observe    = "observe"
)

// Node is a node template.
type Node struct {
	Values
	Name, Type, Copy Name
	Description      string
	Metadata         map[string]*modelv1.Value
	Directives       []string
	Capabilities     []*Capability
	Requirements     []*Requirement
	Interfaces       []*Interface
	Artifacts        []*Artifact
	NodeFilter       *modelv1.Value
	Count            *modelv1.Value
	Occurrences      *modelv1.Bounds
}

// Capability is a capability assignment.
type Capability struct {
	Values
	Name        Name
	Directives  []string
	Occurrences *modelv1.Bounds
}

// Requirement is a requirement assignment.
type Requirement struct {
	Name Name
	// Node names a node template or a node type.
	Node Name
	// Index chooses one of the node template's instances.
	Index *modelv1.Value
	// Capability names a capability of the target or a capability type.
	Capability   Name
	Relationship *Relationship
	NodeFilter   *modelv1.Value
	Count        *modelv1.Value
	Occurrences  *modelv1.Bounds
	Optional     bool
	Allocation   []Assignment
	Directives   []string
	Runtime      bool
}

// Relationship is a relationship template. Within a requirement it has no Name,
// and its Type may name another relationship template.
type Relationship struct {
	Values
	Name, Type, Copy Name
	Interfaces       []*Interface
	StateWaits       *modelv1.StateWaits
}
