package diag

// Codes that more than one stage reports.
const (
	// Unsupported is valid TOSCA that Tutti cannot honour.
	Unsupported Code = "unsupported"
	// LimitExceeded is input past one of the documented limits.
	LimitExceeded Code = "limit-exceeded"
)
