package syntax

import modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"

// Substitution is a topology's substitution mappings.
type Substitution struct {
	Range    *modelv1.Range
	NodeType Name
	// Filter is a boolean call, in which SELF is the substituted node.
	Filter                 *modelv1.Value
	Properties, Attributes []*ValueMapping
	// ByName maps inputs and outputs to the properties and attributes that have their names.
	ByName       bool
	Capabilities []*CapabilityMapping
	Requirements []*RequirementMapping
	Interfaces   []*InterfaceMapping
}

// NodeValue names a value of a node, of its capability, or of its requirement's relationships.
type NodeValue struct {
	Name, Capability, Requirement Name
	Index                         uint64
	All                           bool
}

// ValueMapping maps a property or an attribute. Where 1.x's notation could be
// either a path or a constant it has both, and the names in scope decide.
type ValueMapping struct {
	Outer NodeValue
	// Path is [parameter], [node, value] or [node, capability or requirement, value].
	Path     []Name
	Constant *modelv1.Value
}

// Port is a node template's capability or requirement. With no Name it is the node itself.
type Port struct {
	Node, Name Name
}

// CapabilityMapping has a target or values.
type CapabilityMapping struct {
	Values
	Name   Name
	Target *Port
}

// RequirementMapping has targets or values.
type RequirementMapping struct {
	Values
	Name Name
	// Count is nil if none is written, or if it is Unbounded.
	Count     *uint64
	Unbounded bool
	Targets   []Port
}

// InterfaceMapping maps the operations of one interface.
type InterfaceMapping struct {
	Name       Name
	Operations []OperationMapping
}

// OperationMapping names the workflow that implements an operation.
type OperationMapping struct {
	Name, Workflow Name
}
