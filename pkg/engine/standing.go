package engine

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/messages"
)

// Standing returns the record of what exists, however the runs so far have ended.
// editions has those of [Deployment.Revisions]. The result shares messages with
// the deployment, and must not be changed.
func (d *Deployment) Standing(editions map[uint32]*modelv1.Edition) *modelv1.Standing {
	s := d.survey()
	model, revisions := s.withUndoing(editions)
	standing := s.progress()
	standing.Model, standing.Revisions, standing.Revision = model, revisions, d.revision.GetNumber()
	return withEditions(standing, editions)
}

// Former returns what the latest run, which must be a change, was planned from, to plan it again.
func (d *Deployment) Former(editions map[uint32]*modelv1.Edition) *modelv1.Standing {
	former := d.asItStood()
	return withEditions(&modelv1.Standing{
		Model: former.Model(), States: d.earlier, Begun: d.begunEarlier, Unfinished: d.unfinishedEarlier,
		Attributes: former.attributes.list(), Owed: d.owedEarlier,
		Revision: d.documents.Standing.GetRevision(), Revisions: d.documents.Standing.GetRevisions(),
	}, editions)
}

func withEditions(standing *modelv1.Standing, editions map[uint32]*modelv1.Edition) *modelv1.Standing {
	standing.Editions = map[uint32]*modelv1.Edition{}
	for revision := range revisionsOf(standing) {
		standing.Editions[revision] = editions[revision]
	}
	return standing
}

// survey is what has become of each part of a deployment.
type survey struct {
	*Deployment
	// The deployment's model, with what the change has not got to as it stood.
	model *modelv1.Model
	// old has the id that stood for each part that is still as it was, and now the reverse.
	old, now map[string]string
	// unmade has the model's relationships that do not exist yet.
	unmade map[string]bool
	// The calls that only old parts make.
	oldCalls []*modelv1.FunctionCall
}

func (d *Deployment) survey() *survey {
	s := &survey{Deployment: d, model: d.Model(), old: map[string]string{}, now: map[string]string{}, unmade: map[string]bool{}}
	if d.change == nil {
		return s
	}
	for _, change := range d.documents.Difference.GetNodes() {
		if id := change.GetId(); change.GetKind() == removed && !d.takenDown(id) || change.GetKind() != removed && !d.renewed(id) {
			s.keep(id, id)
		}
	}
	for _, change := range d.documents.Difference.GetRelationships() {
		s.judgeRelationship(change)
	}
	if len(s.old)+len(s.unmade) > 0 {
		s.model = s.mixedModel()
	}
	return s
}

func (s *survey) keep(was, id string) { s.old[id], s.now[was] = was, id }

func (s *survey) judgeRelationship(change *modelv1.Change) {
	id, was := change.GetId(), formerID(change)
	switch kind := change.GetKind(); {
	case kind == removed && s.takenDown(was), kind != removed && s.renewed(id):
		return
	case kind == added, kind == replaced && s.takenDown(was):
		s.unmade[id] = true
		return
	case kind == removed && s.graph.Relationship(id) != nil:
		id = s.spareID(id)
	}
	s.keep(was, id)
	// An end that is gone stays on record, as deleted, for as long as the relationship does.
	r := s.change.former.Relationship(was)
	for _, end := range []string{r.GetSource(), r.GetTarget()} {
		if s.graph.Node(end) == nil {
			s.keep(end, end)
		}
	}
}

// spareID returns an id like that of a relationship, which nothing has.
func (s *survey) spareID(id string) string {
	for n := 0; ; n++ {
		spare := fmt.Sprintf("%s%d", id[:strings.LastIndexByte(id, '.')+1], n)
		if s.old[spare] == "" && !has(s.graph, spare) && !has(s.change.former, spare) {
			return spare
		}
	}
}

// successor returns the id that something which stood has now.
func (s *survey) successor(was string) string { return cmp.Or(s.now[was], s.change.renamed[was], was) }

// survivor is successor for what has neither gone nor begun a new life.
func (s *survey) survivor(was string) (id string, ok bool) {
	if id, ok = s.now[was]; ok {
		return id, true
	}
	id = s.successor(was)
	if origin, ok := s.origin(id); !ok || origin != was || s.change.leaving[was] != nil {
		return "", false
	}
	return id, has(s.graph, id) || !has(s.change.former, was)
}

// carry has a piece of an old part go on meaning what it did, among the names of the new model.
func (s *survey) carry(piece proto.Message) {
	switch piece := piece.(type) {
	case *modelv1.Reference:
		piece.Owner = s.follow(piece.GetOwner())
	case *modelv1.Artifact:
		piece.Repository = s.repositoryName(piece.GetRepository())
	}
}

// repositoryName returns the name of a repository that stood: another, if the model has given its name to another URL.
func (s *survey) repositoryName(was string) string {
	now, ok := s.Model().GetRepositories()[was]
	if former := s.FormerModel().GetRepositories()[was]; ok && former != nil && former.GetUrl() != now.GetUrl() {
		return fmt.Sprintf("%s (before run %d)", was, s.run)
	}
	return was
}

// formerNames returns a model with the types and repositories that stood.
func (s *survey) formerNames() *modelv1.Model {
	names := &modelv1.Model{Types: s.FormerModel().GetTypes(), Repositories: map[string]*modelv1.Repository{}}
	for name, repository := range s.FormerModel().GetRepositories() {
		names.Repositories[s.repositoryName(name)] = repository
	}
	return names
}

// follow is successor for a reference of an old part. It keeps the call that the part needs.
func (s *survey) follow(was string) string {
	if _, survives := s.survivor(was); survives || !s.change.former.IsCall(was) {
		return s.successor(was)
	}
	calls := s.change.former.Model().GetCalls()
	call := messages.Edited(calls[slices.IndexFunc(calls, func(call *modelv1.FunctionCall) bool { return call.GetId() == was })], s.carry)
	if has(s.graph, was) {
		call.Id = fmt.Sprintf("%s.%d", was, s.run)
	}
	s.keep(was, call.GetId())
	s.oldCalls = append(s.oldCalls, call)
	return call.GetId()
}

func (s *survey) mixedModel() *modelv1.Model {
	former := s.change.former
	old := s.formerNames()
	for _, id := range slices.Sorted(maps.Keys(s.old)) {
		if node := former.Node(s.old[id]); node != nil {
			old.Nodes = append(old.Nodes, messages.Edited(node, s.carry))
		} else if r := former.Relationship(s.old[id]); r != nil {
			r = messages.Edited(r, s.carry)
			r.Id, r.MappedFrom = id, s.successor(r.GetMappedFrom())
			old.Relationships = append(old.Relationships, r)
		}
	}
	old.Calls = s.oldCalls
	model := overlay(s.Model(), old, s.unmade)
	keepNames(model, old)
	isOld := func(late *modelv1.LateRequirement) bool { return s.old[late.GetSource()] != "" }
	model.Late = slices.Concat(
		slices.DeleteFunc(slices.Clone(model.GetLate()), isOld),
		slices.DeleteFunc(slices.Clone(former.Model().GetLate()), func(late *modelv1.LateRequirement) bool { return !isOld(late) }))
	return model
}

// Life tells a node from those that had its id before: it is the run of the last
// change that added or replaced the node, or 0 if none has.
func (d *Deployment) Life(node string) uint32 {
	if d.change != nil {
		if _, stood := d.origin(node); !stood {
			return d.run
		}
	}
	return d.livesEarlier[node]
}

func (s *survey) lives() map[string]uint32 {
	lives := map[string]uint32{}
	for _, node := range s.model.GetNodes() {
		if life := s.Life(node.GetId()); life > 0 {
			lives[node.GetId()] = life
		}
	}
	return lives
}
