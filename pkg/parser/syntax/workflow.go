package syntax

import modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"

// Workflow is an imperative workflow.
type Workflow struct {
	Name            Name
	Description     string
	Metadata        map[string]*modelv1.Value
	Inputs, Outputs []*Definition
	Preconditions   []*Precondition
	Steps           []*Step
	Implementation  *Implementation
}

// Target names a node template or a group, and perhaps a requirement of that node.
type Target struct {
	Name, Requirement Name
}

// Condition is a boolean call. Its Test is nil if there is nothing to test.
type Condition struct {
	Test *modelv1.Value
	// Attributes lists those of SELF that 1.x assertions name.
	Attributes []Name
}

// Precondition must hold for a workflow to start. In 2.0 it has no Target.
type Precondition struct {
	Range     *modelv1.Range
	Target    Target
	Condition Condition
}

// Step is a step of a workflow.
type Step struct {
	Name, OperationHost  Name
	Target               Target
	Filter               Condition
	Activities           []*Activity
	OnSuccess, OnFailure []Name
}

// ActivityKind is the key that an activity is written with.
type ActivityKind string

// The kinds of activity.
const (
	Delegate      ActivityKind = "delegate"
	SetState      ActivityKind = "set_state"
	CallOperation ActivityKind = "call_operation"
	Inline        ActivityKind = "inline"
)

// Activity is one thing that a step or a trigger does.
type Activity struct {
	Kind ActivityKind
	// Name is that of the workflow, the state or the operation.
	Name   Name
	Inputs []Assignment
	// Operation is one that a trigger defines in place. It then has no Kind.
	Operation *Operation
}
