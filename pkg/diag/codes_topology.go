package diag

// Codes about node templates, assignments and substitution mappings.
const (
	// UnknownDirective is a node template's directive that Tutti gives no meaning.
	UnknownDirective Code = "unknown-directive"
	// CountOutOfRange is a count, an index or occurrences beyond what the bounds allow.
	CountOutOfRange Code = "count-out-of-range"
	// TooFewAssignments is a requirement that is assigned, but less often than its lower bound.
	TooFewAssignments Code = "too-few-assignments"
	// InvalidAllocation is an allocation that is negative, or of a property that is not an amount.
	InvalidAllocation Code = "invalid-allocation"
	// InvalidMapping is a substitution mapping whose two sides do not fit.
	InvalidMapping Code = "invalid-mapping"
	// UnmappedInput is a required input of a substitute that no property is mapped to.
	UnmappedInput Code = "unmapped-input"
	// UnknownOutput is a name that is not one of the topology's outputs.
	UnknownOutput Code = "unknown-output"
	// UnusedTopology is an imported topology that has no substitution mappings.
	UnusedTopology Code = "unused-topology"
)
