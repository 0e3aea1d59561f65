package engine

import (
	"maps"
	"slices"
	"strings"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/plan"
	"github.com/tutti-tosca/tutti/pkg/topology"
)

// progress returns the parts of a Standing that say how far each node and relationship has got.
func (s *survey) progress() *modelv1.Standing {
	standing := &modelv1.Standing{States: make(map[string]modelv1.NodeState, len(s.model.GetNodes()))}
	for _, node := range s.model.GetNodes() {
		standing.States[node.GetId()] = s.State(node.GetId())
	}
	begun := s.begun()
	for _, id := range slices.Sorted(maps.Keys(begun)) {
		if standing.Begun = append(standing.Begun, id); !begun[id] {
			standing.Unfinished = append(standing.Unfinished, id)
		}
	}
	standing.Attributes, standing.Owed = s.standingAttributes().list(), s.owed()
	return standing
}

// begun returns the operations that this run or an earlier one may have begun, and
// that are not undone. The value is whether the latest attempt succeeded.
func (s *survey) begun() map[string]bool {
	begun := make(map[string]bool, len(s.begunEarlier))
	s.inherit(begun, s.begunEarlier, true)
	s.inherit(begun, s.unfinishedEarlier, false)
	for _, index := range slices.Sorted(maps.Keys(s.schedule.attempts)) {
		step, state := s.plan.GetSteps()[index], s.schedule.steps[index].state
		if !s.began(index) || step.GetHook() {
			continue
		}
		finished, owner := state == succeeded || state == skipped, ownerOf(step)
		if s.change == nil || !step.GetFormer() {
			begun[plan.BareID(step)] = finished
		} else if owner, _ = s.survivor(owner); owner == "" {
			continue
		}
		// Outside a change, a node's state tells what has been undone of it.
		if do := doneBy(step.GetOperation()); do != "" && (s.change != nil || step.GetRelationship() != "") {
			undo(begun, plan.OperationID(owner, step.GetInterface(), do), finished)
			if s.change != nil && step.GetRelationship() != "" {
				unprepare(begun, owner, step.GetInterface())
			}
		}
	}
	s.unprepareOrphans(begun)
	return begun
}

// unprepareOrphans deals with the relationships that are still on record though an end has gone.
func (s *survey) unprepareOrphans(begun map[string]bool) {
	gone := func(node string) bool { return s.change.leaving[node] != nil && s.takenDown(node) }
	for id, was := range s.old {
		if r := s.change.former.Relationship(was); r != nil && (gone(r.GetSource()) || gone(r.GetTarget())) {
			for iface := range r.GetInterfaces() {
				unprepare(begun, id, iface)
			}
		}
	}
}

// undo forgets an operation that has been undone. One that is half undone has to run again.
func undo(begun map[string]bool, id string, finished bool) {
	if _, ok := begun[id]; ok && !finished {
		begun[id] = false
	} else {
		delete(begun, id)
	}
}

// unprepare has a relationship configured again if it stays after all, since its
// removal is also all that clears up after those operations.
func unprepare(begun map[string]bool, relationship, iface string) {
	for _, operation := range []string{"pre_configure_source", "pre_configure_target", "post_configure_source", "post_configure_target"} {
		undo(begun, plan.OperationID(relationship, iface, operation), false)
	}
}

func (s *survey) inherit(begun map[string]bool, ids []string, finished bool) {
	for _, id := range ids {
		if s.change != nil {
			was, operation, _ := strings.Cut(id, ":")
			owner, survives := s.survivor(was)
			if !survives {
				continue
			}
			if owner != was {
				id = owner + ":" + operation
			}
		}
		begun[id] = finished
	}
}

func (s *survey) standingAttributes() attributes {
	if s.change == nil {
		return s.attributes
	}
	all := make(attributes, len(s.change.stood))
	for key, v := range s.change.planned {
		if s.old[key.Owner] == "" {
			all[key] = v
		}
	}
	for _, layer := range []attributes{s.change.stood, s.change.undone} {
		for before, v := range layer {
			key, survives := before, false
			if key.Owner, survives = s.survivor(before.Owner); survives && (s.old[key.Owner] != "" || !s.mirrors(v, before, key)) {
				all[key] = v
			}
		}
	}
	maps.Copy(all, s.attributes)
	return all
}

// owed returns the reruns that are still needed, and that no comparison of models would show.
func (s *survey) owed() []*modelv1.Rerun {
	if s.change == nil {
		return slices.DeleteFunc(slices.Clone(s.owedEarlier), func(rerun *modelv1.Rerun) bool {
			return s.plan.GetWorkflow() != modelv1.Workflow_WORKFLOW_UNDEPLOY && s.hasRun(rerun)
		})
	}
	wasOwed := map[[2]string]bool{}
	for _, rerun := range s.owedEarlier {
		wasOwed[[2]string{s.successor(rerun.GetOwner()), rerun.GetOperation()}] = true
	}
	var owed []*modelv1.Rerun
	for _, change := range changesOf(s.documents.Difference) {
		for _, rerun := range change.GetReruns() {
			key := [2]string{rerun.GetOwner(), rerun.GetOperation()}
			if steps := s.stepsOf(rerun, s.change.up[rerun.GetOwner()]); !s.allDone(steps) && (wasOwed[key] || s.owes(rerun, steps)) {
				owed = append(owed, &modelv1.Rerun{Owner: rerun.GetOwner(), Operation: rerun.GetOperation()})
			}
			delete(wasOwed, key)
		}
	}
	// What is about to be taken down may yet stay, if the change is rolled back.
	for _, rerun := range s.owedEarlier {
		if id := s.now[rerun.GetOwner()]; wasOwed[[2]string{id, rerun.GetOperation()}] {
			owed = append(owed, &modelv1.Rerun{Owner: id, Operation: rerun.GetOperation()})
		}
	}
	return owed
}

// hasRun reports whether a workflow has done a rerun's work.
func (s *survey) hasRun(rerun *modelv1.Rerun) bool {
	return slices.ContainsFunc(s.stepsOf(rerun, slices.Collect(maps.Keys(s.schedule.attempts))), func(index uint32) bool {
		return s.schedule.steps[index].state == succeeded
	})
}

func (s *survey) stepsOf(rerun *modelv1.Rerun, among []uint32) []uint32 {
	return slices.DeleteFunc(slices.Clone(among), func(index uint32) bool {
		step := s.plan.GetSteps()[index]
		return ownerOf(step) != rerun.GetOwner() || step.GetOperation() != rerun.GetOperation()
	})
}

// owes reports whether a rerun that is not done must outlast the change.
func (s *survey) owes(rerun *modelv1.Rerun, steps []uint32) bool {
	switch {
	case slices.ContainsFunc(steps, s.began):
		return true
	case len(rerun.GetIfChanged()) > 0:
		return s.moved(s.inEffect(rerun.GetIfChanged()))
	case s.old[rerun.GetOwner()] == "":
		return true
	}
	// Its owner is as it stood, but what it reads of others may not be.
	read := map[topology.Attribute]bool{}
	for _, input := range plan.Operation(s.graph, s.plan.GetSteps()[steps[0]]).GetInputs() {
		s.gatherReads(input.GetValue(), read)
	}
	var references []*modelv1.Reference
	for key := range read {
		references = append(references, key.Reference())
	}
	r := s.graph.Relationship(rerun.GetOwner())
	return s.moved(s.inEffect(references)) || s.wasChanged(r.GetSource()) || s.wasChanged(r.GetTarget())
}

// inEffect leaves out the attributes that the change has not got to.
func (s *survey) inEffect(references []*modelv1.Reference) []*modelv1.Reference {
	return slices.DeleteFunc(slices.Clone(references), func(reference *modelv1.Reference) bool {
		return s.old[reference.GetOwner()] != "" && s.attributes[topology.AttributeOf(reference)] == nil
	})
}

// wasChanged reports whether the difference lists a node, and that has taken effect.
func (s *survey) wasChanged(node string) bool {
	return s.change.coming[node] != nil && s.old[node] == ""
}
