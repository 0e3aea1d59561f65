package complete

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/tutti-tosca/tutti/pkg/diag"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/query"
	"github.com/tutti-tosca/tutti/pkg/schema"
	"github.com/tutti-tosca/tutti/pkg/value"
)

const (
	// maxNodes and maxLinks bound what counts may multiply a template to.
	maxNodes = 250_000
	maxLinks = 1_000_000

	scalable = "tosca.capabilities.Scalable"
)

// census is the state of the first phase, which settles how many nodes and links
// there are. A count may read any value that does not depend on a relationship.
type census struct {
	// counting is set for as long as that phase lasts.
	counting bool
	// populations holds a task for each node template that may have other than one
	// instance. Until it is done, the template has just its first.
	populations map[string]*task
	// firsts holds the first instance of each node template, even of one that has none in the end.
	firsts []*entity
	// overflowed is set once there are too many links.
	overflowed bool
	// scalables gives each node type's Scalable capability, or the empty string.
	scalables map[*modelv1.Type]string
}

// multiply replaces the first instance of each template with all of them.
func (c *completer) multiply() {
	firsts := c.nodes
	c.firsts = slices.Clone(firsts)
	c.population += len(firsts)
	var several []*entity
	for _, e := range firsts {
		if !c.isSingle(e) {
			several = append(several, e)
		}
	}
	if len(several) == 0 {
		return
	}
	guests := map[string][]*entity{}
	for _, e := range firsts {
		if host := c.multiplier(e); host != "" {
			guests[host] = append(guests[host], e)
		}
	}
	for i := 0; i < len(several); i++ {
		e := several[i]
		if name := e.template.GetName(); c.populations[name] == nil {
			put(&c.populations, name, &task{
				subject: subject{kind: "the count", owner: e}, at: cmp.Or(e.template.GetCount().GetRange(), e.template.GetRange()),
				attempt: func(t *task) { c.populate(t, e) },
			})
			several = append(several, guests[name]...)
		}
	}
	c.nodes = make([]*entity, 0, len(firsts))
	for _, e := range firsts {
		if t := c.populations[e.template.GetName()]; t != nil {
			c.settle(t)
		}
		c.nodes = append(c.nodes, c.templates[e.template.GetName()]...)
	}
}

// isSingle reports whether a template plainly asks for one instance.
func (c *completer) isSingle(e *entity) bool {
	if _, scaled := c.options.Counts[e.name()]; scaled || e.template.GetCount() != nil {
		return false
	}
	properties := e.template.GetCapabilities()[c.scalableOf(e.typ)].GetProperties()
	for _, name := range [...]string{"min_instances", "default_instances"} {
		if v := properties[name]; v != nil && v.GetInteger() != 1 {
			return false
		}
	}
	most := properties["max_instances"]
	return most == nil || most.GetInteger() >= 1
}

func (c *completer) scalableOf(t *modelv1.Type) string {
	found, known := c.scalables[t]
	if !known {
		for _, name := range slices.Sorted(maps.Keys(t.GetCapabilities())) {
			if schema.Derives(c.types.GetCapability(), t.GetCapabilities()[name].GetType(), scalable) {
				found = cmp.Or(found, name)
			}
		}
		put(&c.scalables, t, found)
	}
	return found
}

// multiplier names the template for each of whose instances a node is made, if there is one.
func (c *completer) multiplier(e *entity) string {
	return cmp.Or(e.template.GetOneForEach(), c.hosting(e).GetTarget())
}

// hosting returns the requirement that puts a node on every instance of its host, or nil.
func (c *completer) hosting(e *entity) *modelv1.Requirement {
	for _, r := range e.template.GetRequirements() {
		if fansOut(e, r) && r.GetTarget() != e.template.GetName() && c.isHosting(r) {
			return r
		}
	}
	return nil
}

// populate is an attempt to make the instances of the template whose first is given.
func (c *completer) populate(t *task, first *entity) {
	each, counted := c.nodeCount(t, first)
	hosts := []*entity{nil}
	if host := c.multiplier(first); c.populations[host] != nil {
		hosts, counted = c.templates[host], c.result(c.populations[host]) != nil && counted
	}
	if c.waiting() {
		return
	}
	total := min(each, maxNodes+1) * len(hosts)
	if counted && total > 1 && c.population-1+total > maxNodes {
		c.diagnostics.Errorf(diag.LimitExceeded, t.at, "the instances of %s take the model past its limit of %d nodes", first, maxNodes)
		counted = false
	}
	if !counted {
		c.finish(t, nil)
		return
	}
	stem := first.id[:len(first.id)-1]
	instances := make([]*entity, total)
	for i := range instances {
		e := first
		if i > 0 {
			own := *first.node
			e = &entity{id: stem + strconv.Itoa(i), index: i, home: c, typ: first.typ, assigned: first.assigned, node: &own}
		}
		e.standsOn, instances[i] = hosts[i/each], e
	}
	c.templates[first.template.GetName()], c.population = instances, c.population-1+total
	c.finish(t, value.Null())
}

// nodeCount returns how many instances a template asks for, on each host if it has several.
func (c *completer) nodeCount(t *task, e *entity) (count int, ok bool) {
	asked, least, most := value.Int(1), value.Null(), value.Null()
	capability := c.scalableOf(e.typ)
	if capability != "" {
		read := func(name string) *modelv1.Value { return c.read(e, field{capability: capability, name: name}) }
		asked, least, most = read("default_instances"), read("min_instances"), read("max_instances")
		if asked != nil && value.IsNull(asked) {
			asked = least
		}
	}
	written := e.template.GetCount()
	if written != nil {
		asked = c.evaluate(&scope{completer: c, self: e}, written)
	}
	if asked == nil || least == nil || most == nil || c.waiting() {
		return 0, false
	}
	if scaled, ok := c.options.Counts[e.name()]; ok && c.overrides(e, scaled, asked) {
		return c.scaledCount(e, scaled, least, most)
	}
	at := cmp.Or(written.GetRange(), asked.GetRange(), t.at)
	if count, ok = c.natural(asked, at, t.subject); !ok {
		return 0, false
	}
	if bounds := e.template.GetOccurrences(); !within(count, bounds) {
		c.diagnostics.Errorf(diag.CountOutOfRange, at, "%s has the count %s, and its occurrences are %s", e, value.Describe(asked), describeBounds(bounds))
		return 0, false
	}
	// A count of the template's own overrides the bounds that the profile gives by default.
	binds := func(bound *modelv1.Value) bool {
		return value.IsInt(bound) && (written == nil || bound.GetRange() != nil)
	}
	name, bound := "min_instances", least
	switch {
	case binds(least) && int64(count) < least.GetInteger():
	case binds(most) && int64(count) > most.GetInteger():
		name, bound = "max_instances", most
	default:
		return count, true
	}
	c.diagnostics.Errorf(diag.CountOutOfRange, at, "%s asks for %s instances, and its %s is %s", e, value.Describe(asked), name, value.Describe(bound)).
		Hintf("set %s in the properties of its capability %q", name, capability)
	return 0, false
}

// natural reads a count or an index.
func (c *completer) natural(v *modelv1.Value, at *modelv1.Range, about fmt.Stringer) (int, bool) {
	switch {
	case !value.Known(v):
		c.diagnostics.Errorf(diag.InvalidCount, at, "%s must be known before the deployment starts", about)
	case !value.IsInt(v) || v.GetInteger() < 0:
		c.diagnostics.Errorf(diag.InvalidCount, at, "%s must be an integer from 0 up, and is %s", about, value.Describe(v))
	default:
		return int(v.GetInteger()), true
	}
	return 0, false
}

func within(count int, bounds *modelv1.Bounds) bool {
	return bounds == nil || uint64(count) >= bounds.GetMin() && (bounds.Max == nil || uint64(count) <= bounds.GetMax())
}

func describeBounds(bounds *modelv1.Bounds) string {
	if bounds.Max == nil {
		return fmt.Sprintf("[%d, UNBOUNDED]", bounds.GetMin())
	}
	return fmt.Sprintf("[%d, %d]", bounds.GetMin(), bounds.GetMax())
}

// populated reports whether a template has its instances, and else waits for them.
func (c *completer) populated(template string) bool {
	t := c.populations[template]
	return t == nil || c.result(t) != nil
}

// tooEarly refuses, while counts are being settled, to read what depends on them.
func (c *completer) tooEarly(what string) bool {
	if c.counting {
		c.diagnostics.Errorf(diag.InvalidCount, c.running.at, "%s reads %s, which cannot decide a count", c.running.subject, what).
			Hintf("counts are settled before any requirement is fulfilled: read an input, or a node by its name")
	}
	return c.counting
}

// nearest makes a 1.x path that names a template of several instances, and gives
// no index, lead to the instance that is closest to self: itself, its host, or
// one on the same host. Any other path leads to the first instance.
func (s *scope) nearest(path []*modelv1.Value) []*modelv1.Value {
	if len(s.populations) == 0 || s.self == nil || s.counting || len(path) < 2 || value.IsInt(path[1]) || path[1].GetText() == query.All {
		return path
	}
	instances := s.templates[path[0].GetText()]
	ends := []*entity{s.self}
	if s.self.link != nil {
		ends = []*entity{s.self.source}
	}
	if len(instances) < 2 || instances[0].node == nil || !ends[0].template.GetFansOut() {
		return path
	}
	if s.self.link != nil && s.self.named != nil {
		ends = append(ends, s.self.named)
	}
	// The instances on one host have consecutive indexes.
	for under := instances[0]; under != nil; under = under.standsOn {
		for _, end := range ends {
			for e := end; e != nil; e = e.standsOn {
				if e.template.GetName() == under.template.GetName() {
					index := e.index * len(instances) / len(s.templates[e.template.GetName()])
					return slices.Insert(slices.Clone(path), 1, value.Int(int64(index)))
				}
			}
		}
	}
	return path
}
