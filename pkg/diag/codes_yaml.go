package diag

// Codes for a file that is not the YAML it should be.
const (
	// YAMLSyntax is text that YAML does not allow.
	YAMLSyntax Code = "yaml-syntax"
	// LookalikeCharacter is a curly quote or a non-breaking space, which YAML reads as text.
	LookalikeCharacter Code = "lookalike-character"
	// DuplicateKey is a key that one map gives twice.
	DuplicateKey Code = "duplicate-key"
	// AliasCycle is an alias inside the value that it stands for.
	AliasCycle Code = "alias-cycle"
	// ExtraDocument is a second YAML document in one file.
	ExtraDocument Code = "extra-document"
)
