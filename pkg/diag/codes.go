package diag

// Codes for files and packages.
const (
	// AmbiguousImport is a profile or a file name that several different files answer to.
	AmbiguousImport Code = "ambiguous-import"
	// BadSignature is a signature that does not match, or that no trust root vouches for.
	BadSignature Code = "bad-signature"
	// DigestMismatch is a file that is missing, or is not what its listed digest says.
	DigestMismatch Code = "digest-mismatch"
	// FetchFailed is an import or an artifact whose URL could not be read.
	FetchFailed Code = "fetch-failed"
	// FileLeftOut is something in a folder or CSAR that cannot travel as a file.
	FileLeftOut Code = "file-left-out"
	// InvalidInputsFile is an inputs file that is not a map of names to values.
	InvalidInputsFile Code = "invalid-inputs-file"
	// InvalidManifest is a manifest that is missing, or that does not follow its syntax.
	InvalidManifest Code = "invalid-manifest"
	// InvalidMeta is a TOSCA.meta that does not follow its syntax.
	InvalidMeta Code = "invalid-meta"
	// InvalidPackage is an archive that is damaged or unsafe, or is not laid out as a CSAR.
	InvalidPackage Code = "invalid-package"
	// NoEntry is a folder or CSAR whose main TOSCA file cannot be told.
	NoEntry Code = "no-entry"
	// StaleImport is an import that was read from the cache because its server could not be reached.
	StaleImport Code = "stale-import"
	// UncheckedDigest is the digest of a file outside the package.
	UncheckedDigest Code = "unchecked-digest"
	// UnknownProfile is a profile that is not built in, in the package or on the profile path.
	UnknownProfile Code = "unknown-profile"
	// Unsigned is a package or a file that must be signed, and is not.
	Unsigned Code = "unsigned"
)

// Codes for YAML.
const (
	// AliasCycle is an alias inside the value that it stands for.
	AliasCycle Code = "alias-cycle"
	// DuplicateKey is a key that one map gives twice.
	DuplicateKey Code = "duplicate-key"
	// ExtraDocument is a second YAML document in one file.
	ExtraDocument Code = "extra-document"
	// LookalikeCharacter is a curly quote or a non-breaking space, which YAML reads as text.
	LookalikeCharacter Code = "lookalike-character"
	// YAMLSyntax is text that YAML does not allow.
	YAMLSyntax Code = "yaml-syntax"
)

// Codes for the grammar, types and templates.
const (
	// CountOutOfRange is a count, an index or occurrences beyond what the bounds allow.
	CountOutOfRange Code = "count-out-of-range"
	// DerivationCycle is a type that derives from itself.
	DerivationCycle Code = "derivation-cycle"
	// DuplicateName is a name that is declared twice.
	DuplicateName Code = "duplicate-name"
	// GroupCycle is a group that is a member of itself.
	GroupCycle Code = "group-cycle"
	// InvalidAllocation is an allocation that is negative, or of a property that is not an amount.
	InvalidAllocation Code = "invalid-allocation"
	// InvalidCopy is a copy of a template that is absent, or is itself a copy.
	InvalidCopy Code = "invalid-copy"
	// InvalidMapping is a substitution mapping whose two sides do not fit.
	InvalidMapping Code = "invalid-mapping"
	// InvalidRefinement is a change to an inherited definition that does not narrow it.
	InvalidRefinement Code = "invalid-refinement"
	// InvalidSchema is a key or entry schema on a type that has no keys or entries, or a use of the abstract type scalar.
	InvalidSchema Code = "invalid-schema"
	// InvalidSyntax is a key whose value has a form that the grammar does not allow.
	InvalidSyntax Code = "invalid-syntax"
	// InvalidTarget is a member or a target of a type that the group, policy or activity cannot take.
	InvalidTarget Code = "invalid-target"
	// InvalidUnits is a scalar type whose units, prefixes or data type do not fit together.
	InvalidUnits Code = "invalid-units"
	// MissingKey is a key that the grammar requires and that is absent.
	MissingKey Code = "missing-key"
	// MissingProperty is a required property with no value.
	MissingProperty Code = "missing-property"
	// Nonstandard is a notation that bends the standard, and whose meaning is plain.
	Nonstandard Code = "nonstandard"
	// OutsidePackage is an import or an artifact whose path leaves the package.
	OutsidePackage Code = "outside-package"
	// ProcessorCycle is a template that needs itself as a processor.
	ProcessorCycle Code = "processor-cycle"
	// TooFewAssignments is a requirement that is assigned, but less often than its lower bound.
	TooFewAssignments Code = "too-few-assignments"
	// TooManyAssignments is a requirement that is assigned more often than its definition allows.
	TooManyAssignments Code = "too-many-assignments"
	// UnknownAttribute is an attribute that the type does not have.
	UnknownAttribute Code = "unknown-attribute"
	// UnknownCapability is a capability that the node type does not have.
	UnknownCapability Code = "unknown-capability"
	// UnknownDirective is a node template's directive that Tutti gives no meaning.
	UnknownDirective Code = "unknown-directive"
	// UnknownInput is a get_input of an input that the topology does not have.
	UnknownInput Code = "unknown-input"
	// UnknownInterface is an interface that the type does not have.
	UnknownInterface Code = "unknown-interface"
	// UnknownKey is a key that the grammar does not have in that place.
	UnknownKey Code = "unknown-key"
	// UnknownNode is a node template that the topology does not have.
	UnknownNode Code = "unknown-node"
	// UnknownOperation is an operation that the interface does not have.
	UnknownOperation Code = "unknown-operation"
	// UnknownOutput is a name that is not one of the topology's outputs.
	UnknownOutput Code = "unknown-output"
	// UnknownProperty is a property that the type does not have.
	UnknownProperty Code = "unknown-property"
	// UnknownRepository is a repository that no file defines.
	UnknownRepository Code = "unknown-repository"
	// UnknownRequirement is a requirement that the node type does not have.
	UnknownRequirement Code = "unknown-requirement"
	// UnknownState is a state that is not in a node's lifecycle.
	UnknownState Code = "unknown-state"
	// UnknownStep is a successor that the workflow does not have.
	UnknownStep Code = "unknown-step"
	// UnknownTarget is a member or a target that names no node template or group.
	UnknownTarget Code = "unknown-target"
	// UnknownType is a name that no type of the right kind has.
	UnknownType Code = "unknown-type"
	// UnknownVersion is a tosca_definitions_version that names no version of TOSCA.
	UnknownVersion Code = "unknown-version"
	// UnknownWorkflow is a workflow that neither the template nor the orchestrator has.
	UnknownWorkflow Code = "unknown-workflow"
	// UnmappedInput is a required input of a substitute that no property is mapped to.
	UnmappedInput Code = "unmapped-input"
	// UnreadableFile is a TOSCA file that is absent or cannot be read.
	UnreadableFile Code = "unreadable-file"
	// UnusedTopology is an imported topology that has no substitution mappings.
	UnusedTopology Code = "unused-topology"
	// WorkflowCycle is a step that follows itself, or a workflow that inlines itself.
	WorkflowCycle Code = "workflow-cycle"
)

// Codes for values and functions.
const (
	// FixedValue is an attempt to change a fixed value.
	FixedValue Code = "fixed-value"
	// InvalidArgument is a call with the wrong number or kind of arguments.
	InvalidArgument Code = "invalid-argument"
	// InvalidValidation is a clause that cannot test a value of its type.
	InvalidValidation Code = "invalid-validation"
	// MissingField is a required field of a complex data type that has no value.
	MissingField Code = "missing-field"
	// NullArgument is an unset value that is written into a string as nothing.
	NullArgument Code = "null-argument"
	// RecursiveDefault is a default that would contain itself.
	RecursiveDefault Code = "recursive-default"
	// TypeMismatch is a value that is not of its declared type.
	TypeMismatch Code = "type-mismatch"
	// UnknownField is a field that a complex data type does not have.
	UnknownField Code = "unknown-field"
	// UnknownFunction is a call to a function that does not exist.
	UnknownFunction Code = "unknown-function"
	// ValidationFailed is a value that a constraint or validation clause rules out.
	ValidationFailed Code = "validation-failed"
	// ValueConverted is a value that was read as its declared type, though not written as one.
	ValueConverted Code = "value-converted"
)

// Codes for completing a template into an instance model.
const (
	// AmbiguousSubstitute is a node that several templates can stand in for equally well.
	AmbiguousSubstitute Code = "ambiguous-substitute"
	// DroppedCount is a count from a scale that gives way to the template's new one.
	DroppedCount Code = "dropped-count"
	// DroppedInput is a kept input that an update's template no longer takes.
	DroppedInput Code = "dropped-input"
	// EmptyResult is a function that gives no value where one is required.
	EmptyResult Code = "empty-result"
	// EndlessSubstitution is a chain of substitutes, one inside another, that does not end.
	EndlessSubstitution Code = "endless-substitution"
	// EvaluationCycle is a value or a requirement that depends on itself.
	EvaluationCycle Code = "evaluation-cycle"
	// IncompatibleType is a type that two packages define differently.
	IncompatibleType Code = "incompatible-type"
	// InvalidCount is a count or an index that is not a natural number, or is not known in time.
	InvalidCount Code = "invalid-count"
	// InvalidPath is a query, such as get_property, that leads nowhere.
	InvalidPath Code = "invalid-path"
	// MissingInput is a required input with no value and no default.
	MissingInput Code = "missing-input"
	// MissingOperationInput is a required input of an operation with no value.
	MissingOperationInput Code = "missing-operation-input"
	// NoSubstitute is a node marked "substitute" that no template can stand in for.
	NoSubstitute Code = "no-substitute"
	// NoSubstitutionMappings is a template that is added to a catalog, and can stand in for no node.
	NoSubstitutionMappings Code = "no-substitution-mappings"
	// PostponedFilter is a node filter that reads a run-time value, in an assignment without "runtime: true".
	PostponedFilter Code = "postponed-filter"
	// SearchLimit is a search for room that stopped before it had an answer.
	SearchLimit Code = "search-limit"
	// UndeclaredInput is an input that the template does not declare.
	UndeclaredInput Code = "undeclared-input"
	// UnfulfilledRequirement is a dangling requirement that no node fulfils.
	UnfulfilledRequirement Code = "unfulfilled-requirement"
	// UnsuitableTarget is a node that a requirement names, but cannot use.
	UnsuitableTarget Code = "unsuitable-target"
)

// Codes for planning and running.
const (
	// BatchExceeded is a change that takes down more instances of a template at once than its batch.
	BatchExceeded Code = "batch-exceeded"
	// ComputeMismatch is a Compute node that describes another machine than the one that backs it.
	ComputeMismatch Code = "compute-mismatch"
	// Deadlock is a set of steps that all wait for one another.
	Deadlock Code = "deadlock"
	// InvalidChecksum is a checksum that no file could match, or whose algorithm is unknown.
	InvalidChecksum Code = "invalid-checksum"
	// InvalidCloudNode is a node that no provider can make as the template describes it.
	InvalidCloudNode Code = "invalid-cloud-node"
	// InvalidContainer is a container with no image or several, or with a secret that Docker would show.
	InvalidContainer Code = "invalid-container"
	// InvalidDeployPath is a relative deploy_path or location that leaves the working directory.
	InvalidDeployPath Code = "invalid-deploy-path"
	// InvalidOperationHost is an operation_host that names no place for its operation.
	InvalidOperationHost Code = "invalid-operation-host"
	// InvalidProcessor is a processor that cannot serve as it is asked to.
	InvalidProcessor Code = "invalid-processor"
	// InvalidVariable is an operation's input that cannot be an environment variable.
	InvalidVariable Code = "invalid-variable"
	// MissingArtifact is a script or other artifact that the package does not hold.
	MissingArtifact Code = "missing-artifact"
	// NoRunner is an implementation of a kind that nothing can run.
	NoRunner Code = "no-runner"
	// UnbackedCompute is a Compute node that no machine stands behind.
	UnbackedCompute Code = "unbacked-compute"
	// UncalledOperation is an implementation that no workflow calls.
	UncalledOperation Code = "uncalled-operation"
	// UnknownCompute is a way to back Compute nodes that does not exist.
	UnknownCompute Code = "unknown-compute"
	// UnknownPool is a pool that no agent has served.
	UnknownPool Code = "unknown-pool"
	// UnreadableAttribute is a key or index that an attribute's value does not have.
	UnreadableAttribute Code = "unreadable-attribute"
	// UnrealizedNode is a node that nothing would bring into being, or an observed one that nothing would read.
	UnrealizedNode Code = "unrealized-node"
)

// Codes for any stage.
const (
	// Extension is something that Tutti accepts, and the standard does not have.
	Extension Code = "extension"
	// LimitExceeded is input past one of the documented limits.
	LimitExceeded Code = "limit-exceeded"
	// Unsupported is valid TOSCA that Tutti cannot honour.
	Unsupported Code = "unsupported"
)
