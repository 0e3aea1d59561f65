package diag

// Codes for imports that are not simply a file of the package.
const (
	// UnknownProfile is a profile that is not built in, in the package or on the profile path.
	UnknownProfile Code = "unknown-profile"
	// AmbiguousImport is a profile or a file name that several different files answer to.
	AmbiguousImport Code = "ambiguous-import"
	// FetchFailed is an import or an artifact whose URL could not be read.
	FetchFailed Code = "fetch-failed"
	// StaleImport is an import that was read from the cache because its server could not be reached.
	StaleImport Code = "stale-import"
)
