package engine

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/tutti-tosca/tutti/pkg/diag"
	"github.com/tutti-tosca/tutti/pkg/fault"
	enginev1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/engine/v1"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/topology"
	"github.com/tutti-tosca/tutti/pkg/value"
	"github.com/tutti-tosca/tutti/pkg/yamlfile"
)

const (
	maxNotifyBytes = 64 << 10
	maxNotifyID    = 128
	// reportedKey is the key of what a condition's value() gives.
	reportedKey = "value"
)

// notice is a notification that is being read.
type notice struct {
	*harvest
	*enginev1.Notify
	// owners are the ids of the nodes, or of the relationship, that it is about.
	owners []string
	// names are those by which triggers may know the event.
	names []string
	// reported has its values, read by their types.
	reported map[string]*modelv1.Value
}

// notify sets what a notification reports, and fires the triggers that hear it.
func (t *turn) notify(notify *enginev1.Notify) error {
	switch id := notify.GetId(); {
	case id == "" || len(id) > maxNotifyID:
		return fault.Newf(fault.ErrInvalid, "the id of a notification must have 1 to %d bytes", maxNotifyID)
	case proto.Size(notify) > maxNotifyBytes:
		return fault.Newf(fault.ErrInvalid, "the notification is larger than the limit of %d KiB", maxNotifyBytes>>10)
	}
	if t.decision.Reaction = t.agenda.reactionTo(notify.GetId()); t.decision.Reaction != nil {
		return nil
	}
	n := &notice{harvest: &harvest{reading: t.read(), assigned: attributes{}}, Notify: notify, reported: map[string]*modelv1.Value{}}
	if err := n.interpret(); err != nil {
		return fault.Newf(fault.ErrInvalid, "%w", err)
	}
	notified := &enginev1.Notified{Reaction: &modelv1.Reaction{Id: notify.GetId()}, Assignments: n.assigned.list(), Series: map[string]*enginev1.Series{}}
	for _, assignment := range notified.GetAssignments() {
		notified.Reaction.Attributes = append(notified.Reaction.Attributes, topology.AttributeOf(assignment.GetTarget()).Dotted())
	}
	for name, written := range t.triggers() {
		if slices.Contains(n.names, written.GetEvent()) {
			f := &firing{turn: t, notice: n, notified: notified, name: name, Trigger: written}
			notified.Reaction.Firings = append(notified.Reaction.Firings, f.decide())
		}
	}
	t.emit(&enginev1.Event{Kind: &enginev1.Event_Notified{Notified: notified}})
	t.decision.Reaction = notified.GetReaction()
	return nil
}

// triggers yields the model's triggers, each with a name that no other has.
func (d *Deployment) triggers() iter.Seq2[string, *modelv1.Trigger] {
	return func(yield func(string, *modelv1.Trigger) bool) {
		uses := map[string]int{}
		for _, policy := range d.Model().GetPolicies() {
			for _, t := range policy.GetTriggers() {
				name := policy.GetName() + "." + t.GetName()
				if uses[name]++; uses[name] > 1 {
					name += fmt.Sprintf(" (%d)", uses[name])
				}
				if !yield(name, t) {
					return
				}
			}
		}
	}
}

// interpret works out the attributes that the notification sets, without setting them.
func (n *notice) interpret() error {
	if err := n.findOwners(); err != nil {
		return err
	}
	for _, owner := range n.owners {
		keys, err := n.keysOf(owner)
		if err != nil {
			return err
		}
		for _, key := range slices.Concat(slices.Sorted(maps.Keys(n.GetValues().GetValues())), slices.Sorted(maps.Keys(n.GetValues().GetTexts()))) {
			if keys[key] == nil {
				return unknownName(fmt.Sprintf("the event %q of %s has no key", n.GetEvent(), owner), key, maps.Keys(keys))
			}
			if err := n.take(key, keys[key]); err != nil {
				return fmt.Errorf("key %q: %w", key, err)
			}
		}
	}
	if err := n.err(); err != nil {
		return err
	}
	return n.recheck(n.assigned)
}

func (n *notice) findOwners() error {
	name := n.GetNode()
	for _, node := range n.graph.Instances(name) {
		n.owners = append(n.owners, node.GetId())
	}
	if n.graph.Node(name) != nil && !n.graph.IsCall(name) || n.graph.Relationship(name) != nil {
		n.owners = []string{name}
	}
	if len(n.owners) > 0 {
		return nil
	}
	var names []string
	for _, node := range n.Model().GetNodes() {
		names = append(names, node.GetId(), node.GetTemplate())
	}
	for _, r := range n.Model().GetRelationships() {
		names = append(names, r.GetId())
	}
	return unknownName("there is no node or relationship", name, slices.Values(names))
}

// keysOf finds the event among an owner's notifications, or else among the
// triggers' events, and returns the keys that it takes.
func (n *notice) keysOf(owner string) (map[string]*modelv1.Definition, error) {
	var found *modelv1.Operation
	var known []string
	interfaces := n.graph.Interfaces(owner)
	for _, iface := range slices.Sorted(maps.Keys(interfaces)) {
		for name, notification := range interfaces[iface].GetNotifications() {
			names := []string{iface + "." + name, interfaces[iface].GetType() + "." + name, name}
			if known = append(known, names[0], name); !slices.Contains(names, n.GetEvent()) {
				continue
			}
			if found != nil {
				return nil, fmt.Errorf("%s has several notifications %q: say %s or %s", owner, n.GetEvent(), n.names[0], names[0])
			}
			found, n.names = notification, names
		}
	}
	if found != nil {
		return found.GetOutputs(), nil
	}
	for _, t := range n.triggers() {
		if known = append(known, t.GetEvent()); t.GetEvent() == n.GetEvent() {
			n.names = []string{n.GetEvent()}
			return n.freeKeys(owner), nil
		}
	}
	return nil, unknownName(owner+" has no notification, and no trigger has the event,", n.GetEvent(), slices.Values(known))
}

// freeKeys returns the keys of an event that no interface describes: the attributes
// of the owner and of the capabilities that are watched for it, and "value".
func (n *notice) freeKeys(owner string) map[string]*modelv1.Definition {
	types := n.Model().GetTypes()
	t := cmp.Or(types.GetNode()[n.graph.Node(owner).GetType()], types.GetRelationship()[n.graph.Relationship(owner).GetType()])
	keys := map[string]*modelv1.Definition{reportedKey: {}}
	add := func(capability string, attributes map[string]*modelv1.Definition) {
		for name := range attributes {
			// Tutti keeps these itself.
			if name != "state" && name != "tosca_id" && name != "tosca_name" {
				keys[name] = &modelv1.Definition{Mapping: value.Ref(&modelv1.Reference{Owner: owner, Capability: capability, Name: name})}
			}
		}
	}
	add("", t.GetAttributes())
	for _, listener := range n.triggers() {
		if listener.GetEvent() != n.GetEvent() || listener.GetTargetFilter().GetCapability() == "" {
			continue
		}
		if i := slices.IndexFunc(listener.GetWatches(), func(w *modelv1.Watch) bool { return w.GetNode() == owner }); i >= 0 {
			capability := listener.GetWatches()[i].GetCapability()
			add(capability, t.GetCapabilities()[capability].GetAttributes())
		}
	}
	return keys
}

// take reads one value by its own definition, and then by that of the attribute that it maps to.
func (n *notice) take(key string, d *modelv1.Definition) error {
	v, target := n.GetValues().GetValues()[key], d.GetMapping().GetReference()
	if text, ok := n.GetValues().GetTexts()[key]; ok {
		v = value.Text(text)
		if d.GetSchema().GetType() == "" && (target == nil || len(target.GetPath()) > 0) {
			v = untyped(text)
		}
	}
	if v = value.OrNull(v); !value.Known(v) || value.IsNull(v) {
		return fault.Newf(fault.ErrInvalid, "it must have a plain value")
	}
	if d.GetSensitive() || slices.Contains(n.GetValues().GetSensitive(), key) || target != nil && n.graph.Definition(target).GetSensitive() {
		v = value.MarkSensitive(v)
	}
	if d.GetSchema().GetType() != "" {
		if v = n.checker().Conform(v, d, fmt.Sprintf("output %q", key)); v == nil {
			return nil
		}
	}
	if n.reported[key] = v; target == nil {
		return nil
	}
	if err := n.assign(target, key, output{value: v}); err != nil {
		return err
	}
	if whole := n.assigned[topology.AttributeOf(target)]; whole != nil {
		n.reported[key], _ = value.Descend(whole, target.GetPath()) // assign has just put it there.
	}
	return nil
}

// untyped reads text as a number or a boolean if YAML would, and else keeps it.
func untyped(text string) *modelv1.Value {
	var problems diag.List
	v := yamlfile.ReadValue("", []byte(text), &problems)
	if _, isNumber := value.Number(v); problems.Errors() == 0 && (isNumber || value.IsBool(v)) {
		return value.At(v, nil)
	}
	return value.Text(text)
}

// report returns what a condition's value() gives, or nil.
func (n *notice) report() *modelv1.Value {
	if len(n.reported) == 1 {
		return slices.Collect(maps.Values(n.reported))[0]
	}
	return n.reported[reportedKey]
}

func unknownName(problem, name string, known iter.Seq[string]) error {
	if nearest, ok := diag.Nearest(name, known); ok {
		return fmt.Errorf("%s %q: did you mean %q?", problem, name, nearest)
	}
	const few = 10
	if all := slices.Compact(slices.Sorted(known)); len(all) > 0 && len(all) <= few {
		return fmt.Errorf("%s %q: choose from %q", problem, name, all)
	}
	return fmt.Errorf("%s %q", problem, name)
}
