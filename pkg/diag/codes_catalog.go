package diag

// Codes for what comes from other packages.
const (
	// IncompatibleType is a type that two packages define differently.
	IncompatibleType Code = "incompatible-type"
)
