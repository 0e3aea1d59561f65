package resolve_test

import (
	"slices"

	resolutionv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/resolution/v1"
)

// oracle judges a request by trying everything, with none of the resolver's code.
type oracle struct{ request *resolutionv1.Problem }

type choice struct {
	requirement *resolutionv1.Requirement
	target      *resolutionv1.Candidate
	capability  string
}

func (o oracle) candidate(id string) *resolutionv1.Candidate {
	all := o.request.GetCandidates()
	return all[slices.IndexFunc(all, func(c *resolutionv1.Candidate) bool { return c.GetId() == id })]
}

func is(actual, wanted string) bool {
	return wanted == "" || actual == wanted || actual == "Double" && wanted == "Single" || actual == "FastPlug" && wanted == "Plug"
}

// choices returns what a requirement could have if there were no limits.
func (o oracle) choices(r *resolutionv1.Requirement) []choice {
	var choices []choice
	for _, c := range o.request.GetCandidates() {
		place := map[bool]resolutionv1.Place{false: internal, true: external}[c.GetExternal()]
		suits := c.GetId() != r.GetSource() && is(c.GetId(), r.GetTarget()) && is(c.GetType(), r.GetNodeType()) && is(c.GetTemplate(), r.GetTemplate()) &&
			!slices.Contains(r.GetExcluded(), c.GetId()) && (r.GetPlaces() == nil || slices.Contains(r.GetPlaces(), place))
		for _, clause := range r.GetClauses() {
			size, operand := c.GetProperties()["size"].GetInteger(), clause.GetCall().GetArguments()[1].GetInteger()
			holds := map[string]bool{"equal": size == operand, "less_or_equal": size <= operand, "greater_than": size > operand}
			suits = suits && size > 0 && holds[clause.GetCall().GetFunction()]
		}
		for name, d := range o.request.GetTypes().GetNode()[c.GetType()].GetCapabilities() {
			valid := d.GetValidSourceNodeTypes()
			if suits && is(d.GetType(), r.GetCapabilityType()) && !slices.Contains(c.GetWithheld(), name) &&
				(valid == nil || is(o.candidate(r.GetSource()).GetType(), valid[0])) {
				choices = append(choices, choice{r, c, name})
			}
		}
	}
	return choices
}

// takes returns how much of a property a choice takes.
func (c choice) takes(property string) int64 {
	if amount := c.requirement.GetAllocation()[property]; amount != nil || !c.target.GetMetered() {
		return amount.GetInteger()
	}
	return c.requirement.GetReservation()[property].GetInteger()
}

// allows reports whether a choice can be added to others.
func (o oracle) allows(others []choice, c choice) bool {
	count, cpus, disk := uint64(1), c.takes("cpus"), c.takes("disk")
	for _, claim := range c.target.GetClaims() {
		if claim.GetCapability() == c.capability {
			count, cpus = count+1, cpus+claim.GetAllocation()["cpus"].GetInteger()
		}
	}
	for _, other := range others {
		if other.target == c.target && other.requirement.GetGroup() == c.requirement.GetGroup() {
			return false
		}
		if other.target == c.target && other.capability == c.capability {
			count, cpus, disk = count+1, cpus+other.takes("cpus"), disk+other.takes("disk")
		}
	}
	bounds := o.request.GetTypes().GetNode()[c.target.GetType()].GetCapabilities()[c.capability].GetOccurrences()
	has := c.target.GetCapabilities()[c.capability].GetProperties()
	return (bounds.Max == nil || count <= bounds.GetMax()) && cpus <= has["cpus"].GetInteger() && disk <= has["disk"].GetInteger()
}

func (o oracle) solvable(chosen []choice, requirements []*resolutionv1.Requirement) bool {
	var options [][]choice
	for _, r := range requirements {
		options = append(options, o.choices(r))
	}
	slices.SortFunc(options, func(a, b []choice) int { return len(a) - len(b) })
	return o.extends(slices.Clone(chosen), options)
}

func (o oracle) extends(chosen []choice, options [][]choice) bool {
	return len(options) == 0 || slices.ContainsFunc(options[0], func(c choice) bool {
		return o.allows(chosen, c) && o.extends(append(chosen, c), options[1:])
	})
}
