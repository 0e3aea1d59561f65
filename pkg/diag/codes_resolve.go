package diag

// Codes for choosing the targets of requirements.
const (
	// SearchLimit is a search for room that stopped before it had an answer.
	SearchLimit Code = "search-limit"
)
