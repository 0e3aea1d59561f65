package diag

// Codes for gathering the files of a package.
const (
	// FileLeftOut is something in a folder or CSAR that cannot travel as a file.
	FileLeftOut Code = "file-left-out"
)
