// Package replay rebuilds a deployment from its log, and keeps up with it.
package replay

import (
	"context"

	"golang.org/x/sync/errgroup"
	"google.golang.org/protobuf/proto"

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
	documents, err := Documents(ctx, s, snapshot.GetRevision().GetModel(), snapshot)
	if err != nil {
		return nil, err
	}
	view.Deployment = engine.Restore(snapshot, documents)
	for {
		switch _, progress, err := view.Advance(ctx); {
		case err != nil || progress == AtEnd:
			return view, err
		case progress == Superseded:
			return Load(ctx, s, name)
		}
	}
}

// Existing is Load for a deployment that must exist. It refuses a name that was never deployed or has been undeployed.
func Existing(ctx context.Context, s *store.Store, name address.Deployment) (*engine.Deployment, error) {
	view, err := Load(ctx, s, name)
	if err != nil {
		return nil, err
	}
	if view.Deployment == nil || engine.Removed(view.Deployment.Summary()) {
		return nil, engine.NotFound(name)
	}
	return view.Deployment, nil
}

// Run is a Begin, a Revise or a Snapshot: what names a run's documents by their digests.
type Run interface {
	GetPlan() string
	GetStanding() string
	GetDifference() string
}

// Documents reads a model, and the other documents of a run.
func Documents(ctx context.Context, s *store.Store, model string, run Run) (engine.Documents, error) {
	documents := engine.Documents{Plan: &modelv1.Plan{}}
	var reads errgroup.Group
	read := func(digest string, into proto.Message) {
		reads.Go(func() error { return s.GetMessage(ctx, digest, into) })
	}
	reads.Go(func() (err error) {
		documents.Model, err = s.Model(ctx, model)
		return err
	})
	read(run.GetPlan(), documents.Plan)
	if run.GetStanding() != "" {
		documents.Standing = &modelv1.Standing{}
		read(run.GetStanding(), documents.Standing)
	}
	if run.GetDifference() != "" {
		documents.Difference = &modelv1.Difference{}
		read(run.GetDifference(), documents.Difference)
	}
	err := reads.Wait()
	return documents, err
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
	documents, err := Documents(ctx, v.store, snapshot.GetRevision().GetModel(), snapshot)
	if err != nil {
		return nil, AtEnd, err
	}
	before := v.Deployment
	v.Deployment = engine.Restore(snapshot, documents)
	return v.Deployment.ChangedSince(before), Advanced, nil
}
