package engine

import (
	"cmp"
	"maps"
	"slices"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/topology"
)

// attributes holds the values that were set at run time.
type attributes map[topology.Attribute]*modelv1.Value

func (a attributes) set(assignments []*modelv1.Assignment) {
	for _, assignment := range assignments {
		a[topology.AttributeOf(assignment.GetTarget())] = assignment.GetValue()
	}
}

func (a attributes) list() []*modelv1.Assignment {
	var assignments []*modelv1.Assignment
	for _, key := range slices.SortedFunc(maps.Keys(a), compareAttributes) {
		assignments = append(assignments, &modelv1.Assignment{Target: key.Reference(), Value: a[key]})
	}
	return assignments
}

func compareAttributes(a, b topology.Attribute) int {
	return cmp.Or(
		cmp.Compare(a.Owner, b.Owner), cmp.Compare(a.Capability, b.Capability),
		cmp.Compare(a.Operation, b.Operation), cmp.Compare(a.Name, b.Name))
}
