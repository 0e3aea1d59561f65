package diag

// Codes that more than one stage reports.
const (
	// Unsupported is valid TOSCA that Tutti cannot honour.
	Unsupported Code = "unsupported"
	// Extension is something that Tutti accepts, and the standard does not have.
	Extension Code = "extension"
	// LimitExceeded is input past one of the documented limits.
	LimitExceeded Code = "limit-exceeded"
)
