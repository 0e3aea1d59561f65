package normalize

import (
	"cmp"
	"math"
	"strconv"

	"github.com/tutti-tosca/tutti/pkg/diag"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/parser/syntax"
	"github.com/tutti-tosca/tutti/pkg/value"
)

// knownCount returns a count that is written out. An absent one is 1.
func knownCount(count *modelv1.Value) (uint64, bool) {
	if count == nil {
		return 1, true
	}
	return uint64(count.GetInteger()), value.IsInt(count)
}

// sum adds counts, and stops at the largest.
func sum(a, b uint64) uint64 { return min(a, math.MaxUint64-b) + b }

func exceeds(count uint64, bounds *modelv1.Bounds) bool {
	return bounds != nil && bounds.Max != nil && count > *bounds.Max
}

func describeBounds(bounds *modelv1.Bounds) string {
	most := "UNBOUNDED"
	if bounds.Max != nil {
		most = strconv.FormatUint(*bounds.Max, 10)
	}
	return "[" + strconv.FormatUint(bounds.Min, 10) + ", " + most + "]"
}

func (n *normalizer) checkNodeCount(d *syntax.Node) {
	if count, known := knownCount(d.Count); known && d.Occurrences != nil && (count < d.Occurrences.Min || exceeds(count, d.Occurrences)) {
		n.diagnostics.Errorf(diag.CountOutOfRange, cmp.Or(d.Count.GetRange(), d.Name.Range),
			"node %q has the count %d, and its occurrences are %s", d.Name.Text, count, describeBounds(d.Occurrences))
	}
}

// checkOccurrences reports an assignment that allows more than its definition does.
func (n *normalizer) checkOccurrences(name syntax.Name, assigned, defined *modelv1.Bounds, where *modelv1.Range) {
	if assigned != nil && exceeds(*cmp.Or(assigned.Max, new(uint64(math.MaxUint64))), defined) {
		n.scope.Slipf(diag.CountOutOfRange, name.Range, "the occurrences of %q are %s, and its definition allows only %s",
			name.Text, describeBounds(assigned), describeBounds(defined)).Relatedf(where, "it is defined here")
	}
}

// checkIndex reports an index that is sure to name no instance of the target.
func (n *normalizer) checkIndex(a *syntax.Requirement) {
	target := n.nodes[a.Node.Text]
	if target == nil {
		if n.scope.Knows(syntax.NodeKind, a.Node.Text) {
			n.diagnostics.Errorf(diag.UnknownNode, a.Node.Range, "an index needs a node template, and %q is a node type", a.Node.Text)
		}
		return
	}
	count, known := knownCount(n.copyNode(target).Count)
	if index, fixed := knownCount(a.Index); known && fixed && index >= count {
		n.diagnostics.Errorf(diag.CountOutOfRange, a.Index.GetRange(), "node %q has no instance %d, as its count is %d", a.Node.Text, index, count).
			Hintf("the first instance is 0")
	}
}

// tally adds up the assignments of one requirement (2.0 section 8.5.4).
type tally struct {
	last           *modelv1.Range
	all, mandatory uint64
	// open is set where the sums may be too low: a count is computed, or a name is misspelt.
	open bool
}

func (n *normalizer) count(t tally, definition *modelv1.RequirementDefinition, a *syntax.Requirement) tally {
	count, known := knownCount(a.Count)
	t.last, t.all, t.open = a.Name.Range, sum(t.all, count), t.open || !known
	if !a.Optional {
		t.mandatory = sum(t.mandatory, count)
	}
	if count > 0 && exceeds(t.all, definition.Count) {
		n.scope.Slipf(diag.TooManyAssignments, a.Name.Range, "requirement %q is assigned more often than its limit of %d", a.Name.Text, *definition.Count.Max).
			Relatedf(definition.Range, "it is defined here")
	} else {
		n.checkOccurrences(a.Name, a.Occurrences, definition.Count, definition.Range)
	}
	return t
}

// lacking returns how many relationships are left for an implicit assignment to make.
// 2.0 has one only where there is no other, and 1.x leaves it open.
func (n *normalizer) lacking(t tally, definition *modelv1.RequirementDefinition) uint64 {
	least := definition.Count.Min
	switch {
	case t.open:
		return 0
	case t.last == nil || n.version1:
		return least - min(least, t.all)
	case t.mandatory < least:
		n.diagnostics.Errorf(diag.TooFewAssignments, t.last, "requirement %q needs %d assignments that are not optional, and has %d", definition.Name, least, t.mandatory).
			Relatedf(definition.Range, "it is defined here")
	}
	return 0
}
