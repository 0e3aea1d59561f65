// Package replay rebuilds a deployment from its log, and keeps up with it.
package replay

import (
	"context"

	"github.com/tutti-tosca/tutti/pkg/address"
	"github.com/tutti-tosca/tutti/pkg/engine"
	enginev1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/engine/v1"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/store"
)

// View is a deployment as of a position in its log.
type View struct {
	// Deployment is nil if the log is empty.
	Deployment *engine.Deployment
	Log        *store.Log
	// SinceSnapshot counts the records that follow the latest snapshot.
	SinceSnapshot int

	store *store.Store
}

// Load reads a deployment's latest snapshot and the records after it.
func Load(ctx context.Context, s *store.Store, name address.Deployment) (*View, error) {
	view := &View{Log: s.Log(name), store: s}
	entry, err := view.Log.Latest(ctx)
	if entry == nil {
		return view, err
	}
	snapshot := entry.GetSnapshot()
	model, plan, err := Documents(ctx, s, snapshot.GetRevision().GetModel(), snapshot.GetPlan())
	if err != nil {
		return nil, err
	}
	view.Deployment = engine.Restore(snapshot, model, plan)
	for {
		switch _, progress, err := view.Advance(ctx); {
		case err != nil || progress == AtEnd:
			return view, err
		case progress == Superseded:
			return Load(ctx, s, name)
		}
	}
}

// Documents reads the model and the plan that a run names by their digests.
func Documents(ctx context.Context, s *store.Store, modelDigest, planDigest string) (*modelv1.Model, *modelv1.Plan, error) {
	model, plan := &modelv1.Model{}, &modelv1.Plan{}
	if err := s.GetMessage(ctx, modelDigest, model); err != nil {
		return nil, nil, err
	}
	return model, plan, s.GetMessage(ctx, planDigest, plan)
}

// Progress is what Advance found.
type Progress int

// The kinds of Progress.
const (
	AtEnd Progress = iota
	Advanced
	// Superseded means that another run has begun. The view is of no more use.
	Superseded
)

// Advance applies the next record, and returns the operations that it changed.
// One that revises the run replaces the view's Deployment.
func (v *View) Advance(ctx context.Context) ([]uint32, Progress, error) {
	entry, err := v.Log.Next(ctx)
	if entry == nil {
		return nil, AtEnd, err
	}
	v.SinceSnapshot++
	if snapshot := entry.GetSnapshot(); snapshot != nil {
		current := v.Deployment.Summary()
		if snapshot.GetRun() != current.GetRun() || snapshot.GetRevision().GetUid() != current.GetUid() {
			return nil, Superseded, nil
		}
		v.SinceSnapshot = 0
		if snapshot.GetRevision().GetModel() != v.Deployment.Revision().GetModel() {
			return v.revise(ctx, snapshot)
		}
	}
	return v.Deployment.Apply(entry.Time, entry.GetEvents()), Advanced, nil
}

func (v *View) revise(ctx context.Context, snapshot *enginev1.Snapshot) ([]uint32, Progress, error) {
	model, plan, err := Documents(ctx, v.store, snapshot.GetRevision().GetModel(), snapshot.GetPlan())
	if err != nil {
		return nil, AtEnd, err
	}
	before := v.Deployment
	v.Deployment = engine.Restore(snapshot, model, plan)
	return v.Deployment.ChangedSince(before), Advanced, nil
}
