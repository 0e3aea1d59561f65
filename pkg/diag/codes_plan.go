package diag

// Codes that planning reports.
const (
	// Deadlock is a set of steps that all wait for one another.
	Deadlock Code = "deadlock"
	// UnbackedCompute is a Compute node that no machine stands behind.
	UnbackedCompute Code = "unbacked-compute"
	// UnknownCompute is a way to back Compute nodes that does not exist.
	UnknownCompute Code = "unknown-compute"
	// ComputeMismatch is a Compute node that describes another machine than the one that backs it.
	ComputeMismatch Code = "compute-mismatch"
	// InvalidOperationHost is an operation_host that names no place for its operation.
	InvalidOperationHost Code = "invalid-operation-host"
	// InvalidCloudNode is a node that no provider can make as the template describes it.
	InvalidCloudNode Code = "invalid-cloud-node"
	// InvalidContainer is a container with no image or several, or with a secret that Docker would show.
	InvalidContainer Code = "invalid-container"
	// MissingArtifact is a script or other artifact that the package does not hold.
	MissingArtifact Code = "missing-artifact"
	// NoRunner is an implementation of a kind that nothing can run.
	NoRunner Code = "no-runner"
	// InvalidVariable is an operation's input that cannot be an environment variable.
	InvalidVariable Code = "invalid-variable"
	// UnrealizedNode is a node that nothing would bring into being, or an observed one that nothing would read.
	UnrealizedNode Code = "unrealized-node"
	// UncalledOperation is an implementation that no workflow calls.
	UncalledOperation Code = "uncalled-operation"
)
