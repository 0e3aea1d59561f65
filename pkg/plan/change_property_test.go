package plan_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"
	"pgregory.net/rapid"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/normative"
	"github.com/tutti-tosca/tutti/pkg/plan"
)

const (
	untouched = modelv1.ChangeKind_CHANGE_KIND_UNSPECIFIED
	added     = modelv1.ChangeKind_CHANGE_KIND_ADDED
	changed   = modelv1.ChangeKind_CHANGE_KIND_CHANGED
	replaced  = modelv1.ChangeKind_CHANGE_KIND_REPLACED
	removed   = modelv1.ChangeKind_CHANGE_KIND_REMOVED
)

// fates says what becomes of each node and relationship of a sketch that holds both models.
type fates struct {
	sketch
	kinds  map[string]modelv1.ChangeKind
	absent map[string]bool // from both
	reruns map[string][]string
}

func (f fates) comes(id string) bool { return f.kinds[id] == added || f.kinds[id] == replaced }
func (f fates) goes(id string) bool  { return f.kinds[id] == removed || f.kinds[id] == replaced }

func drawFates(t *rapid.T, s sketch) fates {
	f := fates{s, map[string]modelv1.ChangeKind{}, map[string]bool{}, map[string][]string{}}
	kinds := rapid.SampledFrom([]modelv1.ChangeKind{replaced, changed, untouched, added, removed})
	for _, node := range s.Nodes {
		id := node.GetId()
		f.kinds[id], node.Template = kinds.Draw(t, id), rapid.SampledFrom([]string{"tier", id}).Draw(t, "template")
		for _, r := range s.Relationships {
			if host := r.GetTarget(); r.GetSource() == id && r.GetType() == normative.HostedOn && (f.comes(host) || f.goes(host)) {
				f.kinds[id] = f.kinds[host]
			}
		}
		if f.kinds[id] == changed {
			f.reruns[id] = someOf(t, "configure", "start")
		}
	}
	for _, r := range s.Relationships {
		switch ends := []modelv1.ChangeKind{f.kinds[r.GetSource()], f.kinds[r.GetTarget()]}; {
		case slices.Contains(ends, added) && slices.Contains(ends, removed):
			f.absent[r.GetId()] = true
		case slices.Contains(ends, added):
			f.kinds[r.GetId()] = added
		case slices.Contains(ends, removed):
			f.kinds[r.GetId()] = removed
		case slices.Contains(ends, replaced):
			f.kinds[r.GetId()] = replaced
		case r.GetType() == dependsOn:
			f.kinds[r.GetId()] = kinds.Draw(t, r.GetId())
		}
	}
	return f
}

func (f fates) without(kind modelv1.ChangeKind) sketch {
	s := newSketch()
	s.Nodes = slices.DeleteFunc(slices.Clone(f.Nodes), func(node *modelv1.Node) bool { return f.kinds[node.GetId()] == kind })
	s.Relationships = slices.DeleteFunc(slices.Clone(f.Relationships), func(r *modelv1.Relationship) bool {
		return f.kinds[r.GetId()] == kind || f.absent[r.GetId()]
	})
	return s
}

func (f fates) difference() *modelv1.Difference {
	d := &modelv1.Difference{}
	for _, id := range slices.Sorted(maps.Keys(f.kinds)) {
		change := &modelv1.Change{Id: id, Kind: f.kinds[id]}
		for _, operation := range f.reruns[id] {
			change.Reruns = append(change.Reruns, &modelv1.Rerun{Owner: id, Operation: operation})
		}
		switch {
		case f.kinds[id] == untouched:
		case strings.Contains(id, "."):
			d.Relationships = append(d.Relationships, change)
		default:
			d.Nodes = append(d.Nodes, change)
		}
	}
	return d
}

func ownerOf(event string) string {
	owner, _, _ := strings.Cut(event, ":")
	return owner
}

func (f fates) runs(id string) bool {
	owner := ownerOf(id)
	return undone(id) == id && f.comes(owner) || undone(id) != id && f.goes(owner) ||
		slices.ContainsFunc(f.reruns[owner], func(name string) bool { return undone(id) == owner+":Standard."+name })
}

// among returns the rules that hold between some nodes, and the relationships that join them.
func (f fates) among(r *rules, member func(string) bool) *rules {
	outside := func(event string) bool {
		return !member(ownerOf(event)) || slices.ContainsFunc(f.Relationships, func(rel *modelv1.Relationship) bool {
			return rel.GetId() == ownerOf(event) && (!member(rel.GetSource()) || !member(rel.GetTarget()))
		})
	}
	part := &rules{before: map[string][]string{}}
	for event, before := range r.before {
		if !outside(event) {
			part.before[event] = slices.DeleteFunc(slices.Clone(before), outside)
		}
	}
	return part
}

// mustFollow reports whether the rules put one operation of a change after another.
func (f fates) mustFollow(r *rules, then, first string) bool {
	a, b := ownerOf(then), ownerOf(first)
	switch builds, undoes := undone(then) == then, undone(first) != first; {
	case a == b && f.kinds[a] == changed:
		order := []string{a + ":Standard.configure", a + ":Standard.stop", a + ":Standard.start"}
		return slices.Index(order, then) > slices.Index(order, first)
	case a == b && builds && undoes:
		return true
	case builds && !undoes:
		return f.among(r, f.comes).follows(then)[first]
	case !builds && undoes:
		return f.among(r, f.goes).follows(undone(first))[undone(then)]
	}
	return false
}

// rolls reports whether a node is an instance of the tier whose turn nothing else has a say in.
func (f fates) rolls(r *rules, id string) bool {
	tangled := slices.ContainsFunc(f.Relationships, func(rel *modelv1.Relationship) bool { return rel.GetSource() == id || rel.GetTarget() == id })
	for _, operation := range r.operations {
		tangled = tangled || len(operation.GetInputs()) > 0
	}
	return !tangled && f.kinds[id] != added && !slices.Contains(slices.Collect(maps.Values(f.kinds)), removed) &&
		slices.ContainsFunc(f.Nodes, func(node *modelv1.Node) bool { return node.GetId() == id && node.GetTemplate() == "tier" })
}

func checkChange(t *rapid.T, f fates, r *rules, planned *modelv1.Plan) {
	got, events := orderOf(t, planned)
	if want := slices.DeleteFunc(slices.Sorted(maps.Keys(r.operations)), func(id string) bool { return !f.runs(id) }); !slices.Equal(events, want) {
		t.Fatalf("the change runs %v, want %v", events, want)
	}
	for _, then := range events {
		follows := got.follows(then)
		for _, first := range events {
			inTurn := ownerOf(first) < ownerOf(then) && f.rolls(r, ownerOf(first)) && f.rolls(r, ownerOf(then))
			if !follows[first] && (inTurn || f.mustFollow(r, then, first)) {
				t.Fatalf("%s does not wait for %s", then, first)
			}
		}
	}
	for _, step := range planned.GetSteps() {
		id, node := step.GetId(), step.GetNode()
		if !plan.IsMilestone(step) && step.GetFormer() != (undone(id) != id) {
			t.Fatalf("%s is former: %t", id, step.GetFormer())
		}
		moves := f.comes(node) || f.goes(node) || slices.Contains(f.reruns[node], "start")
		if plan.IsMilestone(step) && step.GetState() != modelv1.NodeState_NODE_STATE_UNSPECIFIED && !moves {
			t.Fatalf("%s changes the state of a node that keeps running", id)
		}
	}
}

// Between any two models that can be deployed there is a plan. It runs exactly
// what the difference asks for, in an order that keeps to the rules.
func TestChangesFollowTheRules(t *testing.T) {
	seed(t)
	rapid.Check(t, func(t *rapid.T) {
		s, r := drawTopology(t)
		if r.deadlocked() {
			return
		}
		f := drawFates(t, s)
		before := f.without(added)
		deploy, _ := before.deploy()
		request := plan.Changing{
			Standing: run(deploy, never).standing(before.Model, sketchPackage(), nil), Difference: f.difference(),
			Model: f.without(removed).Model, Edition: &modelv1.Edition{Package: sketchPackage()},
		}
		planned, diagnostics := plan.Change(request)
		if planned == nil {
			t.Fatalf("no plan: %v", diagnostics)
		}
		checkChange(t, f, r, planned)
		if again, _ := plan.Change(request); !proto.Equal(planned, again) {
			t.Fatal("two plans of one change differ")
		}
	})
}
