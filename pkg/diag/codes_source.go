package diag

// Codes for the files that a user hands to the command line.
const (
	// FileLeftOut is something in a folder or CSAR that cannot travel as a file.
	FileLeftOut Code = "file-left-out"
	// InvalidPackage is an archive that is damaged or unsafe, or is not laid out as a CSAR.
	InvalidPackage Code = "invalid-package"
	// InvalidMeta is a TOSCA.meta that does not follow its syntax.
	InvalidMeta Code = "invalid-meta"
	// NoEntry is a folder or CSAR whose main TOSCA file cannot be told.
	NoEntry Code = "no-entry"
	// InvalidInputsFile is an inputs file that is not a map of names to values.
	InvalidInputsFile Code = "invalid-inputs-file"
)
