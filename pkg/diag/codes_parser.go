package diag

// Codes for a file that does not follow TOSCA's grammar.
const (
	// UnknownVersion is a tosca_definitions_version that names no version of TOSCA.
	UnknownVersion Code = "unknown-version"
	// UnknownKey is a key that the grammar does not have in that place.
	UnknownKey Code = "unknown-key"
	// MissingKey is a key that the grammar requires and that is absent.
	MissingKey Code = "missing-key"
	// InvalidSyntax is a key whose value has a form that the grammar does not allow.
	InvalidSyntax Code = "invalid-syntax"
	// Nonstandard is a notation that bends the standard, and whose meaning is plain.
	Nonstandard Code = "nonstandard"
	// DuplicateName is a name that is declared twice.
	DuplicateName Code = "duplicate-name"
)

// Codes for files and types that do not fit together.
const (
	// UnreadableFile is a TOSCA file that is absent or cannot be read.
	UnreadableFile Code = "unreadable-file"
	// OutsidePackage is an import or an artifact whose path leaves the package.
	OutsidePackage Code = "outside-package"
	// UnknownRepository is a repository that no file defines.
	UnknownRepository Code = "unknown-repository"
	// UnknownType is a name that no type of the right kind has.
	UnknownType Code = "unknown-type"
	// DerivationCycle is a type that derives from itself.
	DerivationCycle Code = "derivation-cycle"
	// InvalidRefinement is a change to an inherited definition that does not narrow it.
	InvalidRefinement Code = "invalid-refinement"
)

// Codes for a template that does not fit its types.
const (
	// UnknownProperty is a property that the type does not have.
	UnknownProperty Code = "unknown-property"
	// UnknownAttribute is an attribute that the type does not have.
	UnknownAttribute Code = "unknown-attribute"
	// MissingProperty is a required property with no value.
	MissingProperty Code = "missing-property"
	// UnknownCapability is a capability that the node type does not have.
	UnknownCapability Code = "unknown-capability"
	// UnknownRequirement is a requirement that the node type does not have.
	UnknownRequirement Code = "unknown-requirement"
	// UnknownNode is a node template that the topology does not have.
	UnknownNode Code = "unknown-node"
	// UnknownInput is a get_input of an input that the topology does not have.
	UnknownInput Code = "unknown-input"
	// UnknownInterface is an interface that the type does not have.
	UnknownInterface Code = "unknown-interface"
	// UnknownOperation is an operation that the interface does not have.
	UnknownOperation Code = "unknown-operation"
	// InvalidCopy is a copy of a template that is absent, or is itself a copy.
	InvalidCopy Code = "invalid-copy"
	// TooManyAssignments is a requirement that is assigned more often than its definition allows.
	TooManyAssignments Code = "too-many-assignments"
)
