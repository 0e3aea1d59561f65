package diag

// Codes for what comes from other packages.
const (
	// IncompatibleType is a type that two packages define differently.
	IncompatibleType Code = "incompatible-type"
	// NoSubstitutionMappings is a template that is added to a catalog, and can stand in for no node.
	NoSubstitutionMappings Code = "no-substitution-mappings"
)
