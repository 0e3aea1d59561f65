// Package change compares what stands with a new model, and says what becomes of
// each node and relationship, and why.
//
// A changed value or artifact is judged by what reads it. The comparison first
// finds the operations whose inputs or files differ, as readings. Each verdict on
// a reading may change further attributes, whose readers are judged in turn,
// until nothing more follows. docs/differences.md has the rules.
package change

import (
	"cmp"
	"slices"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/plan"
	"github.com/tutti-tosca/tutti/pkg/topology"
)

// Request is what to compare.
type Request struct {
	Standing *modelv1.Standing
	Model    *modelv1.Model
	Edition  *modelv1.Edition
	// Heal has the ids of the nodes to rebuild, whether or not they differ.
	Heal []string
}

// Compare returns what it takes to get from what stands to the model.
func Compare(request Request) *modelv1.Difference {
	c := newComparison(request)
	c.pairNodes()
	c.pairRelationships()
	c.pairCalls()
	for _, s := range c.subjects {
		c.compare(s)
	}
	c.heal(request.Heal)
	c.takeOverOwed()
	c.propagate()
	return c.difference()
}

// Destructive returns the changes that replace or remove a node which exists and is Tutti's own.
func Destructive(difference *modelv1.Difference) []*modelv1.Change {
	var destructive []*modelv1.Change
	for _, change := range difference.GetNodes() {
		if change.GetDestructive() {
			destructive = append(destructive, change)
		}
	}
	return destructive
}

// side is one of the two models.
type side struct {
	*topology.Graph
	duties plan.Duties
}

func newSide(model *modelv1.Model) side {
	g := topology.New(model)
	return side{g, plan.NewDuties(g)}
}

// comparison holds what the passes share.
type comparison struct {
	record        *record
	before, after side
	edition       *modelv1.Edition
	files         files

	// subjects has the new model's nodes and then its relationships.
	subjects []*subject
	byID     map[string]*subject
	// gone has what only the standing model has.
	gone []*subject
	// renamed gives the new id of each relationship and call that has another.
	renamed map[string]string
	// outdatedCalls is as in a Difference.
	outdatedCalls []string
	// inputs and properties count the changed ones, by their two values.
	inputs, properties map[string]int

	flow flow
}

func newComparison(request Request) *comparison {
	c := &comparison{
		record:     newRecord(request.Standing),
		before:     newSide(request.Standing.GetModel()),
		after:      newSide(request.Model),
		edition:    request.Edition,
		files:      files{},
		byID:       make(map[string]*subject, len(request.Model.GetNodes())+len(request.Model.GetRelationships())),
		renamed:    map[string]string{},
		inputs:     map[string]int{},
		properties: map[string]int{},
	}
	for _, input := range c.differing(c.before.Model().GetInputs(), c.after.Model().GetInputs()) {
		c.inputs[input.key()]++
	}
	return c
}

func (c *comparison) difference() *modelv1.Difference {
	d := &modelv1.Difference{OutdatedCalls: c.outdatedCalls}
	for _, s := range slices.Concat(c.gone, c.subjects) {
		if s.isNode() {
			d.Nodes = append(d.Nodes, c.changesOf(s)...)
		} else {
			d.Relationships = append(d.Relationships, c.changesOf(s)...)
		}
	}
	byID := func(a, b *modelv1.Change) int { return cmp.Compare(a.GetId(), b.GetId()) }
	slices.SortStableFunc(d.GetNodes(), byID)
	slices.SortStableFunc(d.GetRelationships(), byID)
	d.Others = c.others(len(d.GetNodes())+len(d.GetRelationships()) == 0)
	return d
}
