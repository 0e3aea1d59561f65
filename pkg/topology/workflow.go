package topology

import modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"

// Workflow is the owner in a reference to an input of the workflow that the value
// stands in. It is also the interface of a workflow's implementation.
const Workflow = "workflow"

// WorkflowInput is what get_input of one of a workflow's own inputs refers to.
func WorkflowInput(name string, path ...*modelv1.Value) *modelv1.Reference {
	return &modelv1.Reference{Owner: Workflow, Name: name, Path: path}
}
