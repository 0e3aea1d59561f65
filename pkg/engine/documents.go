package engine

import (
	"cmp"
	"slices"

	"google.golang.org/protobuf/proto"

	enginev1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/engine/v1"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
)

// Documents are what a run names by digest.
type Documents struct {
	// Model is that of the run's revision.
	Model *modelv1.Model
	Plan  *modelv1.Plan
	// Standing is what the run was planned from, whole or as [Condense] gives it.
	// It is nil for a first deploy.
	Standing *modelv1.Standing
	// Difference is nil unless the run is a change.
	Difference *modelv1.Difference
}

// Documents returns those of the latest run.
func (d *Deployment) Documents() Documents { return d.documents }

// FormerModel returns the model of what stood when the latest run began.
func (d *Deployment) FormerModel() *modelv1.Model {
	if d.change == nil {
		return d.Model()
	}
	return d.change.former.Model()
}

// Revisions lists the revisions whose editions [Deployment.Standing] needs. The last is the current one.
func (d *Deployment) Revisions() []*enginev1.Revision {
	return append(slices.Clone(d.revisions), d.revision)
}

// numbered gives the number 1 to a revision that has none, as a first deploy's need not.
func numbered(revision *enginev1.Revision) *enginev1.Revision {
	if revision != nil && revision.GetNumber() == 0 {
		revision = proto.CloneOf(revision)
		revision.Number = 1
	}
	return revision
}

// stoodOn returns the revisions that a standing names, but for the next run's own.
func (d *Deployment) stoodOn(standing *modelv1.Standing, next *enginev1.Revision) []*enginev1.Revision {
	used := revisionsOf(standing)
	return slices.DeleteFunc(d.Revisions(), func(revision *enginev1.Revision) bool {
		return !used[revision.GetNumber()] || revision.GetNumber() == next.GetNumber()
	})
}

func revisionsOf(standing *modelv1.Standing) map[uint32]bool {
	used := map[uint32]bool{standing.GetRevision(): true}
	for _, revision := range standing.GetRevisions() {
		used[revision] = true
	}
	return used
}

// IsCurrent returns a test of whether the step with an id runs with the current revision's files.
func (d *Deployment) IsCurrent() func(step string) bool {
	earlier := map[string]bool{}
	for _, step := range d.plan.GetSteps() {
		if d.revisionOf(step) != d.revision.GetNumber() {
			earlier[step.GetId()] = true
		}
	}
	return func(step string) bool { return !earlier[step] }
}

// revisionOf returns the number of the revision whose files a step runs with.
func (d *Deployment) revisionOf(step interface{ GetRevision() uint32 }) uint32 {
	return cmp.Or(step.GetRevision(), d.revision.GetNumber())
}
