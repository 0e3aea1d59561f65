package diag

// Codes about processors.
const (
	// InvalidProcessor is a processor that cannot serve as it is asked to.
	InvalidProcessor Code = "invalid-processor"
	// UnknownPool is a pool that no agent has served.
	UnknownPool Code = "unknown-pool"
)
