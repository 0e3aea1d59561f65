package diag

// Codes for the files that a user hands to the command line.
const (
	// FileLeftOut is something in a folder or CSAR that cannot travel as a file.
	FileLeftOut Code = "file-left-out"
	// InvalidInputsFile is an inputs file that is not a map of names to values.
	InvalidInputsFile Code = "invalid-inputs-file"
)
