package diag

// Codes for values, their types and functions.
const (
	// UnknownFunction is a call to a function that does not exist.
	UnknownFunction Code = "unknown-function"
	// InvalidArgument is a call with the wrong number or kind of arguments.
	InvalidArgument Code = "invalid-argument"
	// NullArgument is an unset value that is written into a string as nothing.
	NullArgument Code = "null-argument"
	// TypeMismatch is a value that is not of its declared type.
	TypeMismatch Code = "type-mismatch"
	// ValueConverted is a value that was read as its declared type, though not written as one.
	ValueConverted Code = "value-converted"
	// ValidationFailed is a value that a constraint or validation clause rules out.
	ValidationFailed Code = "validation-failed"
	// InvalidValidation is a clause that cannot test a value of its type.
	InvalidValidation Code = "invalid-validation"
	// UnknownField is a field that a complex data type does not have.
	UnknownField Code = "unknown-field"
	// MissingField is a required field of a complex data type that has no value.
	MissingField Code = "missing-field"
	// FixedValue is an attempt to change a fixed value.
	FixedValue Code = "fixed-value"
	// RecursiveDefault is a default that would contain itself.
	RecursiveDefault Code = "recursive-default"
)
