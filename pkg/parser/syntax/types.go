package syntax

import (
	"google.golang.org/protobuf/types/known/durationpb"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
)

// Kind is a kind of type. Each kind has names of its own.
type Kind int

// The kinds of type.
const (
	DataKind Kind = iota
	ArtifactKind
	CapabilityKind
	InterfaceKind
	RelationshipKind
	NodeKind
	GroupKind
	PolicyKind
	// FunctionKind is for function definitions, which are named as types are.
	FunctionKind
	// Kinds is how many there are.
	Kinds
)

// String names the kind as a message would: "node type".
func (k Kind) String() string {
	if k == FunctionKind {
		return "function"
	}
	return [Kinds]string{"data", "artifact", "capability", "interface", "relationship", "node", "group", "policy"}[k] + " type"
}

// Type declares a type of any kind.
type Type struct {
	Kind         Kind
	Name, Parent Name
	Description  string
	Version      string
	Metadata     map[string]*modelv1.Value

	Properties   []*Definition
	Attributes   []*Definition
	Capabilities []*CapabilityDefinition
	Requirements []*RequirementDefinition
	Interfaces   []*Interface
	Artifacts    []*Artifact

	ValidSourceNodeTypes   []Name
	ValidTargetNodeTypes   []Name
	ValidCapabilityTypes   []Name
	ValidRelationshipTypes []Name
	// Members are the types that a group may hold, or that a policy may apply to.
	Members    []Name
	Triggers   []*Trigger
	StateWaits *modelv1.StateWaits

	// Schema holds a data type's validations, key and entry. It has no type.
	Schema Schema
	Scalar Scalar
	// Units are those of a built-in scalar type.
	Units *modelv1.Units
	// Interface is the body of an interface type.
	Interface Interface

	MIMEType       string
	FileExtensions []string
	Processor      *Processor

	Signatures []*Signature
}

// Scalar holds what a data type says of its units.
type Scalar struct {
	// Keys are the keys that say it. Malformed is set if any has been reported.
	Keys                []Name
	Malformed           bool
	DataType, Canonical Name
	Units, Prefixes     []Assignment
}

// Schema says which values are allowed.
type Schema struct {
	// Range is set for a key or entry schema.
	Range       *modelv1.Range
	Type        Name
	Validations []*modelv1.Value
	// External holds schemas in another language.
	External   []*modelv1.Value
	Key, Entry *Schema
}

// Definition defines or refines a property, an attribute or a parameter. One
// that has only a Value is a parameter's assignment.
type Definition struct {
	Name        Name
	Description string
	Metadata    map[string]*modelv1.Value
	Schema      Schema
	Required    *bool
	Status      string
	Default     *modelv1.Value
	Value       *modelv1.Value
	Mapping     *modelv1.Value
	// Short is set if the value stands directly after the name.
	Short bool
}

// CapabilityDefinition defines or refines a capability of a node type.
type CapabilityDefinition struct {
	Name, Type             Name
	Description            string
	Properties             []*Definition
	Attributes             []*Definition
	ValidSourceNodeTypes   []Name
	ValidRelationshipTypes []Name
	Occurrences            *modelv1.Bounds
}

// RequirementDefinition defines or refines a requirement of a node type.
type RequirementDefinition struct {
	Name                           Name
	Description                    string
	Capability, Node, Relationship Name
	// These refine the relationship type.
	RelationshipProperties []*Definition
	RelationshipAttributes []*Definition
	RelationshipInterfaces []*Interface
	NodeFilter             *modelv1.Value
	Count                  *modelv1.Bounds
}

// Interface defines, refines or assigns an interface.
type Interface struct {
	Name, Type    Name
	Description   string
	Inputs        []*Definition
	Operations    []*Operation
	Notifications []*Operation
}

// Operation is an operation or a notification.
type Operation struct {
	Name           Name
	Description    string
	Implementation *Implementation
	Inputs         []*Definition
	Outputs        []*Definition
}

// Implementation says how an operation is carried out.
type Implementation struct {
	Range         *modelv1.Range
	Primary       *Artifact
	Dependencies  []*Artifact
	Timeout       *durationpb.Duration
	OperationHost string
	Processor     *Processor
	Retries       *uint32
}

// Artifact is a file. In an implementation it has no Name, and its File may be
// the name of one of the node's artifacts.
type Artifact struct {
	Name, Type, File, Repository Name
	Description                  string
	DeployPath                   string
	Version                      string
	Checksum, ChecksumAlgorithm  string
	Properties                   []Assignment
	Processor                    *Processor
}
