package syntax

import modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"

// Group is a group definition.
type Group struct {
	Values
	Name, Type  Name
	Description string
	Metadata    map[string]*modelv1.Value
	Members     []Name
	Interfaces  []*Interface
}

// Policy is a policy definition.
type Policy struct {
	Name, Type  Name
	Description string
	Metadata    map[string]*modelv1.Value
	Properties  []Assignment
	Targets     []Name
	Triggers    []*Trigger
}

// Trigger is a trigger of a policy or of a policy type.
type Trigger struct {
	Name, Event Name
	Description string
	Start, End  *modelv1.Timestamp
	Filter      *EventFilter
	Condition   Condition
	Period      *modelv1.Value
	Evaluations uint32
	Method      string
	Action      []*Activity
}

// EventFilter locates what a trigger watches. Node and Capability may name types.
type EventFilter struct {
	Node, Requirement, Capability Name
}
