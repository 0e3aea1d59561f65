package engine

import (
	"maps"
	"slices"

	"google.golang.org/protobuf/proto"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
)

// Condense returns what has to be stored of the standing from which a run with a
// model begins: the parts that the model does not tell. How far they have got is
// in the run's snapshots. Unless the run is a change, difference is nil, and the
// model must be that of the standing's own revision.
func Condense(standing *modelv1.Standing, difference *modelv1.Difference, model *modelv1.Model) *modelv1.Standing {
	former, listed := standing.GetModel(), map[string]bool{}
	for _, change := range changesOf(difference) {
		listed[change.GetId()], listed[formerID(change)] = true, true
	}
	differs := func(id string, was, is map[string]*modelv1.Interface) bool {
		differs := listed[id] || difference == nil && standing.GetRevisions()[id] != 0
		undoings(was, func(iface, name string, operation *modelv1.Operation) {
			differs = differs || !sameScript(operation, is[iface].GetOperations()[name])
		})
		return differs
	}
	condensed := &modelv1.Standing{
		Condensed: true, Revision: standing.GetRevision(), Revisions: standing.GetRevisions(),
		Model: &modelv1.Model{
			Types: combineTypes(former.GetTypes(), model.GetTypes(), unlike), Repositories: unlike(former.GetRepositories(), model.GetRepositories()),
			Late: former.GetLate(),
		},
	}
	condensed.Model.Nodes = condenseParts(condensed, former.GetNodes(), model.GetNodes(), func(was, is *modelv1.Node) bool {
		return differs(was.GetId(), was.GetInterfaces(), is.GetInterfaces())
	})
	condensed.Model.Relationships = condenseParts(condensed, former.GetRelationships(), model.GetRelationships(), func(was, is *modelv1.Relationship) bool {
		return differs(was.GetId(), was.GetInterfaces(), is.GetInterfaces())
	})
	condensed.Model.Calls = condenseParts(condensed, former.GetCalls(), model.GetCalls(), func(was, is *modelv1.FunctionCall) bool {
		return !proto.Equal(was, is)
	})
	return condensed
}

// condenseParts returns the former parts that differ, and notes those that only the model has.
func condenseParts[P identified](condensed *modelv1.Standing, former, model []P, differs func(was, is P) bool) (kept []P) {
	unmatched := byID(model)
	for _, was := range former {
		if is, ok := unmatched[was.GetId()]; !ok || differs(was, is) {
			kept = append(kept, was)
		}
		delete(unmatched, was.GetId())
	}
	condensed.Absent = append(condensed.Absent, slices.Sorted(maps.Keys(unmatched))...)
	return kept
}

// unlike returns the entries of former that model does not have.
func unlike[M proto.Message](former, model map[string]M) map[string]M {
	former = maps.Clone(former)
	maps.DeleteFunc(former, func(name string, was M) bool { return proto.Equal(was, model[name]) })
	return former
}

// formerModel returns the model of what stood when the run began.
func (documents Documents) formerModel() *modelv1.Model {
	standing, model := documents.Standing, documents.Model
	switch {
	case standing == nil:
		return model
	case !standing.GetCondensed():
		return standing.GetModel()
	}
	absent := map[string]bool{}
	for _, id := range standing.GetAbsent() {
		absent[id] = true
	}
	former := overlay(model, standing.GetModel(), absent)
	former.Types, former.Repositories, former.Late = standing.GetModel().GetTypes(), standing.GetModel().GetRepositories(), standing.GetModel().GetLate()
	keepNames(former, model)
	return former
}
