package diag

// Codes of requirements that are fulfilled during the run.
const (
	// PostponedFilter is a node filter that reads a run-time value, in an assignment without "runtime: true".
	PostponedFilter Code = "postponed-filter"
)
