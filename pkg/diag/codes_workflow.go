package diag

// Codes for groups, policies, workflows and processors.
const (
	// UnknownTarget is a member or a target that names no node template or group.
	UnknownTarget Code = "unknown-target"
	// InvalidTarget is a member or a target of a type that the group, policy or activity cannot take.
	InvalidTarget Code = "invalid-target"
	// GroupCycle is a group that is a member of itself.
	GroupCycle Code = "group-cycle"
	// UnknownWorkflow is a workflow that neither the template nor the orchestrator has.
	UnknownWorkflow Code = "unknown-workflow"
	// UnknownStep is a successor that the workflow does not have.
	UnknownStep Code = "unknown-step"
	// UnknownState is a state that is not in a node's lifecycle.
	UnknownState Code = "unknown-state"
	// WorkflowCycle is a step that follows itself, or a workflow that inlines itself.
	WorkflowCycle Code = "workflow-cycle"
	// ProcessorCycle is a template that needs itself as a processor.
	ProcessorCycle Code = "processor-cycle"
)
