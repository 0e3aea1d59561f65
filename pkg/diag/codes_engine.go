package diag

// Codes of the engine, which evaluates what could be known only at run time.
const (
	// UnreadableAttribute is a key or index that an attribute's value does not have.
	UnreadableAttribute Code = "unreadable-attribute"
)
