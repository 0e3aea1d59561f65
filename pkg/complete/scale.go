package complete

import (
	"cmp"
	"maps"
	"slices"

	"github.com/tutti-tosca/tutti/pkg/diag"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/schema"
	"github.com/tutti-tosca/tutti/pkg/value"
)

const scalingPolicy = "tosca.policies.Scaling"

// limit is a bound on the count of a node template.
type limit struct {
	count int64
	upper bool
	// words say what sets it, such as "its max_instances".
	words string
	at    *modelv1.Range
}

func (l limit) allows(count int64) bool {
	return l.upper && count <= l.count || !l.upper && count >= l.count
}

// overrides reports whether a count of Options.Counts takes the place of the template's own.
func (c *completer) overrides(e *entity, count uint32, asked *modelv1.Value) bool {
	own := uint32(min(max(asked.GetInteger(), 0), maxNodes+1))
	if then, kept := c.options.OwnCounts[e.name()]; kept && then != own {
		c.diagnostics.Warnf(diag.DroppedCount, e.template.GetRange(), "the count of %s has changed from %d to %d, so it is no longer scaled to %d", e, then, own, count)
		return false
	}
	if count != own {
		put(&c.ownCounts, e.name(), own)
	}
	return true
}

// countLimits returns all the bounds that a template declares, and whether it declares no
// room for other than one instance. Least and most are those of a Scalable capability, or null.
func (c *completer) countLimits(e *entity, least, most *modelv1.Value) (limits []limit, fixed bool) {
	limits = c.policyLimits(e)
	if bounds := e.template.GetOccurrences(); bounds != nil {
		limits = append(limits, limit{int64(bounds.GetMin()), false, "the lower bound of its occurrences", e.template.GetRange()})
		if bounds.Max != nil {
			limits = append(limits, limit{int64(min(bounds.GetMax(), maxNodes+1)), true, "the upper bound of its occurrences", e.template.GetRange()})
		}
	}
	// What a template declares overrides the bounds that the profile gives by default.
	declared := len(limits) > 0 || e.template.GetCount() != nil
	if value.IsInt(least) && (!declared || least.GetRange() != nil) {
		limits = append(limits, limit{least.GetInteger(), false, "its min_instances", least.GetRange()})
	}
	if value.IsInt(most) && (!declared || most.GetRange() != nil) {
		limits = append(limits, limit{most.GetInteger(), true, "its max_instances", most.GetRange()})
	}
	return limits, !declared && least.GetRange() == nil && most.GetRange() == nil
}

// scaledCount holds a count that Options.Counts gives to those bounds.
func (c *completer) scaledCount(e *entity, count uint32, least, most *modelv1.Value) (int, bool) {
	limits, fixed := c.countLimits(e, least, most)
	if c.waiting() {
		return 0, false
	}
	if fixed && count != 1 {
		c.reportFixed(e, count)
		return 0, false
	}
	for _, l := range limits {
		if !l.allows(int64(count)) {
			c.diagnostics.Errorf(diag.CountOutOfRange, cmp.Or(l.at, e.template.GetRange()), "%s cannot be scaled to %d: %s is %d", e, count, l.words, l.count).
				Hintf("choose a count within the bounds, or update the template with wider ones")
			return 0, false
		}
	}
	return int(count), true
}

func (c *completer) reportFixed(e *entity, count uint32) {
	finding := c.diagnostics.Errorf(diag.CountOutOfRange, e.template.GetRange(), "%s cannot be scaled to %d: it declares no room for other than one instance", e, count)
	switch host := c.hosting(e).GetTarget(); {
	case c.populations[host] != nil:
		finding.Hintf("there is one on each instance of its host, so scale %q", c.scoped(host))
	case c.scalableOf(e.typ) != "":
		finding.Hintf("set max_instances in the properties of its capability %q", c.scalableOf(e.typ))
	case e.template.GetFansOut():
		finding.Hintf("give it occurrences, or a Scalable capability")
	default:
		finding.Hintf("give it a count")
	}
}

// policyLimits returns the min_instances and max_instances of the scaling policies that target a node.
func (c *completer) policyLimits(e *entity) (limits []limit) {
	for _, p := range c.template.GetPolicies() {
		if !schema.Derives(c.types.GetPolicy(), p.GetType(), scalingPolicy) || !slices.Contains(p.GetTargets(), e.template.GetName()) {
			continue
		}
		for _, name := range [...]string{"min_instances", "max_instances"} {
			written := p.GetProperties()[name]
			if written == nil {
				continue
			}
			if v := c.evaluate(&scope{completer: c}, written); value.IsInt(v) {
				limits = append(limits, limit{v.GetInteger(), name == "max_instances", "the " + name + " of policy " + value.Describe(value.Text(p.GetName())), written.GetRange()})
			}
		}
	}
	return limits
}

// noteNames records a topology's node templates as names that a count may have.
func (c *completer) noteNames() {
	if len(c.options.Counts) == 0 {
		return
	}
	for _, template := range c.template.GetNodes() {
		put(&c.countable, c.scoped(template.GetName()), true)
	}
}

// checkCountNames reports the counts that are for no node template.
func (c *completion) checkCountNames() {
	if c.diagnostics.Errors() > 0 {
		return // A substitute may be missing.
	}
	for _, name := range slices.Sorted(maps.Keys(c.options.Counts)) {
		if _, kept := c.options.OwnCounts[name]; !kept && !c.countable[name] {
			c.diagnostics.Errorf(diag.InvalidCount, nil, "there is no node template %q to scale", name).Suggest(name, maps.Keys(c.countable))
		}
	}
}
