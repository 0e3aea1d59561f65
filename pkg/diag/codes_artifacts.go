package diag

// Codes about artifacts on their way to a host.
const (
	// InvalidChecksum is a checksum that no file could match, or whose algorithm is unknown.
	InvalidChecksum Code = "invalid-checksum"
	// InvalidDeployPath is a relative deploy_path or location that leaves the working directory.
	InvalidDeployPath Code = "invalid-deploy-path"
)
