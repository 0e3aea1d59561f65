package resolve

import (
	"fmt"
	"slices"
	"strings"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/schema"
	"github.com/tutti-tosca/tutti/pkg/value"
)

// maxHolders is how many of those that fill a capability are named.
const maxHolders = 3

// explanation is a rejection in words: what rules a candidate out, and what the
// candidate has.
type explanation struct {
	clause, actual string
	// sensitive says that it concerns a secret, though it shows none.
	sensitive bool
}

func (e explanation) String() string {
	if e.actual == "" {
		return e.clause
	}
	return e.clause + ": " + e.actual
}

func (p *problem) explain(n *need, r rejection) explanation {
	switch r.nearness {
	case withheld:
		return explanation{clause: "it does not offer its " + n.ask.shape.capability()}
	case isSource:
		return explanation{clause: "a node cannot fulfil its own requirement"}
	case filteredOut:
		return p.filter.explain(r.slot, r.clause, r.obstacle)
	case drained:
		return explanation{clause: "it is drained"}
	case noRoomForLinks:
		return explanation{clause: "it has no room for the requirements that name " + n.String()}
	case inGroup:
		if n.GetNodeOnly() {
			return explanation{clause: "another instance of the node has it"}
		}
		return explanation{clause: "the requirement has it already, and its targets must differ"}
	case tooSmall, noRoom:
		return explainRoom(r.slot, n.ask.demand, r.nearness)
	case outranked:
		return explanation{clause: "it matches too, but " + n.advantage(r.slot)}
	default:
		return explanation{clause: p.fit(n.ask.shape, r.candidate).objection}
	}
}

// advantage says why a need did not take another slot that has room.
func (n *need) advantage(other *slot) string {
	switch {
	case n.slot == nil || n.route == rearranged && !n.kept():
		return "the search for room did not settle on it"
	case n.kept():
		return "the earlier target is kept"
	case other.candidate.GetExternal() != n.slot.candidate.GetExternal():
		return placeName(n.slot.candidate.GetExternal()) + " comes first"
	case other.candidate.GetDisconnected() && !n.slot.candidate.GetDisconnected():
		return "its agent is disconnected"
	case other.candidate.GetExternal():
		return "was not used less"
	case other.candidate.rank < n.slot.candidate.rank:
		return "had no room at the time"
	}
	return "comes later by name"
}

func placeName(external bool) string {
	if external {
		return "the inventory"
	}
	return "the template"
}

func explainRoom(s *slot, d *demand, why nearness) explanation {
	if why == noRoom && s.full() {
		e := explanation{clause: fmt.Sprintf("its capability %q is full", s.capability), actual: fmt.Sprintf("it takes at most %d", s.limit)}
		switch holders, count := s.takers(""); {
		case count == 1:
			e.actual += ", and " + holders + " needs it"
		case count > 1:
			e.actual += ", and " + holders + " need it"
		}
		return e
	}
	part := s.shortOf(d, func(st *stock) amount {
		if why == tooSmall {
			return st.total
		}
		return st.left
	})
	has, name := s.property(part.name), part.name
	if s.capability != "" {
		name = s.capability + "." + name
	}
	e := explanation{
		clause:    fmt.Sprintf("it has no room for %s of %s", value.Describe(part.written), part.name),
		actual:    name + " is " + value.Describe(has),
		sensitive: value.Sensitive(has) || value.Sensitive(part.written),
	}
	if value.IsNull(has) {
		e.actual = name + " has no value"
	} else if why == noRoom {
		holders, _ := s.takers(part.name)
		e.actual += ", and is allocated to " + holders
	}
	return e
}

// takers names the first few that take some of a property, each with its amount,
// or with no property those that are bound to the slot. It counts only so far as
// to tell none, one and several apart.
func (s *slot) takers(property string) (list string, count int) {
	var names []string
	add := func(name string, taken *modelv1.Value) (more bool) {
		if property == "" {
			names = append(names, name)
		} else if taken != nil {
			names = append(names, name+" ("+value.Describe(taken)+")")
		}
		return len(names) <= maxHolders
	}
	for _, claim := range s.candidate.GetClaims() {
		if claim.GetCapability() == s.capability && !add(claim.GetHolder(), claim.GetAllocation()[property]) {
			break
		}
	}
	for _, n := range s.holders {
		if !add(fmt.Sprintf("node %q", n.source.GetName()), n.allocation()[property]) {
			break
		}
	}
	if len(names) > maxHolders {
		names = append(names[:maxHolders], "others")
	}
	if last := len(names) - 1; last > 0 {
		return strings.Join(names[:last], ", ") + " and " + names[last], len(names)
	}
	return strings.Join(names, ""), len(names)
}

// explain is for a clause that a slot has failed.
func (f *filter) explain(s *slot, clause *modelv1.Value, obstacle string) explanation {
	var actuals []string
	valued, sensitive := true, false
	for reference := range value.References(clause) {
		actual := f.read(s, reference)
		if schema.SensitiveName(reference.GetName()) && !value.IsNull(actual) {
			actual = value.MarkSensitive(actual)
		}
		// What a secret is compared with is as good as a secret.
		sensitive = sensitive || value.Sensitive(actual) || schema.SensitiveName(reference.GetName())
		fact := referenceName(reference) + " is " + value.Describe(actual)
		if value.IsNull(actual) {
			fact, valued = referenceName(reference)+" has no value", false
		}
		if !slices.Contains(actuals, fact) {
			actuals = append(actuals, fact)
		}
	}
	e := explanation{"it fails " + spell(clause, sensitive), strings.Join(actuals, " and "), sensitive || value.Sensitive(clause)}
	if valued && !e.sensitive && obstacle != "" {
		e.actual = strings.TrimSpace(e.actual + " (" + obstacle + ")")
	}
	return e
}

// spell writes a clause in the form equal(size, "large").
func spell(v *modelv1.Value, secret bool) string {
	secret = secret || v.GetSensitive()
	all := func(values []*modelv1.Value) string {
		spelled := make([]string, len(values))
		for i, item := range values {
			spelled[i] = spell(item, secret)
		}
		return strings.Join(spelled, ", ")
	}
	switch {
	case v.GetReference() != nil:
		return referenceName(v.GetReference())
	case v.GetCall() != nil:
		return v.GetCall().GetFunction() + "(" + all(v.GetCall().GetArguments()) + ")"
	case v.GetList() != nil && !value.Known(v):
		return "[" + all(v.GetList().GetItems()) + "]"
	case secret:
		return value.Describe(value.MarkSensitive(v))
	default:
		return value.Describe(v)
	}
}

func referenceName(reference *modelv1.Reference) string {
	name := reference.GetName()
	if reference.GetCapability() != "" {
		name = reference.GetCapability() + "." + name
	}
	for _, key := range reference.GetPath() {
		name += "[" + value.Describe(key) + "]"
	}
	return name
}
