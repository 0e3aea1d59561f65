package convergence_test

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/google/go-cmp/cmp"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/testing/protocmp"

	"github.com/tutti-tosca/tutti/pkg/diag"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/topology"
	"github.com/tutti-tosca/tutti/pkg/value"
)

// outcome is what a run that succeeded has left.
type outcome struct {
	model      *modelv1.Model
	attributes map[string]string
	world      map[string]map[string]string
}

func (o *operator) outcome() outcome {
	attributes := map[string]string{}
	for _, a := range o.standing().GetAttributes() {
		attributes[topology.AttributeOf(a.GetTarget()).String()] = value.String(a.GetValue())
	}
	return outcome{o.deployment.Model(), attributes, o.world.inventory()}
}

// same tries the quick comparison first. A binding that is kept may give that as its reason.
func (o *operator) same(what string, want, got proto.Message) {
	if proto.Equal(want, got) {
		return
	}
	if diff := cmp.Diff(want, got, protocmp.Transform(), protocmp.IgnoreMessages(&modelv1.Reason{})); diff != "" {
		o.fail("%s differs (-want +got):\n%s", what, diff)
	}
}

// checkArrival checks that all is as if a version had been deployed, and that Tutti knows it.
func (o *operator) checkArrival(v *version) {
	got := o.outcome()
	for name, settings := range got.world {
		// Nothing undoes these, so one that a connection no longer has leaves its mark.
		maps.DeleteFunc(settings, func(key, _ string) bool {
			return strings.Contains(key, "_configure_") && v.fresh.world[name][key] == ""
		})
	}
	if !maps.EqualFunc(v.fresh.world, got.world, maps.Equal) {
		o.fail("the world differs (-deployed +updated):\n%s", cmp.Diff(v.fresh.world, got.world))
	}
	for _, n := range got.model.GetNodes() {
		// An attribute is kept even when the operation that set it is gone.
		if !v.node(n.GetTemplate()).has("start") {
			delete(got.attributes, topology.Attribute{Owner: n.GetId(), Name: outputs["start"]}.String())
			delete(got.attributes, topology.Attribute{Owner: n.GetId(), Operation: "Standard.start", Name: "RESULT"}.String())
		}
	}
	if !maps.Equal(v.fresh.attributes, got.attributes) {
		o.fail("the attributes differ (-deployed +updated):\n%s", cmp.Diff(v.fresh.attributes, got.attributes))
	}
	o.same("the model", withoutReasons(v.fresh.model), withoutReasons(got.model))
	if difference := o.update(v, 1); len(difference.GetNodes())+len(difference.GetRelationships()) > 0 || o.deployment.Summary().GetTotal() > 0 {
		o.fail("a second update has something to do: %v", o.deployment.Status().GetSteps())
	}
}

func withoutReasons(model *modelv1.Model) *modelv1.Model {
	bare := &modelv1.Model{Inputs: model.GetInputs(), Nodes: model.GetNodes(), Outputs: model.GetOutputs()}
	for _, r := range model.GetRelationships() {
		r = proto.CloneOf(r)
		r.Reason = nil
		bare.Relationships = append(bare.Relationships, r)
	}
	return bare
}

// checkStanding checks that the record has all that exists, and claims no more.
func (o *operator) checkStanding(standing *modelv1.Standing) {
	exists := func(state modelv1.NodeState) bool {
		return state > modelv1.NodeState_NODE_STATE_INITIAL && state != modelv1.NodeState_NODE_STATE_DELETED
	}
	graph := topology.New(standing.GetModel())
	for id := range o.world.resources {
		if state := standing.GetStates()[id]; !exists(state) || graph.Node(id) == nil {
			o.fail("%s exists, but stands as %v", id, state)
		}
	}
	for id, state := range standing.GetStates() {
		t := o.world.resources[id]
		// A machine is there before the node's own create runs on it.
		if exists(state) && t == nil && !strings.HasPrefix(graph.Node(id).GetType(), "Machine") || state == modelv1.NodeState_NODE_STATE_STARTED && !t.up() {
			o.fail("%s stands as %v, but is %v", id, state, o.world.inventory()[id])
		}
	}
	recorded, actual := map[string]bool{}, map[string]bool{}
	for _, begun := range standing.GetBegun() {
		if id, operation, ok := strings.Cut(begun, ":Configure.add_"); ok {
			r := graph.Relationship(id)
			recorded[r.GetSource()+" to "+r.GetTarget()+" add_"+operation] = true
		}
	}
	for e, t := range o.world.connections {
		for operation := range t.done {
			actual[e.source+" to "+e.target+" "+operation] = true
		}
	}
	if !maps.Equal(actual, recorded) {
		o.fail("the connections that stand differ (-world +record):\n%s", cmp.Diff(actual, recorded))
	}
}

func templateOf(instance string) string { return instance[:strings.LastIndex(instance, "_")] }

// passage is an update from one version, fully in place, to another. It works
// out from the two designs alone what the update has reason to touch.
type passage struct{ from, to *version }

// mustReplace reports whether a node template has a change that only a new life can bring about.
func (p passage) mustReplace(name string) bool {
	a, b := p.from.node(name), p.to.node(name)
	if a == nil || b == nil {
		return name != ""
	}
	changed := func(property string) bool { return a.properties[property] != b.properties[property] }
	return a.variant != b.variant || a.host != b.host || p.mustReplace(b.host) ||
		a.scripts["create"] != b.scripts["create"] || changed("create_own") ||
		changed("tuned") && !b.has("modify") || changed("shared") && !b.has("configure") && !b.has("start")
}

// mayReplace adds those whose create reads what may change, as that is not known beforehand.
func (p passage) mayReplace(name string) bool {
	if name == "" || p.mustReplace(name) {
		return name != ""
	}
	a, b := p.from.node(name), p.to.node(name)
	return a.reads["create"] != b.reads["create"] || p.mayTouch(b.reads["create"].node) || p.mayReplace(b.host)
}

func (p passage) mayTouch(name string) bool {
	if name == "" || p.mayReplace(name) {
		return name != ""
	}
	a, b := p.from.node(name), p.to.node(name)
	return !maps.Equal(a.properties, b.properties) || !maps.Equal(a.scripts, b.scripts) || !maps.Equal(a.reads, b.reads) ||
		a.count != b.count || !slices.Equal(a.operations, b.operations) ||
		slices.ContainsFunc(slices.Collect(maps.Values(b.reads)), func(r read) bool { return p.mayTouch(r.node) })
}

// stays reports whether a resource or a connection is in both versions, and alike whether it is the same in both.
func (p passage) stays(name string) (stays, alike bool) {
	a, b := p.from.fresh.world[name], p.to.fresh.world[name]
	return a != nil && b != nil, maps.Equal(a, b)
}

// needless reports whether a script has no reason to run.
func (p passage) needless(j *job) bool {
	if j.instance() == "" {
		return p.needlessForConnection(j.ends())
	}
	name := templateOf(j.instance())
	stays, alike := p.stays(j.instance())
	if !stays || p.mayReplace(name) {
		return false
	}
	a, b := p.from.node(name), p.to.node(name)
	return j.operation == "create" || j.operation == "delete" ||
		alike && a.scripts["modify"] == b.scripts["modify"] && a.has("modify") == b.has("modify") && maps.Equal(a.reads, b.reads)
}

func (p passage) needlessForConnection(e ends) bool {
	source, target := templateOf(e.source), templateOf(e.target)
	if stays, alike := p.stays(e.source + " to " + e.target); !stays || !alike || p.mayReplace(source) || p.mayReplace(target) {
		return false
	}
	a, b := p.from.node(source).linkTo(target), p.to.node(source).linkTo(target)
	if b.attribute != "" && p.mayTouch(target) && !slices.Contains(b.operations, "target_changed") {
		return false // It is replaced, as nothing says beforehand whether the attribute changes.
	}
	return a.variant == b.variant && a.attribute == b.attribute && slices.Equal(a.operations, b.operations) &&
		a.scripts["target_changed"] == b.scripts["target_changed"]
}

// down lists the instances of a template that are in both versions and are not serving.
func (p passage) down(o *operator, name string) (down []string) {
	for id := range p.to.fresh.world {
		if stays, _ := p.stays(id); !stays || strings.Contains(id, " ") || templateOf(id) != name {
			continue
		}
		if !o.world.resources[id].up() || slices.ContainsFunc(o.running, func(j *job) bool { return j.instance() == id }) {
			down = append(down, id)
		}
	}
	return down
}

// mayRoll is false where all of a template's instances have to go before any can come back:
// they are replaced, and something that they all stand on or use makes way for another, or for a change to one.
func (p passage) mayRoll(name string) bool {
	a, b := p.from.node(name), p.to.node(name)
	if a == nil || b == nil {
		return false
	}
	var loses, gains bool
	for _, other := range slices.Concat(p.from.design, p.to.design) {
		if (a.uses(other.name) || b.uses(other.name)) && p.mayReplace(name) {
			before, after, anew := p.from.instances(other.name), p.to.instances(other.name), p.mayReplace(other.name)
			loses, gains = loses || before > after || anew && before > 0, gains || after > before || p.mayTouch(other.name) && after > 0
		}
		if b.uses(other.name) && p.mayReplace(b.host) && p.waitsFor(other.name, b.host) {
			return false
		}
	}
	if loses && gains {
		return false
	}
	return a.host == b.host && (strings.HasPrefix(b.host, poolPrefix) && p.mayRoll(b.host) || !p.mayReplace(b.host))
}

func (v *version) instances(name string) int {
	return len(topology.New(v.fresh.model).Instances(name))
}

// waitsFor reports whether a node template changes, and does so only after all instances of another have.
func (p passage) waitsFor(name, other string) bool {
	n := p.to.node(name)
	return p.mayTouch(name) && slices.ContainsFunc(p.to.design, func(next *node) bool {
		return (n.uses(next.name) || n.host == next.name) && (next.name == other || p.waitsFor(next.name, other))
	})
}

func (o *operator) warnedOfOutage(template string) bool {
	return slices.ContainsFunc(o.diagnostics, func(d *modelv1.Diagnostic) bool {
		return d.GetCode() == string(diag.BatchExceeded) && strings.Contains(d.GetMessage(), strconv.Quote(template))
	})
}

// watchPassage holds the run that has just begun to a passage. It returns a check for when the run has succeeded.
func (o *operator) watchPassage(p passage, batch int) func() {
	created := map[string]bool{}
	o.watch = func(j *job) {
		if p.needless(j) {
			o.fail("%s has no reason to run", j.GetStepId())
		}
		if j.instance() == "" {
			return
		}
		created[j.instance()] = created[j.instance()] || j.operation == "create"
		name := templateOf(j.instance())
		switch down := p.down(o, name); {
		case o.warnedOfOutage(name) && p.mayRoll(name):
			o.fail("the plan warns that %s does not keep to its batches, which it could", name)
		case o.warnedOfOutage(name):
			o.tally["an outage that was announced"]++
		case len(down) > batch:
			o.fail("%v are down at once, in batches of %d", down, batch)
		case len(down) == batch && p.to.node(name).count > batch:
			o.tally["a full batch down"]++
		}
	}
	return func() {
		for id := range o.world.resources {
			if p.mustReplace(templateOf(id)) && !created[id] {
				o.fail("%s was not replaced", id)
			}
		}
	}
}
