package diag

// Codes for completing a template into an instance model.
const (
	// MissingInput is a required input with no value and no default.
	MissingInput Code = "missing-input"
	// DroppedInput is a kept input that an update's template no longer takes.
	DroppedInput Code = "dropped-input"
	// DroppedCount is a count from a scale that gives way to the template's new one.
	DroppedCount Code = "dropped-count"
	// UndeclaredInput is an input that the template does not declare.
	UndeclaredInput Code = "undeclared-input"
	// InvalidPath is a query, such as get_property, that leads nowhere.
	InvalidPath Code = "invalid-path"
	// EmptyResult is a function that gives no value where one is required.
	EmptyResult Code = "empty-result"
	// EvaluationCycle is a value or a requirement that depends on itself.
	EvaluationCycle Code = "evaluation-cycle"
	// InvalidCount is a count or an index that is not a natural number, or is not known in time.
	InvalidCount Code = "invalid-count"
	// MissingOperationInput is a required input of an operation with no value.
	MissingOperationInput Code = "missing-operation-input"
	// UnfulfilledRequirement is a dangling requirement that no node fulfils.
	UnfulfilledRequirement Code = "unfulfilled-requirement"
	// UnsuitableTarget is a node that a requirement names, but cannot use.
	UnsuitableTarget Code = "unsuitable-target"
)
