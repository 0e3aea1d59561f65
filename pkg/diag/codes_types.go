package diag

// Codes for the definitions of data types.
const (
	// InvalidUnits is a scalar type whose units, prefixes or data type do not fit together.
	InvalidUnits Code = "invalid-units"
	// InvalidSchema is a key or entry schema on a type that has no keys or entries, or a use of the abstract type scalar.
	InvalidSchema Code = "invalid-schema"
)
