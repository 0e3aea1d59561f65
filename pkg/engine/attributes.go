package engine

import (
	"cmp"
	"maps"
	"slices"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
)

// attributes holds the values that were set at run time.
type attributes map[attribute]*modelv1.Value

// attribute is a Reference without its path, in comparable form.
type attribute struct{ owner, capability, operation, name string }

func attributeOf(r *modelv1.Reference) attribute {
	return attribute{r.GetOwner(), r.GetCapability(), r.GetOperation(), r.GetName()}
}

func (a attribute) reference() *modelv1.Reference {
	return &modelv1.Reference{Owner: a.owner, Capability: a.capability, Operation: a.operation, Name: a.name}
}

func (a attribute) String() string {
	if a.operation != "" {
		return "output " + a.name + " of " + a.owner + ":" + a.operation
	}
	if a.capability != "" {
		return "attribute " + a.name + " of " + a.owner + "'s capability " + a.capability
	}
	return "attribute " + a.name + " of " + a.owner
}

func (a attributes) set(assignments []*modelv1.Assignment) {
	for _, assignment := range assignments {
		a[attributeOf(assignment.GetTarget())] = assignment.GetValue()
	}
}

func (a attributes) list() []*modelv1.Assignment {
	var assignments []*modelv1.Assignment
	for _, key := range slices.SortedFunc(maps.Keys(a), compareAttributes) {
		assignments = append(assignments, &modelv1.Assignment{Target: key.reference(), Value: a[key]})
	}
	return assignments
}

func compareAttributes(a, b attribute) int {
	return cmp.Or(
		cmp.Compare(a.owner, b.owner), cmp.Compare(a.capability, b.capability),
		cmp.Compare(a.operation, b.operation), cmp.Compare(a.name, b.name))
}
