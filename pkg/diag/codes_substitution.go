package diag

// Codes for putting a topology in the place of a node.
const (
	// NoSubstitute is a node marked "substitute" that no template can stand in for.
	NoSubstitute Code = "no-substitute"
	// AmbiguousSubstitute is a node that several templates can stand in for equally well.
	AmbiguousSubstitute Code = "ambiguous-substitute"
	// EndlessSubstitution is a chain of substitutes, one inside another, that does not end.
	EndlessSubstitution Code = "endless-substitution"
)
