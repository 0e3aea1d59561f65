package plan

import (
	"cmp"
	"maps"
	"slices"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/topology"
	"github.com/tutti-tosca/tutti/pkg/value"
)

// waitForData makes each operation wait for the first one that sets what it
// reads. The graph must be in order. It reports whether it added an edge.
func (p *planner) waitForData(graph []*vertex) (added bool) {
	wishes := p.dataWishes(graph)
	if p.lenient {
		grant(graph, wishes)
	} else {
		for _, w := range wishes {
			w.from.waitFor(w.on, w.why)
		}
	}
	return len(wishes) > 0
}

func (p *planner) dataWishes(graph []*vertex) (wishes []link) {
	flow := newDataflow(p.topology, graph)
	if len(flow.setters)+len(flow.observers) == 0 {
		return nil
	}
	reads := func(v *vertex, read *modelv1.Value, at *modelv1.Range) {
		for _, s := range flow.settersBehind(read) {
			if s.vertex != v && !comesLater(s.vertex, v) {
				wishes = append(wishes, wish(v, s.vertex, &reason{rule: modelv1.WaitRule_WAIT_RULE_DATA, subject: s.attribute.Dotted(), at: at}))
			}
		}
	}
	for _, v := range graph {
		// A binding step waits for what its choice depends on.
		for _, read := range v.binds.GetReads() {
			reads(v, read, v.binds.GetRange())
		}
		inputs := v.action.operation.GetInputs()
		if len(inputs) == 0 {
			continue
		}
		for _, name := range slices.Sorted(maps.Keys(inputs)) {
			given := cmp.Or(inputs[name].GetValue(), inputs[name].GetDefault())
			reads(v, given, cmp.Or(given.GetRange(), inputs[name].GetRange()))
		}
	}
	return wishes
}

// comesLater reports whether setter is a later operation of reader's own node.
func comesLater(setter, reader *vertex) bool {
	return setter.phase > reader.phase && (belongsTo(setter, reader.node) || belongsTo(reader, setter.node))
}

// belongsTo reports whether v has a place in a node's lifecycle. Adding or
// removing a relationship has one at both ends.
func belongsTo(v *vertex, node *modelv1.Node) bool {
	if v.phase == phaseLink || v.phase == -phaseLink {
		return v.relationship.GetSource() == node.GetId() || v.relationship.GetTarget() == node.GetId()
	}
	return v.node == node
}

// part identifies what a reference names: an attribute, or a path into it.
type part struct {
	attribute topology.Attribute
	path      string
}

func partOf(r *modelv1.Reference) part {
	if len(r.GetPath()) == 0 {
		return part{attribute: topology.AttributeOf(r)}
	}
	return part{topology.AttributeOf(r), value.Key(value.List(r.GetPath()...))}
}

// setter is the first operation that sets a part of an attribute.
type setter struct {
	vertex    *vertex
	attribute topology.Attribute
	path      []*modelv1.Value
}

// dataflow traces values back to the operations that set them.
type dataflow struct {
	topology *topology.Graph
	setters  map[topology.Attribute][]*setter
	traced   map[part][]*setter
	// observers has the step that reads each observed node.
	observers map[string]*vertex
}

func newDataflow(g *topology.Graph, graph []*vertex) *dataflow {
	flow := &dataflow{topology: g, setters: map[topology.Attribute][]*setter{}, traced: map[part][]*setter{}, observers: map[string]*vertex{}}
	taken := map[part]bool{}
	sets := func(v *vertex, r *modelv1.Reference) {
		if p := partOf(r); !taken[p] {
			taken[p] = true
			flow.setters[p.attribute] = append(flow.setters[p.attribute], &setter{v, p.attribute, r.GetPath()})
		}
	}
	for _, v := range graph {
		flow.noteObserver(v)
		if v.binds != nil {
			sets(v, topology.LateTarget(v.binds.GetId()))
		}
		outputs := v.action.operation.GetOutputs()
		if len(outputs) == 0 {
			continue
		}
		for _, name := range slices.Sorted(maps.Keys(outputs)) {
			sets(v, &modelv1.Reference{Owner: v.owner(), Operation: v.action.String(), Name: name})
			if mapping := outputs[name].GetMapping().GetReference(); mapping != nil {
				sets(v, mapping)
			}
		}
	}
	return flow
}

// settersBehind returns the operations whose results a value is made from.
func (f *dataflow) settersBehind(v *modelv1.Value) []*setter {
	references := slices.Collect(value.References(v))
	f.trace(references)
	return f.union(references)
}

// trace finds the setters behind each reference, following the stub that an
// attribute holds where no operation sets it. Stubs never form a cycle, but
// their chains may be as long as the model, so the stack is explicit.
func (f *dataflow) trace(references []*modelv1.Reference) {
	stack := slices.Clone(references)
	opened := map[part][]*modelv1.Reference{}
	for len(stack) > 0 {
		top := stack[len(stack)-1]
		p := partOf(top)
		if _, done := f.traced[p]; done {
			stack = stack[:len(stack)-1]
		} else if reads, open := opened[p]; open {
			f.traced[p] = f.withObserver(top, f.union(reads))
		} else if setters := f.settersOf(top); len(setters) > 0 {
			f.traced[p] = setters
		} else {
			opened[p] = slices.Collect(value.References(f.initial(top)))
			stack = append(stack, opened[p]...)
		}
	}
}

// settersOf returns the setters whose paths overlap that of a reference.
func (f *dataflow) settersOf(r *modelv1.Reference) []*setter {
	var found []*setter
	for _, s := range f.setters[topology.AttributeOf(r)] {
		if MayOverlap(s.path, r.GetPath()) {
			found = append(found, s)
			if len(s.path) <= len(r.GetPath()) {
				break // It sets all that is read, so no other is the first to.
			}
		}
	}
	return found
}

// MayOverlap reports whether, of the parts that two paths lead to in one value, one may hold the other.
func MayOverlap(a, b []*modelv1.Value) bool {
	shared := min(len(a), len(b))
	return slices.EqualFunc(a[:shared], b[:shared], func(a, b *modelv1.Value) bool {
		return !value.Known(a) || !value.Known(b) || value.Equal(a, b)
	})
}

// initial returns as little of an attribute's initial value as holds what is read.
func (f *dataflow) initial(r *modelv1.Reference) *modelv1.Value {
	v := f.topology.Initial(r)
	for i := range r.GetPath() {
		if value.IsStub(v) {
			break
		}
		inner, err := value.Descend(v, r.GetPath()[i:i+1])
		if err != nil {
			break
		}
		v = inner
	}
	return v
}

func (f *dataflow) union(traced []*modelv1.Reference) []*setter {
	if len(traced) == 1 {
		return f.traced[partOf(traced[0])]
	}
	var all []*setter
	seen := map[*setter]bool{}
	for _, r := range traced {
		for _, s := range f.traced[partOf(r)] {
			if !seen[s] {
				seen[s] = true
				all = append(all, s)
			}
		}
	}
	return all
}
